"""attention_beside_pytorch.py SAMPLE: times the flashAttention sample and PyTorch's attention on the same problems.

Both sides get uniform random FP16 inputs, and are timed as docs/performance.md describes. Each of PyTorch's fused back
ends is tried, and the fastest is the peer.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

# The sample's own shape, and then an awkward one: a vision transformer's, on one image.
SHAPES = [[], ["--heads", "12", "--tokens", "197"]]
# The sample's metric for each head size, without and with a causal mask.
PROBLEMS = {
    (128, False): "time: lazy rescaling",
    (128, True): "time: head size 128, causal",
    (64, False): "time: head size 64",
    (64, True): "time: head size 64, causal",
}
BACK_ENDS = {
    "memory-efficient": SDPBackend.EFFICIENT_ATTENTION,
    "flash": SDPBackend.FLASH_ATTENTION,
    "cuDNN": SDPBackend.CUDNN_ATTENTION,
}


def run_sample(sample: str, options: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        subprocess.run([sample, "--bench", "--require-gpu", "--json", result, *options], check=True)
        return json.loads(result.read_text())


def readings_ms(work: Callable[[], object]) -> list[float]:
    beyond_cache = torch.ones(torch.cuda.get_device_properties(0).L2_cache_size, device="cuda")  # 4 bytes each
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    readings = []
    for _ in range(16):
        beyond_cache.sum()
        torch.cuda._sleep(2_000_000)  # cycles, in which Python queues the work
        start.record()
        work()
        stop.record()
        torch.cuda.synchronize()
        readings.append(start.elapsed_time(stop))
    return readings[1:]  # the first is the warm-up


def pytorch_ms(heads: int, tokens: int, head_size: int, causal: bool) -> dict[str, float]:
    """The time of each back end that can run this problem here."""
    q, k, v = (torch.empty(1, heads, tokens, head_size, dtype=torch.half, device="cuda").uniform_(-1, 1) for _ in "qkv")
    cost_of_events = min(readings_ms(lambda: None))
    times = {}
    for name, back_end in BACK_ENDS.items():
        try:
            with sdpa_kernel(back_end):
                readings = readings_ms(
                    lambda: torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
                )
            times[name] = statistics.median(readings) - cost_of_events
        except RuntimeError as error:
            print(f"The {name} back end can't run head size {head_size} here: {error}", file=sys.stderr)
    if not times:
        sys.exit("No back end ran, so there is nothing to compare with.")
    return times


def print_rows(result: Any) -> None:
    heads, tokens = result["sizes"]["heads"], result["sizes"]["tokens"]
    metrics = {metric["name"]: metric["value"] for metric in result["metrics"]}
    for (head_size, causal), metric in PROBLEMS.items():
        gigaflop = (2 if causal else 4) * heads * tokens**2 * head_size / 1e9  # a mask leaves half of the work
        ours, theirs = metrics[metric], pytorch_ms(heads, tokens, head_size, causal)
        cells = [f"{heads} x {tokens}", str(head_size), "causal" if causal else "none", f"{gigaflop / ours:.0f}"]
        cells += [f"{gigaflop / theirs[name]:.0f}" if name in theirs else "-" for name in BACK_ENDS]
        print("|", " | ".join(cells), f"| {min(theirs.values()) / ours:.2f} |", flush=True)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    results = [run_sample(sys.argv[1], options) for options in SHAPES]
    if not all(result.get("gpu_clock") for result in results):
        sys.exit("The sample was not timed by the GPU's clock, so its times can't be compared with PyTorch's.")
    print(f"\nTFLOP/s, beside PyTorch {torch.__version__} with cuDNN {torch.backends.cudnn.version()}:\n")
    print("| heads x tokens | head size | mask | `flashAttention` |", " | ".join(BACK_ENDS), "| of the fastest |")
    print("|---" * (5 + len(BACK_ENDS)) + "|")
    for result in results:
        print_rows(result)


if __name__ == "__main__":
    main()
