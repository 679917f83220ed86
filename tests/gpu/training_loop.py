"""A plain PyTorch training loop. It is bound by its launches, which is the worst case for emulation's callbacks."""

import os
import sys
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


if "--in-turns" in sys.argv:  # for emulation_overhead.py
    cores = sorted(os.sched_getaffinity(0))[-2:]
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), cores)
    while steps := sys.stdin.readline():
        print(train(int(steps))[1])
    sys.exit()
loss, _ = train(500)
assert loss < 0.01, loss
print(f"{torch.cuda.get_device_properties(0).multi_processor_count} SMs, loss {loss:.5f}")
