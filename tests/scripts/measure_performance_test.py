"""Runs scripts/measure_performance.py on a made-up sample."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/measure_performance.py"
METRICS = {"throughput": 600, "ceiling": 800, "of_limit": 0.75, "peer: slow": 2, "peer: fast": 1, "speedup": 2.5}


def measure(ending: str, *options: str, gpu_clock: bool = True) -> subprocess.CompletedProcess[str]:
    """Measures the part `large`, whose one sample writes a result and then runs the shell command `ending`."""
    metrics = [{"name": name, "value": value, "unit": "TFLOP/s"} for name, value in METRICS.items()]
    result = {"sample": "hopperMatmul", "sizes": {"rows": 8192}, "gpu_clock": gpu_clock, "metrics": metrics}
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "hopperMatmul")
        sample.write_text(f"#!/bin/sh\necho '{json.dumps(result)}' >\"$4\"\n{ending}\n")
        sample.chmod(0o755)
        command = [sys.executable, SCRIPT, folder, Path(folder, "figures"), "--parts", "large", *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class MeasurePerformance(unittest.TestCase):
    def test_a_row_names_the_shape_and_the_fastest_peer(self):
        completed = measure("exit 0")
        self.assertIn("| `hopperMatmul` | rows 8192 | 600 TFLOP/s | fast, 800 | 0.75 | 2.5 |\n", completed.stdout)
        self.assertEqual(completed.returncode, 0)

    def test_only_a_pass_by_the_gpu_clock_gives_a_figure(self):
        for completed, words, code in [
            (measure("exit 77"), "waived", 0),
            (measure("exit 1"), "failed", 1),
            (measure("exec sleep 30", "--seconds", "1"), "timed out", 1),
            (measure("exit 0", gpu_clock=False), "the GPU's clock could not time it", 1),
        ]:
            with self.subTest(words):
                self.assertIn(words, completed.stdout)
                self.assertNotIn("TFLOP/s", completed.stdout)
                self.assertEqual(completed.returncode, code)


if __name__ == "__main__":
    unittest.main()
