"""Writes runner/inject/call_layouts.def from CUPTI's generated_cuda_meta.h, or checks that file against the header.

CUPTI hands a driver call's arguments over as a struct. This finds the structs' names and fields in the header, and
compiles a program that prints where each field lies, so the compiler has the last word on offsets and sizes.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "runner/inject/call_layouts.def"
HEADER = "generated_cuda_meta.h"
STRUCT = re.compile(r"typedef struct (\w+)_params_st \{(.*?)\}", re.DOTALL)
PER_THREAD_SUFFIX = re.compile(r"_pt(sz|ds)$")
EXIT_SKIPPED = 77

Field = tuple[str, int, int]  # the name, the offset and the size
Layouts = dict[str, list[Field]]


def measure(include_folders: list[Path], header: Path, compiler: str) -> tuple[str, Layouts]:
    """Returns the toolkit's version, and the layout of every call in its header."""
    fields = [(call, name) for call, body in STRUCT.findall(header.read_text()) for name in re.findall(r"(\w+);", body)]
    source = f"""#include <cstddef>
#include <cstdio>
#include <{HEADER}>
#define PRINT(call, field) \\
  std::printf(#call " " #field " %zu %zu\\n", offsetof(call##_params, field), sizeof(call##_params::field));
int main() {{
  std::printf("%d.%d\\n", CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
  {" ".join(f"PRINT({call}, {name})" for call, name in fields)}
}}
"""
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/measure"
        # That macro declares the types of old calls, and keeps cuda.h from renaming calls to their newest versions.
        options = ["-D__CUDA_API_VERSION_INTERNAL", *(f"-isystem{folder}" for folder in include_folders)]
        subprocess.run([compiler, *options, "-xc++", "-", "-o", program], input=source, text=True, check=True)
        version, *lines = subprocess.run([program], text=True, check=True, capture_output=True).stdout.splitlines()

    layouts: Layouts = {}
    for call, name, offset, size in map(str.split, lines):
        layouts.setdefault(call, []).append((name, int(offset), int(size)))
    return version, layouts


def places(fields: list[Field]) -> list[tuple[int, int]]:
    return [(offset, size) for _, offset, size in fields]


def without_per_thread_forms(layouts: Layouts) -> Layouts:
    """A call such as cuLaunchKernel_ptsz shares its plain form's row, so the two must agree."""
    for call, fields in layouts.items():
        if places(fields) != places(layouts.get(PER_THREAD_SUFFIX.sub("", call), [])):
            sys.exit(f"{call} has no plain form with the same layout")
    return {call: fields for call, fields in layouts.items() if not PER_THREAD_SUFFIX.search(call)}


def row(call: str, fields: list[Field]) -> str:
    listed = ", ".join(f'{{"{name}", {offset}, {size}}}' for name, offset, size in fields)
    return f'{{"{call}", {{{listed}}}}},'


def check(version: str, layouts: Layouts) -> None:
    """Toolkits add calls and rename a few arguments, so only the header that made the file must match it in full."""
    text = OUTPUT.read_text()
    saved = {
        call: [(name, int(offset), int(size)) for name, offset, size in re.findall(r'"(\w+)", (\d+), (\d+)', fields)]
        for call, fields in re.findall(r'^\{"(\w+)", (.*)$', text, re.MULTILINE)
    }
    shared = sorted(saved.keys() & layouts.keys())
    if f"of CUDA {version}." in text:
        wrong = [call for call in sorted(saved.keys() | layouts.keys()) if saved.get(call) != layouts.get(call)]
    else:
        wrong = [call for call in shared if places(saved[call]) != places(layouts[call])]
    if wrong or not shared:
        sys.exit(f"{OUTPUT.name} differs from the header of CUDA {version} in: {', '.join(wrong) or 'every call'}")
    print(f"{len(shared)} calls have the layouts that the header of CUDA {version} gives them.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("include", nargs="+", type=Path, help=f"the folders that hold cuda.h and {HEADER}")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a layout differs")
    parser.add_argument("--compiler", default="c++")
    arguments = parser.parse_args()

    headers = [folder / HEADER for folder in arguments.include if (folder / HEADER).exists()]
    if not headers:
        print(f"None of these folders holds {HEADER}. It is in the toolkit's package cuda-cupti-dev.")
        sys.exit(EXIT_SKIPPED)
    version, layouts = measure(arguments.include, headers[0], arguments.compiler)
    layouts = without_per_thread_forms(layouts)
    if arguments.check:
        check(version, layouts)
        return
    notice = f"// Written by scripts/generate_call_layouts.py, from the {HEADER} of CUDA {version}."
    legend = "// Each row is a driver call, and the name, offset and size of each of its arguments."
    OUTPUT.write_text("\n".join([notice, legend, *(row(call, layouts[call]) for call in sorted(layouts)), ""]))


if __name__ == "__main__":
    main()
