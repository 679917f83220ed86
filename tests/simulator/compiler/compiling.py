"""What the tests of shakedown-cc share. Each takes the compiler's path as its first argument."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMPILER = Path(sys.argv[1])
HOME = COMPILER.parents[1] / "share" / "shakedown" / "simulator"
HERE = Path(__file__).parent


class CompilerTest(unittest.TestCase):
    """Each test works in a folder of its own, whose name has a space."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="with space ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def attempt(self, *command, **environment):
        return subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=100,
            check=False,
        )

    def succeed(self, *command, **environment):
        result = self.attempt(*command, **environment)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def compile(self, *arguments, **environment):
        return self.succeed(COMPILER, *arguments, **environment)

    def assert_refused(self, culprit, *arguments, **environment):
        """The compiler itself must refuse, and name the culprit."""
        result = self.attempt(COMPILER, *arguments, **environment)
        self.assertEqual(result.returncode, 1, result.stdout)
        self.assertRegex(result.stdout, "shakedown-cc: error: .*" + re.escape(culprit))

    def headers_of(self, *arguments, **environment):
        """Every file that a compilation reads, with its links resolved."""
        rule = self.compile("-M", *arguments, **environment).replace("\\\n", " ")
        words = re.findall(r"(?:\\.|\S)+", rule.partition(": ")[2])
        return {(self.folder / word.replace("\\ ", " ")).resolve() for word in words}


def main():
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
