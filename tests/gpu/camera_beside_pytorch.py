"""camera_beside_pytorch.py SAMPLE: times the cameraPreprocess sample and torch.compile on the same job.

Both sides get random frames, start with an empty L2 cache, and are timed as docs/performance.md describes. PyTorch
compiles the job as it is and with autotuning, and the faster of the two is the peer.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

FRAME_COUNTS = [1, 32]
MODES = ["default", "max-autotune-no-cudagraphs"]
MEANS, DEVIATIONS = [123.675, 116.28, 103.53], [58.395, 57.12, 57.375]


def preprocess(frames: torch.Tensor, side: int) -> torch.Tensor:
    """The sample's job, for NV12 frames of an even size with no padding."""
    count, height, width = frames.shape[0], frames.shape[1] * 2 // 3, frames.shape[2]
    brightness = frames[:, None, :height]
    color = frames[:, height:].view(count, height // 2, width // 2, 2).permute(0, 3, 1, 2)
    brightness = torch.nn.functional.interpolate(brightness.float(), (side, side), mode="bilinear")
    color = torch.nn.functional.interpolate(color.float(), (side, side), mode="bilinear")
    y, u, v = 1.164 * (brightness[:, 0] - 16), color[:, 0] - 128, color[:, 1] - 128
    rgb = [y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u]
    return torch.stack([((rgb[c].clamp(0, 255) - MEANS[c]) / DEVIATIONS[c]).half() for c in range(3)], dim=1)


def run_sample(sample: str, frames: int) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        subprocess.run([sample, "--bench", "--require-gpu", "--json", result, "--frames", str(frames)], check=True)
        return json.loads(result.read_text())


def readings_us(work: Callable[[], object]) -> list[float]:
    beyond_cache = torch.ones(torch.cuda.get_device_properties(0).L2_cache_size, device="cuda")  # 4 bytes each
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    readings = []
    for _ in range(16):
        beyond_cache.sum()
        torch.cuda._sleep(4_000_000)  # cycles, in which Python queues the work
        start.record()
        work()
        stop.record()
        torch.cuda.synchronize()
        readings.append(1e3 * start.elapsed_time(stop))
    return readings[1:]  # the first is the warm-up


def pytorch_us(sizes: dict[str, int], mode: str) -> float:
    shape = (sizes["frames"], sizes["height"] * 3 // 2, sizes["width"])
    frames = torch.randint(256, shape, dtype=torch.uint8, device="cuda")
    torch.compiler.reset()
    work = partial(torch.compile(preprocess, mode=mode, dynamic=False, fullgraph=True), frames, sizes["side"])
    torch.testing.assert_close(work(), preprocess(frames, sizes["side"]), rtol=2**-10, atol=0.01)
    return statistics.median(readings_us(work)) - min(readings_us(lambda: None))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    results = [run_sample(sys.argv[1], frames) for frames in FRAME_COUNTS]
    if not all(result.get("gpu_clock") for result in results):
        sys.exit("The sample was not timed by the GPU's clock, so its times can't be compared with PyTorch's.")
    print(f"\nMicroseconds, beside torch.compile of PyTorch {torch.__version__}:\n")
    print("| frames | `cameraPreprocess` |", " | ".join(MODES), "| times as fast as the faster |")
    print("|---" * (3 + len(MODES)) + "|")
    for result in results:
        ours = 1e3 * min(metric["value"] for metric in result["metrics"] if metric["name"].startswith("time: "))
        theirs = [pytorch_us(result["sizes"], mode) for mode in MODES]
        cells = [str(result["sizes"]["frames"]), *(f"{time:.1f}" for time in [ours, *theirs])]
        print("|", " | ".join(cells), f"| {min(theirs) / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
