"""The program that was built, installed outside the checkout by CMake and from the Debian package."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["DOPPIO"]).resolve().parent
SANITIZED = b"__asan_init" in (BUILD / "doppio").read_bytes()


@unittest.skipIf(SANITIZED or (BUILD / "emulated-doppio").exists(), "only a plain build for this machine is shipped")
class Installed(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()

    def output(self, *command, text=""):
        done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=self.root, timeout=300,
                              env={**os.environ, "HOME": str(self.root)})
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout

    def check_installation(self, prefix):
        program = self.root / "link"
        program.symlink_to(prefix / "bin/doppio")
        proof = self.output(program, text="in qlock\nverify in QLOCK + PROP : inv from init .")
        self.assertIn(f"processing input : {prefix}/share/doppio/specs/qlock.cafe", proof)
        self.assertIn("verdict: proved", proof)
        self.assertRegex(self.output(program, "check", prefix / "share/doppio/proofscores/qlock/by-hand.cafe"), r"\b1 passed")
        self.assertTrue((prefix / "share/doc/doppio/manual/install.md").exists())
        page = self.output("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/doppio.1")
        for command in [[], ["check"], ["lsp"]]:
            options = re.findall(r"(?<= )[-+]-?[a-z][-a-z]*", self.output(program, *command, "--help"))
            self.assertIn("--help", options)
            self.assertEqual([option for option in options if option not in page], [], "the man page has every option")
        return self.output(program, "--version")

    def test_an_installation_can_be_moved(self):
        self.output("cmake", "--install", BUILD, "--prefix", self.root / "first")
        self.check_installation((self.root / "first").rename(self.root / "moved here"))

    def test_the_archive_needs_no_library_of_the_system(self):
        self.output(Path(os.environ["DOPPIO_ROOT"], "packaging/archive"), BUILD, "doppio.tar.gz")
        self.output("tar", "xf", "doppio.tar.gz")
        prefix = (self.root / "doppio").rename(self.root / "moved here")
        self.check_installation(prefix)
        text = 'open INT .\nlemma X:Int < X + 1 .\nclose\nred in STRING : upcase("é") .\n! cat /proc/$PPID/maps\n'
        output = self.output(prefix / "bin/doppio", "--allow-shell", text=text)
        self.assertIn("verdict: proved", output)
        self.assertIn('("É")', output)
        libraries = set(re.findall(r" (/.*\.so[.0-9]*)$", output, re.M))
        self.assertIn(f"{prefix}/lib/libz3.so.4", libraries)
        self.assertEqual({Path(library).parent for library in libraries}, {prefix / "lib"})

    def test_the_debian_package(self):
        subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.root], check=True, timeout=300)
        [package] = self.root.glob("doppio_*.deb")
        self.output("dpkg-deb", "--extract", package, "unpacked")
        version = self.check_installation(self.root / "unpacked/usr")
        self.assertEqual(version, "doppio " + self.output("dpkg-deb", "--field", package, "Version"))
        self.assertIn("libreadline", self.output("dpkg-deb", "--field", package, "Depends"))


unittest.main()
