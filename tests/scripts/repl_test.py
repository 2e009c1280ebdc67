"""The prompt, through a pseudo-terminal."""
import os
import pathlib
import pty
import re
import select
import signal
import tempfile
import termios
import unittest

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
PATIENCE = 120
UP = "\x1b[A"
CTRL_C = "\x03"
LOOP = """mod! LOOP {
  [Number]  op zero : -> Number  ops successor ping pong : Number -> Number
  eq ping(X:Number) = pong(X) .
  eq pong(X:Number) = ping(X) .
}
"""


class Terminal:
    def __init__(self, folder, arguments, environment):
        self.pid, self.descriptor = pty.fork()
        if self.pid == 0:
            os.chdir(folder)
            os.execve(DOPPIO, [DOPPIO, *arguments], {"HOME": str(folder), "TERM": "xterm", "INPUTRC": os.devnull,
                                                     "COLUMNS": "200", **environment})
        self.unread = ""

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def expect(self, text):
        """Gives what was shown, up to and including the text."""
        while text not in self.unread:
            assert select.select([self.descriptor], [], [], PATIENCE)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.descriptor, 4096).decode()
        before, _, self.unread = self.unread.partition(text)
        return before + text

    def enter(self, keys, prompt="doppio> "):
        self.type(keys + "\n")
        return self.expect("\n") + self.expect(prompt)

    def wait(self):
        status = os.waitpid(self.pid, 0)[1]
        self.pid = None
        return os.waitstatus_to_exitcode(status)

    def close(self):
        if self.pid:
            os.kill(self.pid, signal.SIGKILL)
            self.wait()
        os.close(self.descriptor)


class ReplTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        (self.folder / "loop.cafe").write_text(LOOP)

    def start(self, *arguments, **environment):
        terminal = Terminal(self.folder, arguments, {"NO_COLOR": "1", **environment})
        self.addCleanup(terminal.close)
        terminal.expect("doppio> ")
        return terminal

    def test_ctrl_c_in_a_history_search_loses_no_command(self):
        terminal = self.start()
        terminal.type("\x12")
        terminal.expect("search")
        terminal.type(CTRL_C)
        terminal.expect("\n")
        terminal.expect("doppio> ")
        self.assertIn("(42):NzNat", terminal.enter("red in NAT : 6 * 7 ."))

    def test_the_terminal_is_raw_again_after_a_stop(self):
        terminal = self.start()
        os.kill(terminal.pid, signal.SIGSTOP)
        os.waitpid(terminal.pid, os.WUNTRACED)
        cooked = termios.tcgetattr(terminal.descriptor)
        cooked[3] |= termios.ICANON | termios.ECHO
        termios.tcsetattr(terminal.descriptor, termios.TCSANOW, cooked)
        os.kill(terminal.pid, signal.SIGCONT)
        terminal.expect("doppio> ")
        self.assertEqual(termios.tcgetattr(terminal.descriptor)[3] & termios.ICANON, 0)

    def test_history_is_kept_between_runs(self):
        first = self.start()
        first.enter("red in NAT : 6 * 7 .")
        first.enter("red in NAT : 6 * 7 .")
        first.type("\x04")
        self.assertEqual(first.wait(), 0)
        self.assertEqual((self.folder / ".doppio_history").read_text(), "red in NAT : 6 * 7 .\n")
        self.assertIn("(42):NzNat", self.start().enter(UP))

    def test_completion(self):
        terminal = self.start()
        self.assertIn("defining module! LOOP", terminal.enter("in lo\t"))
        self.assertIn("(successor(zero)):Number", terminal.enter("pars\tin LO\t: succ\t(ze\t) ."))
        terminal.enter("sele\tLO\t.", "LOOP> ")
        self.assertIn("(ping(Y:Number)):Number", terminal.enter("parse pi\t(Y:Num\t) .", "LOOP> "))
        terminal.type("parse p\t")
        self.assertRegex(terminal.expect("pong"), r"ping +pong")

    def test_completion_in_a_module_that_does_not_exist(self):
        self.assertIn("unknown module", self.start().enter("red in NOWHERE : z\t ."))

    def test_a_tab_indents_at_the_start_of_a_line(self):
        self.assertIn("(2):NzNat", self.start().enter("\tred in NAT : 2 ."))

    def test_continuation(self):
        terminal = self.start()
        terminal.enter("red in NAT : 1 +", "      | ")
        terminal.enter("2", "      | ")
        self.assertIn("a space and a period ends it", terminal.enter("", "      | "))
        self.assertIn("(3):NzNat", terminal.enter("."))
        terminal.enter("mod M {", "      | ")
        self.assertNotIn("not finished", terminal.enter("", "      | "))
        self.assertIn("defining module M", terminal.enter("}"))

    def test_ctrl_c_stops_a_command_and_keeps_the_modules(self):
        terminal = self.start("loop")
        terminal.type("red in LOOP : ping(zero) .\n")
        self.assertRegex(terminal.expect("Ctrl-C stops it"), r"\d+ s, \d+ rewrites, \d+ MiB")
        terminal.type(CTRL_C)
        shown = terminal.expect("doppio> ")
        self.assertIn("interrupted", shown)
        self.assertEqual(re.findall(r"loop\.cafe:(\d): eq", shown), ["3", "4"])
        self.assertIn("(zero):Number", terminal.enter("red in LOOP : zero ."))

    def test_ctrl_c_abandons_what_is_half_typed(self):
        terminal = self.start()
        terminal.type("red in NAT : 1 +")
        terminal.expect("1 +")
        terminal.type(CTRL_C)
        terminal.expect("doppio> ")
        terminal.enter("mod HALF { [S]", "      | ")
        terminal.type(CTRL_C)
        terminal.expect("doppio> ")
        shown = terminal.enter("red in NAT : 5 .") + terminal.enter("show modules")
        self.assertIn("(5):NzNat", shown)
        self.assertNotRegex(shown, "error|HALF")

    def test_colour(self):
        def colours(**environment):
            terminal = self.start(**environment)
            return set(re.findall(r"\x1b\[[\d;]*m\w*", terminal.enter("red in NAT : 1 < 2 .") + terminal.enter("oops")))

        self.assertLessEqual({"\x1b[1;31merror", "\x1b[1;32m", "\x1b[1mdoppio"}, colours(NO_COLOR=""))
        self.assertEqual(colours(), set())
        self.assertEqual(colours(NO_COLOR="", TERM="dumb"), set())

    def test_reload(self):
        part = self.folder / "part.cafe"
        part.write_text("mod PART { pr(NAT) op n : -> Nat  eq n = 1 . }\nprovide part\n")
        (self.folder / "whole.cafe").write_text("require part\nmod WHOLE { pr(PART) }\n")
        terminal = self.start("loop", "whole")
        self.assertIn("no file has changed", terminal.enter("reload"))
        part.write_text(part.read_text().replace("= 1", "= 2"))
        shown = terminal.enter("red in WHOLE : n .")
        self.assertIn("part.cafe has changed", shown)
        self.assertIn("(1):NzNat", shown)
        self.assertNotIn("has changed", terminal.enter("pwd"))
        self.assertEqual(re.findall(r"input : (\w+)", terminal.enter("reload")), ["whole", "part"])
        self.assertIn("(2):NzNat", terminal.enter("red in WHOLE : n ."))
        self.assertIn("no file has changed", terminal.enter("reload"))


if __name__ == "__main__":
    unittest.main()
