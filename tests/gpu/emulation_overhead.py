"""emulation_overhead.py RUNNER BOARD: times the training loop natively and under `exec`.

The two processes take turns on the same cores, so that a slow moment of the machine falls on both alike.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

runner, board = sys.argv[1:]
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-2:])
loop = [sys.executable, "-u", str(Path(__file__).with_name("training_loop.py")), "--in-turns"]
workers = [
    subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
    for command in (loop, [runner, "exec", "--as", board, "--", *loop])
]


def take_turn(worker):
    worker.stdin.write("\n")
    return float(worker.stdout.readline())


turns = [[take_turn(worker) for worker in workers] for _ in range(41)][1:]
for worker in workers:
    worker.communicate()
native, emulated = (statistics.median(times) for times in zip(*turns, strict=True))
print(f"ms a step: {native:.3f} natively, {emulated:.3f} as {board}; ratio {emulated / native:.3f}")
