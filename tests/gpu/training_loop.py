"""A plain PyTorch training loop. It is bound by its launches, which is the worst case for emulation's callbacks."""

import statistics
import time

import torch
from torch import nn

torch.manual_seed(0)
layers = [nn.Conv2d(3, 16, 3), nn.ReLU(), nn.Flatten(), nn.Linear(16 * 30 * 30, 256), nn.ReLU(), nn.Linear(256, 10)]
model = nn.Sequential(*layers).cuda()
optimizer = torch.optim.Adam(model.parameters())
images = torch.randn(64, 3, 32, 32, device="cuda")
labels = torch.randint(10, (64,), device="cuda")


def train(steps):
    start = time.perf_counter()
    for _ in range(steps):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
    return loss.item(), (time.perf_counter() - start) / steps * 1e3


losses, times = zip(*(train(100) for _ in range(16)), strict=True)
assert losses[-1] < 0.01, losses
multiprocessors = torch.cuda.get_device_properties(0).multi_processor_count
print(f"{multiprocessors} SMs, ms a step: median {statistics.median(times[1:]):.3f}, best {min(times):.3f}")
