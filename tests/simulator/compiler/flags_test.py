"""nvcc's flags, and what shakedown-cc refuses. Most cases use C or C++ files, which compile quickly."""

import random
import shutil

from compiling import COMPILER, CompilerTest, main

MAIN = "int main() { return 0; }\n"


class Flags(CompilerTest):
    def test_short_and_long_forms_reach_the_source(self):
        self.write("a b/one.h", "#define ONE 1\n")
        self.write("two/two.h", "#define TWO 2\n")
        self.write("a.cpp", '#include "one.h"\n#include "two.h"\nONE TWO A B C __cplusplus SHAKEDOWN_SIMULATOR\n')
        self.write("flags.txt", '-I"a b" -Itwo\n-DA=3 --options-file more.txt')
        self.write("more.txt", "-DB=4 -std=c++14")
        for flags in [
            ["-Ia b", "-I", "two", "-DA=3", "-D", "B=4", "-DC", "-UC", "-std=c++14"],
            ["--include-path=a b,two", "--define-macro", "A=3,B=4", "--std", "c++14"],
            ["-Xcompiler", "-Itwo,-DA=3 -DB=4", "--compiler-options=-std=c++14", "-isystem=a b"],
            ["@flags.txt"],
        ]:
            self.assertIn("1 2 3 4 C 201402L 1", self.compile("-E", "a.cpp", *flags), flags)

    def test_flags_for_a_real_gpu_are_accepted(self):
        self.write("a.c", MAIN)
        flags = """-arch=sm_90 -arch native -gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=[sm_90]
            --generate-code=arch=compute_75,code=sm_75 -ccbin g++ -m64 -O3 -O 2 -g -G -lineinfo -Xptxas -v --threads 0
            -t4 -maxrregcount=32 --use_fast_math --extended-lambda --expt-relaxed-constexpr -cudart static -rdc=true
            --default-stream per-thread -Werror all-warnings -Wno-deprecated-gpu-targets -lcudart -lcudadevrt -lm"""
        self.compile("a.c", *flags.split())
        self.succeed("./a.out")

    def test_mistakes_are_named(self):
        self.write("a.c", MAIN)
        self.write("b.c")
        self.write("notes.txt")
        self.write("loop.txt", "@loop.txt")
        for culprit, arguments in {
            "--frobnicate": ["--frobnicate", "a.c"],
            "-optimise": ["-optimise", "a.c"],
            "-o": ["a.c", "-o"],
            "maybe": ["-rdc=maybe", "a.c"],
            "fortran": ["-x", "fortran", "a.c"],
            "missing.cu": ["missing.cu"],
            "notes.txt": ["notes.txt"],
            "loop.txt": ["@loop.txt"],
            "-cubin": ["-cubin", "a.c"],
            "2 inputs": ["-c", "a.c", "b.c", "-o", "a.o"],
            "a.c": ["a.c", "-o", "a.c"],
            "no input": [],
        }.items():
            self.assert_refused(culprit, *arguments)
        self.assert_refused("no-such-clang", "a.c", SHAKEDOWN_CLANG="no-such-clang")
        self.write("old", "#!/bin/sh\necho 13.0.1\n").chmod(0o755)
        self.assert_refused("./old", "a.c", SHAKEDOWN_CLANG="./old")

    def test_any_command_line_ends_in_a_result_or_our_own_error(self):
        self.write("echo", "#!/bin/sh\necho 14.0.0\n").chmod(0o755)
        flags = ["-o", "-c", "-x", "-I", "-D", "-l", "-L", "-Xcompiler", "-Xlinker", "-Werror", "-rdc", "-O", "-std"]
        words = [*flags, "cu", "a.c", "--", *"=,'\" \\*-@"]
        generator = random.Random(1)
        for _ in range(60):
            arguments = ["".join(generator.choices(words, k=generator.randint(0, 2))) for _ in range(3)]
            result = self.attempt(COMPILER, "--version", *arguments, SHAKEDOWN_CLANG="./echo")
            self.assertNotRegex(result.stdout, r"line \d+", arguments)
            self.assertTrue(result.returncode == 0 or "shakedown-cc: error: " in result.stdout, arguments)

    def test_archives_shared_libraries_and_running(self):
        self.write("one.c", "int one(void) { return 1; }\n")
        self.write("two.cpp", "int two() { return 2; }\n")
        self.write(
            "main.cpp",
            'extern "C" int one(); int two();\nint main(int count, char**) { return one() + two() + 10 * count; }\n',
        )
        self.compile("-lib", "one.c", "-o", "libone.a")
        self.compile("--shared", "-Xcompiler", "-fPIC", "two.cpp", "-o", "libtwo.so")
        self.compile("-dlink", "libone.a", "-o", "link.o")
        link = ["main.cpp", "link.o", "-L.", "-lone", "-ltwo", "-Xlinker", "-rpath,$ORIGIN"]
        self.assertEqual(self.attempt(COMPILER, *link, "-run", "-run-args", "x,y").returncode, 33)

    def test_dependencies(self):
        self.write("a.h")
        self.write("a.c", '#include "a.h"\n')
        self.compile("-c", "a.c", "-MMD", "-MF", "rule", "-MT", "target")
        self.assertEqual(self.read("rule").split(), ["target:", "a.c", "a.h"])

    def test_a_copy_elsewhere_uses_its_own_files(self):
        prefix = self.folder / "prefix"
        shutil.copytree(
            COMPILER.parents[1] / "share/shakedown/simulator", prefix / "share/shakedown/simulator", symlinks=True
        )
        (prefix / "bin").mkdir()
        shutil.copy(COMPILER, prefix / "bin")
        (self.folder / "link").symlink_to(prefix / "bin" / "shakedown-cc")
        self.write("a.c", "#include <vector_types.h>\n")
        self.assertIn(f"{prefix.resolve()}/share", self.succeed("./link", "-E", "a.c"))


class WhatNvccRefuses(CompilerTest):
    def test_limits_of_memory_and_undefined_functions(self):
        self.write(
            "a.cu",
            """
            __shared__ float outside[4096];
            __constant__ double table[8193];
            __device__ int missing();
            __device__ __noinline__ float first() { return outside[threadIdx.x]; }
            __global__ void fits(float* out) { __shared__ float a[8192]; *out = a[threadIdx.x] + first(); }
            __global__ void too_large(float* out) { __shared__ float a[8193]; *out = a[missing()] + first(); }
            """,
        )
        result = self.attempt(COMPILER, "-c", "a.cu")
        self.assertEqual(result.returncode, 1)
        for culprit in ["too_large", "49156", "65544", "missing"]:
            self.assertIn(culprit, result.stdout)
        self.assertNotIn("fits", result.stdout)

    def test_host_functions_in_a_kernel(self):
        self.write("a.cu", "#include <limits>\n__global__ void k(int* x) { *x = std::numeric_limits<int>::max(); }\n")
        self.assert_refused("line 2", "-ptx", "a.cu")
        self.compile("-ptx", "a.cu", "--expt-relaxed-constexpr")


main()
