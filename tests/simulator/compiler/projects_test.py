"""A user's project builds with no edit, by make and by CMake. The variable CMAKE names the CMake to try."""

import os
import shutil

from compiling import COMPILER, HERE, CompilerTest, main


class Projects(CompilerTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(HERE / "project", self.folder, dirs_exist_ok=True)

    def test_make(self):
        if not shutil.which("make") and "SHAKEDOWN_REQUIRE_TOOLS" not in os.environ:
            self.skipTest("make is not installed")
        self.succeed("make", "NVCC=shakedown-cc", PATH=f"{COMPILER.parent}:{os.environ['PATH']}")
        self.succeed("./program")

    def test_cmake(self):
        cmake = os.environ.get("CMAKE", "cmake")
        self.succeed(cmake, "--toolchain", self.compile("--print-toolchain-file").strip(), "-S", ".", "-B", "build")
        self.succeed(cmake, "--build", "build")
        self.succeed("build/program")
        self.succeed("build/mixed")


main()
