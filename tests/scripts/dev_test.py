"""What `./dev` installs, on systems that are mocked by the answers of their package tools."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path


def install(offered):
    """The status, the errors and the arguments of `apt-get install`, on a system with nothing installed."""
    cases = "".join(f'{package}) echo "  Candidate: {version}";; ' for package, version in offered.items())
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        log.touch()
        mocks = {"dpkg-query": "exit 1", "sudo": 'exec "$@"', "apt-cache": f"case $2 in {cases} esac",
                 "apt-get": f'[ "$1" != install ] || echo "$@" >> {log}'}
        for name, script in mocks.items():
            Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
            Path(folder, name).chmod(0o755)
        done = subprocess.run([Path(os.environ["DOPPIO_ROOT"], "dev"), "install-packages"], capture_output=True,
                              text=True, env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"})
        return done.returncode, done.stderr, log.read_text().split()


class Packages(unittest.TestCase):
    def test_a_system_with_an_old_boost_is_refused_before_anything_is_installed(self):
        status, errors, installed = install({"libboost-dev": "1.74.0.3ubuntu7"})
        self.assertEqual((status, installed), (1, []))
        self.assertIn("Ubuntu 24.04 and later", errors)

    def test_the_boost_that_is_new_enough_is_chosen(self):
        for offered, chosen in [({"libboost-dev": "1.74.0.3", "libboost1.81-dev": "1.81.0-5"}, "libboost1.81-dev"),
                                ({"libboost-dev": "1.83.0.1ubuntu2"}, "libboost-dev")]:
            status, _, installed = install(offered)
            self.assertEqual((status, [name for name in installed if "boost" in name]), (0, [chosen]))


unittest.main()
