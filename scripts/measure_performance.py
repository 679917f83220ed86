"""Measures the samples' figures in docs/performance.md, and prints them as that page's tables. It needs an idle GPU.

What each sample printed, which its lesson quotes, is saved in the output folder. A sample that this GPU waives is left
out. The exit code is 1 if a sample failed, or if the time ran out.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
WAIVED = 77


def product(rows: int, columns: int, depth: int) -> str:
    return f"--rows {rows} --columns {columns} --depth {depth}"


ROW_LENGTHS = [128, 249, 1023, 4196, 8192, 16384, 32768, 49155, 65536, 98309, 122880, 131071, 131072]

# Each line is a sample and its options.
TABLES = {
    "kernels": [
        "hopperMatmul",
        "tensorCoreMatmul",
        "tiledMatmul",
        "warpTiledMatmul",
        "softmax",
        "rmsNorm",
        "transpose",
        "convolution2d",
        "reduction",
        "prefixSum",
        "histogram",
        "launchConfigTuning",
        "asyncSharedCopy",
        "threadBlockCluster",
        "tmaTensorMap",
        "warpDivergence",
        "dependentLaunch",
        "jitLtoLinking",
        "cublasGemm",
        "roofline",
        "radixSort",
        "sparseMatVec",
        "sparseMatVec --matrix 2",
        "int8Matmul",
        "cameraPreprocess",
        "pytorchOperator",
        "int4MatVec",
        "decodeAttention",
        "llamaDecode",
        "llamaDecode --bits 4",
    ],
    "awkward": [
        "hopperMatmul " + product(1024, 1024, 1024),
        "hopperMatmul " + product(1100, 1100, 1100),
        "hopperMatmul " + product(1792, 1792, 1792),
        "hopperMatmul " + product(3000, 3000, 3000),
        "hopperMatmul " + product(16, 4096, 4096),
        "tensorCoreMatmul " + product(1000, 1000, 1000),
        "tiledMatmul " + product(1000, 1000, 1000),
        "warpTiledMatmul " + product(1000, 1000, 1000),
        "softmax --rows 262144 --columns 128",
        "softmax --rows 32 --columns 128256",
        "rmsNorm --rows 262144 --columns 128",
        "int4MatVec --rows 4096 --groups 112 --matrices 8",
        "transpose --rows 2000000 --columns 3",
        "convolution2d --width 1921 --height 1081",
        "reduction --elements 1000003",
        "prefixSum --elements 1000003",
        "histogram --elements 2073600",
        "histogram --elements 134217728 --distribution 2",
        "pytorchOperator --elements 1000003",
        "launchConfigTuning --elements 1000003",
        "asyncSharedCopy --elements 1000003",
        "threadBlockCluster --elements 1000003",
        "tmaTensorMap --width 1921 --height 1081",
    ],
    "rows": [
        f"{sample} --rows {2**26 // length} --columns {length}"
        for sample in ("softmax", "rmsNorm")
        for length in ROW_LENGTHS
    ],
    "large": ["hopperMatmul " + product(8192, 8192, 8192)],
    "host": [
        "pinnedCopyOverlap",
        "streamingCopyComputeOverlap",
        "stagingRing",
        "managedPrefetch",
        "graphMemcpyNodes",
        "batchedCopies",
        "graphKernelLaunches",
        "cooperativeGridSync",
        "graphConditionalNodes",
    ],
}
PARTS = ["kernels", "attention", "awkward", "rows", "large", "host"]


def limit_cell(metrics: dict[str, Any]) -> str:
    peers = {name.removeprefix("peer: "): one["value"] for name, one in metrics.items() if name.startswith("peer: ")}
    name = min(peers, key=lambda peer: peers[peer]) if peers else "the ceiling"
    return f"{name}, {metrics['ceiling']['value']:.4g}"


def table_row(result: Any) -> str | None:
    metrics = {metric["name"]: metric for metric in result["metrics"]}
    if "speedup" not in metrics:
        return None  # it has no versions, and only its lesson quotes it
    speed, unit = metrics["throughput"]["value"], metrics["throughput"]["unit"]
    cells = [
        f"`{result['sample']}`",
        ", ".join(f"{name} {size}" for name, size in result["sizes"].items()),
        f"{1000 / speed:.1f} µs a step" if unit == "steps/ms" else f"{speed:.4g} {unit}",
        limit_cell(metrics) if "ceiling" in metrics else "",
        f"{metrics['of_limit']['value']:.2f}" if "of_limit" in metrics else "",
        f"{metrics['speedup']['value']:.1f}",
    ]
    return "| " + " | ".join(cells) + " |"


@dataclass
class Measurer:
    samples: Path
    output: Path
    deadline: float | None
    complete: bool = True

    def complain(self, problem: str) -> None:
        print(problem, flush=True)
        self.complete = False

    def run(self, name: str, command: list[str | Path]) -> bool:
        """Saves what the command prints as NAME.txt, and says whether it passed."""
        log = self.output / f"{name}.txt"
        seconds_left = None if self.deadline is None else self.deadline - time.monotonic()
        if seconds_left is not None and seconds_left <= 0:
            self.complain(f"{name}: no time was left")
            return False
        try:
            with log.open("w") as file:
                code = subprocess.run(command, stdout=file, stderr=file, timeout=seconds_left, check=False).returncode
        except (OSError, subprocess.TimeoutExpired) as error:
            self.complain(f"{name}: {error}")
            return False
        if code == WAIVED:
            print(f"{name}: waived")
        elif code != 0:
            self.complain(f"{name}: failed; see {log}")
        return code == 0

    def print_table(self, part: str) -> None:
        print("| sample | size | fastest version | ceiling or peer | of that | speedup |\n" + "|---" * 6 + "|")
        for line in TABLES[part]:
            sample, *options = line.split()
            name = "_".join(word.lstrip("-") for word in line.split())
            saved = self.output / f"{name}.json"
            if not self.run(name, [self.samples / sample, "--bench", "--require-gpu", "--json", saved, *options]):
                continue
            result = json.loads(saved.read_text())
            row = table_row(result)
            if row and part != "host" and not result.get("gpu_clock"):
                self.complain(f"{name}: the GPU's clock could not time it; see {name}.txt")
            elif row:
                print(row, flush=True)

    def print_attention(self) -> None:
        script = ROOT / "tests/gpu/attention_beside_pytorch.py"
        # hopperAttention is waived on every other GPU, and the script then leaves it out.
        samples = [self.samples / "flashAttention", self.samples / "hopperAttention"]
        if self.run("attention", [sys.executable, script, *samples]):
            lines = (self.output / "attention.txt").read_text().splitlines()
            print("\n".join(line for line in lines if line.startswith("|")), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("samples", type=Path, help="the built samples, such as build/bin/samples")
    parser.add_argument("output", type=Path, help="a new or empty folder, for what each sample prints")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="the default is all of them")
    parser.add_argument("--seconds", type=float, help="stop after this long, and name what was not measured")
    arguments = parser.parse_args()
    if not arguments.samples.is_dir():
        parser.error(f"{arguments.samples} is not a folder")
    if arguments.output.exists() and (not arguments.output.is_dir() or any(arguments.output.iterdir())):
        parser.error(f"{arguments.output} is not an empty folder")
    arguments.output.mkdir(parents=True, exist_ok=True)

    deadline = None if arguments.seconds is None else time.monotonic() + arguments.seconds
    measurer = Measurer(arguments.samples.resolve(), arguments.output, deadline)
    for part in arguments.parts:
        print(f"\n{part}:\n", flush=True)
        if part == "attention":
            measurer.print_attention()
        else:
            measurer.print_table(part)
    sys.exit(0 if measurer.complete else 1)


if __name__ == "__main__":
    main()
