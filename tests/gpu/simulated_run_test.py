"""Usage: simulated_run_test.py RUNNER. It tests `shakedown run --simulate`, on the real simulated samples."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUNNER = Path(sys.argv[1])
SIMULATED = RUNNER.parent / "simulated"
SPEED = re.compile(r"[0-9] ?(ms|us|GB/s|TFLOP/s)\b")


class SimulatedRun(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def start(self, code, *command, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("SHAKEDOWN_")}
        done = subprocess.run(command, cwd=self.folder, env=environment | variables, capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout

    def results(self, code, *options, **variables):
        report = json.loads(self.start(code, RUNNER, "run", "--simulate", "--json", "-", *options, **variables))
        return {result["sample"]: result for result in report["results"]}

    def test_forty_samples_pass_with_no_speed_and_the_rest_are_waived(self):
        results = self.results(0)
        self.assertEqual(set(results), {path.name for path in (RUNNER.parent / "samples").iterdir()})
        self.assertGreaterEqual(sum(result["status"] == "passed" for result in results.values()), 40)
        for name, result in results.items():
            with self.subTest(name):
                self.assertTrue(result["simulated"])
                self.assertEqual(result["status"], "waived" if (SIMULATED / name).is_symlink() else "passed")
                self.assertEqual(result["metrics"] + result.get("timelines", []), [])
                self.assertNotRegex(result["log"], SPEED)

    def test_each_sample_declares_what_its_real_build_does(self):
        real, simulated = (
            json.loads(self.start(0, RUNNER, "list", "--json", "-", *options))["samples"]
            for options in ([], ["--samples-dir", SIMULATED])
        )
        self.assertEqual(simulated, real)

    def test_a_board_waives_by_its_profile(self):
        results = self.results(0, "--as", "jetson-agx-orin", "streamingCopy*", "pinnedCopyOverlap", "peerAccess")
        self.assertEqual(results["streamingCopyComputeOverlap"]["missing"], ["host_memory_pools"])
        self.assertEqual(results["peerAccess"]["missing"], ["peer_access"])
        self.assertEqual(results["pinnedCopyOverlap"]["status"], "passed")

    def test_the_user_chooses_the_number_of_gpus(self):
        self.assertEqual(self.results(0, "peerAccess", SHAKEDOWN_SIM_GPUS="1")["peerAccess"]["status"], "waived")
        self.start(64, RUNNER, "run", "--simulate", "vectorAdd", SHAKEDOWN_SIM_GPUS="many")

    def test_a_finding_has_its_own_cause_also_when_judged_again(self):
        for mistake, kind in ((2, "[out-of-bounds]"), (4, "[out-of-bounds]")):
            options = ["--option", f"mistake={mistake}", "--option", "elements=100", "--json", "saved.json"]
            self.start(1, RUNNER, "run", "--simulate", "errorsAndRaces", *options)
            for text in (
                (self.folder / "saved.json").read_text(),
                self.start(1, RUNNER, "report", "saved.json", "--json", "-"),
            ):
                (result,) = json.loads(text)["results"]
                self.assertEqual(result["cause"], "simulator_finding")
                self.assertIn(kind, result["message"])

    def test_every_format_says_so(self):
        self.assertIn("SIMULATED", self.start(0, RUNNER, "run", "--simulate", "vectorAdd", "--json", "saved.json"))
        self.assertIn("SIMULATED", self.start(0, RUNNER, "report", "saved.json"))
        for option in ("--json", "--junit", "--tap", "--lava", "--markdown", "--html"):
            self.assertIn("simulated", self.start(0, RUNNER, "report", "saved.json", option, "-"), option)
        self.assertIn("simulated", self.start(0, SIMULATED / "vectorAdd").splitlines()[-1])

    def test_it_stands_for_no_hardware(self):
        self.start(0, RUNNER, "run", "--simulate", "vectorAdd", "--json", "saved.json")
        self.start(64, RUNNER, "run", "vectorAdd", "--expect", "saved.json")
        self.start(64, RUNNER, "report", "saved.json", "--expect", "saved.json")
        self.start(1, RUNNER, "report", self.folder)
        (self.folder / "board.json").write_text(
            json.dumps({"format": 1, "board": "a board that demands nothing", "facts": {}})
        )
        self.start(1, RUNNER, "report", "saved.json", "--expect", "board.json")
        report = json.loads((self.folder / "saved.json").read_text())
        report["options"]["require_gpu"] = True
        (self.folder / "required.json").write_text(json.dumps(report))
        self.start(1, RUNNER, "report", "required.json")

    def test_what_needs_a_real_gpu_is_refused(self):
        for options in ("--require-gpu", "--require=managed_memory", "--expect=h100", "--bench", "--preflight"):
            self.start(64, RUNNER, "run", "--simulate", "vectorAdd", options)
        self.start(64, RUNNER, "run", "--simulate", "vectorAdd", SHAKEDOWN_REQUIRE_GPU="1")
        self.start(64, SIMULATED / "vectorAdd", "--bench")
        self.start(1, SIMULATED / "vectorAdd", "--require-gpu")
        self.start(1, SIMULATED / "vectorAdd", SHAKEDOWN_REQUIRE_GPU="1")

    def test_the_two_kinds_of_sample_never_mix(self):
        self.start(64, RUNNER, "run", "--samples-dir", SIMULATED, "vectorAdd")
        self.start(64, RUNNER, "burn", "--samples-dir", SIMULATED, "memoryTest")
        self.start(64, RUNNER, "run", "--simulate", "--samples-dir", RUNNER.parent / "samples", "vectorAdd")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
