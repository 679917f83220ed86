"""The device code that the oldest and the newest installed clang make."""

import re
import shutil
import sys

from compiling import HERE, CompilerTest, main

INSTALLED = [name for version in range(14, 31) if shutil.which(name := f"clang++-{version}")] or ["clang++"]
CLANGS = sorted({INSTALLED[0], INSTALLED[-1]})

ACCESSES = """#include <cuda/atomic>
__device__ float twice(float x) { return 2 * x; }
__global__ void kernel(float4* to, const float4* from, int* count) {
  to[threadIdx.x] = from[threadIdx.x];
  cuda::atomic_ref<int, cuda::thread_scope_block>(*count).fetch_add(1, cuda::memory_order_release);
  __shared__ float never_read;
  never_read = twice(atomicAdd_system(count, 1));
}
"""


def memory_instructions(ptx):
    """Each instruction's opcode, with the file and line that it is said to come from."""
    found = []
    for line in ptx.splitlines():
        if place := re.match(r"\s*\.loc\s+(\d+) (\d+)", line):
            file, number = map(int, place.groups())
        elif opcode := re.match(r"\s*((?:ld|st)\.(?:global|shared)\S*|atom\S*|call)", line):
            found.append((re.sub(r"\.[bfsu]32$", "", opcode[1]), file, number))
    return found


class DeviceCode(CompilerTest):
    def version_with(self, clang):
        environment = {"SHAKEDOWN_CLANG": clang} if clang else {}
        return self.compile("--version", **environment).splitlines()[0].split()[-1]

    def test_vectors_scopes_and_lines(self):
        self.write("a.cu", ACCESSES)
        expected = [
            ("ld.global.v4", 1, 4),
            ("st.global.v4", 1, 4),
            ("atom.release.cta.add", 1, 5),
            ("atom.sys.add", 1, 7),
        ]
        for clang in CLANGS:
            self.compile("-ptx", "a.cu", "--optimize-device-code", SHAKEDOWN_CLANG=clang)
            self.assertEqual(memory_instructions(self.read("a.ptx")), expected, clang)
            self.compile("-ptx", "a.cu", SHAKEDOWN_CLANG=clang)
            self.assertEqual(memory_instructions(self.read("a.ptx")), [*expected, ("st.shared", 1, 7)], clang)

    def test_flags_for_floating_point(self):
        self.write("a.cu", "__global__ void kernel(float* x) { x[0] = x[1] * x[2] + x[3]; }\n")
        for flags, expected in [("--use_fast_math", ["fma.rn.ftz"]), ("-fmad=false", ["mul.rn", "add.rn"])]:
            self.compile("-ptx", "a.cu", flags)
            self.assertEqual(re.findall(r"((?:fma|mul|add)\S*)\.f32", self.read("a.ptx")), expected)

    def test_the_reach_of_the_language(self):
        """The build has already made this program with its own clang, so this takes the other end."""
        others = [clang for clang in CLANGS if self.version_with(clang) != self.version_with("")]
        if not others:
            print("Only one version of clang is installed.", file=sys.stderr)
        for clang in others:
            sources = [HERE / "reach" / "main.cu", HERE / "reach" / "checks.cu"]
            self.compile("-rdc=true", "--extended-lambda", *sources, SHAKEDOWN_CLANG=clang)
            self.assertIn("printf gives 3 0.5 text 1099511627776\n", self.succeed("./a.out"))


main()
