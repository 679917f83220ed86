"""A simulated build uses nothing of NVIDIA's toolkit. The toolkits here are made up, and hold none of NVIDIA's text."""

import re
import shutil
import struct
from pathlib import Path

from compiling import COMPILER, HOME, CompilerTest, main

POISON = "#error a file of the toolkit was read\n"
PROBE = """
#include <cuda_runtime.h>
#if __has_include(<nvrtc.h>) || __has_include(<nvtx3/nvToolsExt.h>) || __has_include(<cuda/semaphore>)
#error a file of the toolkit is in reach
#endif
"""


class MadeUpToolkit(CompilerTest):
    def setUp(self):
        super().setUp()
        for name in ["crt/host_config.h", "cuda_runtime.h", "nvrtc.h", "nvtx3/nvToolsExt.h", "cccl/cuda/semaphore"]:
            self.write(f"cuda/include/{name}", POISON)
        self.toolkit = self.folder / "cuda" / "include"
        self.write("probe.cpp", PROBE)

    def test_is_hidden_however_its_folder_is_named(self):
        for flags in [
            ["-I", self.toolkit],
            ["-Icuda/include/", "-Icuda/include/cccl"],
            ["-isystem=cuda/include"],
            ["-Xcompiler", "-isystem,cuda/include"],
        ]:
            self.compile("-E", "probe.cpp", *flags)
        self.compile("-E", "probe.cpp", CPATH=str(self.toolkit))
        self.compile("-E", "probe.cpp", CPLUS_INCLUDE_PATH=f"/nowhere:{self.toolkit}")

    def test_is_hidden_from_every_pass_and_clang_never_looks_for_one(self):
        real = self.compile("--version").splitlines()[0].split()[-2]
        self.write("spy", f'#!/bin/sh\necho "$*" >> calls\nexec {real} "$@"\n').chmod(0o755)
        self.compile(
            "-shared", "-Xcompiler=-fPIC", "-x", "cu", "probe.cpp", "-I", self.toolkit, SHAKEDOWN_CLANG="./spy"
        )
        calls = self.read("calls").splitlines()
        self.assertGreater(len(calls), 4)
        self.assertEqual([call for call in calls if "--cuda-path=/nonexistent" not in call], [])

    def test_leaves_other_headers_of_a_shared_folder_in_reach(self):
        """As where the toolkit is linked into /usr/local/include, or is installed in /usr/include."""
        self.write("linked/curses.h")
        for entry in self.toolkit.iterdir():
            (self.folder / "linked" / entry.name).symlink_to(entry)
        shutil.copytree(self.folder / "linked", self.folder / "copied")
        self.write("probe.cpp", PROBE + "#include <curses.h>\n")
        for name in ["linked", "copied"]:
            self.assertIn((self.folder / name / "curses.h").resolve(), self.headers_of("probe.cpp", "-I", name))

    def test_is_refused_where_it_cannot_be_hidden(self):
        header = self.write("cuda/include/cufft.h")
        (self.folder / "alias.h").symlink_to(header)
        for path in [header, "alias.h"]:
            self.write("direct.cpp", f'#include "{path}"\n')
            self.assert_refused("cufft.h", "-c", "direct.cpp")
            self.assertFalse((self.folder / "direct.o").exists())

    def test_the_probe_fails_where_nothing_hides_the_files(self):
        shutil.rmtree(self.toolkit / "crt")
        self.assertIn("was read", self.attempt(COMPILER, "-E", "probe.cpp", "-Icuda/include").stdout)


class ThisMachine(CompilerTest):
    def test_all_our_headers_read_only_the_system_and_each_other(self):
        ours = (HOME / "include").resolve()
        public = [path.relative_to(ours) for path in ours.rglob("*") if path.is_file()]
        public = [path for path in public if path.parts[0] != "shakedown_sim"]
        self.write("all.cu", PROBE + "".join(f"#include <{path}>\n" for path in public))
        headers = self.headers_of("all.cu", "-I/usr/local/cuda/include")
        self.assertIn(ours / "mma.h", headers)
        foreign = [path for path in headers if ours not in path.parents and self.folder.resolve() not in path.parents]
        # clang's own wrappers of the C++ library have "cuda" in their path.
        self.assertEqual([path for path in foreign if re.search("cuda(?!_wrappers)|nvidia|cccl", str(path), re.I)], [])

    def test_each_file_of_thrust_and_cub_is_open_source(self):
        if not (HOME / "thrust").exists():
            self.skipTest("the simulator was built without Thrust and CUB")
        licences = "Apache License|Redistribution and use in source|Boost Software License|CC0 Public Domain"
        ours = set((HOME / "thrust").resolve().rglob("*"))
        for path in filter(Path.is_file, ours):
            text = path.read_text(errors="replace")
            self.assertNotRegex(text, "(?i)proprietary|strictly prohibited|NOTICE TO LICENSEE", path)
            # This one has no notice of its own, so the Apache licence of the whole release covers it.
            if path.name != "zip_function.h":
                self.assertTrue(re.search(licences, text), path)

        self.write("sort.cu", "#include <cub/cub.cuh>\n#include <thrust/device_vector.h>\n#include <thrust/sort.h>\n")
        used = {path for path in self.headers_of("sort.cu") if {"thrust", "cub", "cccl"} & set(path.parts)}
        self.assertGreater(len(used), 100)
        self.assertEqual(used - ours, set())


class NvccsFiles(CompilerTest):
    def test_gpu_code_is_refused(self):
        for name in ["kernel.ptx", "kernel.cubin", "kernel.fatbin"]:
            self.write(name)
            self.assert_refused(name, name)

    def test_objects_and_libraries_with_a_fat_binary_are_refused(self):
        header = ", ".join(map(str, struct.pack("<IHH", 0xBA55ED50, 1, 16)))
        self.write("fat.c", f'__attribute__((section(".nv_fatbin"))) const unsigned char code[] = {{{header}}};\n')
        self.compile("-c", "fat.c")
        self.succeed("ar", "rc", "libfat.a", "fat.o")
        for goal in [[], ["-lib"], ["-dlink"], ["-shared"]]:
            self.assert_refused("fat.o", "fat.o", *goal)
        self.write("main.c", "int main(void) { return 0; }\n")
        self.assert_refused("libfat.a", "libfat.a", "main.c")
        self.assert_refused("libfat.a", "-lfat", "-L.", "main.c")
        self.assert_refused("libfat.a", "-lfat", "main.c", LIBRARY_PATH=str(self.folder))

    def test_libraries_that_are_not_simulated_are_refused(self):
        self.write("main.c", "int main(void) { return 0; }\n")
        self.write("libcudart.so.13")
        for library in ["-lcublas", "-lcuda", "-lnvrtc", "-l:libcufft.so", "libcudart.so.13"]:
            self.assert_refused(library, library, "main.c")
        self.assert_refused("-lcurand", "-Xlinker", "-lcurand", "main.c")
        self.write("blas.cpp", "#include <cublas_v2.h>\n")
        self.assert_refused("cublas_v2.h", "-c", "blas.cpp")


main()
