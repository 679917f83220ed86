"""Usage: simulated_build_test.py BUILD_FOLDER TOOLKIT_INCLUDE_FOLDER...

No simulated sample, and no part of their harness, may be made from a file of the toolkit that is on this machine.
"""

import json
import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

BUILD = Path(sys.argv[1])
# A distribution's toolkit shares /usr/include with everything else, so there only the names tell its headers.
TOOLKIT_FOLDERS = [folder for name in sys.argv[2:] if (folder := Path(name).resolve()) != Path("/usr/include")]
CUDA_HEADER = re.compile(r"/usr/include/(cuda|cub/|thrust/|crt/|nv|device_|driver_types|vector_types|library_types)")


def toolkit_files(make_rule):
    files = {Path(word).resolve() for word in make_rule.split() if word.startswith("/") and not word.endswith(":")}
    return sorted(
        str(file)
        for file in files
        if CUDA_HEADER.match(str(file)) or any(file.is_relative_to(folder) for folder in TOOLKIT_FOLDERS)
    )


class SimulatedBuild(unittest.TestCase):
    def test_the_check_knows_a_file_of_the_toolkit(self):
        self.assertTrue(toolkit_files(f"a.o: /usr/include/stdio.h {sys.argv[2]}/cuda_runtime.h"))

    def test_what_shakedown_cc_compiled(self):
        rules = list(BUILD.glob("common/cmake/simulated_samples/**/*.o.d"))
        self.assertGreaterEqual(len(rules), 40)
        for rule in rules:
            self.assertIn("cuda_runtime.h" if ".cu." in rule.name else ".h", rule.read_text())
            self.assertEqual(toolkit_files(rule.read_text()), [], rule)

    def test_what_the_hosts_compiler_compiled(self):
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        entries = [entry for entry in entries if "-DSHAKEDOWN_SIMULATOR" in entry["command"]]
        self.assertGreaterEqual(len(entries), 3)
        for entry in entries:
            words = shlex.split(entry["command"])
            listing = [*words[: words.index("-o")], "-M", entry["file"]]
            rule = subprocess.check_output(listing, cwd=entry["directory"], text=True)
            self.assertEqual(toolkit_files(rule), [], entry["file"])

    def test_no_program_holds_or_loads_nvidias_runtime(self):
        for program in (BUILD / "bin/simulated").iterdir():
            self.assertNotIn(b"libcudart", program.read_bytes(), program)
            self.assertIn(b"libshakedown_simulator.so", program.read_bytes(), program)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
