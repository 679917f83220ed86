"""The commands that pip installs. Each becomes the program of its name, which lies in this package beside its data."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

RUNNER = Path(__file__).parent / "bin/shakedown"


def become(program: Path) -> NoReturn:
    # What Python changed as it started must not reach the program of `shakedown needs -- PROGRAM`.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    variables = (entry.partition(b"=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0"))
    os.execve(program, sys.argv, {name: value for name, _, value in variables if name})  # Python may set LC_CTYPE.


def main() -> NoReturn:
    become(RUNNER)


def compiler() -> NoReturn:
    become(RUNNER.with_name("shakedown-cc"))
