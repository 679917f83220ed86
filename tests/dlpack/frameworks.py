"""What the exchange test needs of each framework, behind one set of names."""

import contextlib
import os
import sys

import numpy as np


def skip(reason):
    print(f"Skipped: {reason}.")
    sys.exit(77)


class Framework:
    on_gpu = True
    dtypes = ("float32", "float16", "bfloat16")
    takes_gaps = True
    mutable = True

    def side_stream(self):
        return contextlib.nullcontext()


class NumPy(Framework):
    on_gpu = False
    dtypes = ("float32", "float16")  # it has no bfloat16

    def make(self, values, dtype):
        return values.astype(dtype)

    def from_dlpack(self, tensor):
        return np.from_dlpack(tensor)

    def values(self, array):
        return array.astype(np.float32)

    def address(self, array):
        return array.ctypes.data


class Torch(Framework):
    def __init__(self):
        import torch

        if torch.version.cuda is None:
            skip("this PyTorch was built without CUDA")
        self.torch = torch

    def make(self, values, dtype):
        return self.torch.tensor(values, device="cuda").to(getattr(self.torch, dtype))

    def from_dlpack(self, tensor):
        return self.torch.from_dlpack(tensor)

    def values(self, array):
        return array.float().cpu().numpy()

    def address(self, array):
        return array.data_ptr()

    def side_stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def doubled_late(self, array):
        self.torch.cuda._sleep(200_000_000)
        return array.mul_(2)


class CuPy(Framework):
    def __init__(self):
        import cupy

        self.cupy = cupy
        spin = 'extern "C" __global__ void spin() { for (long long t = clock64(); clock64() - t < 200000000;); }'
        self.spin = cupy.RawKernel(spin, "spin")
        try:
            import ml_dtypes  # noqa: F401 (it teaches NumPy the name "bfloat16")
        except ModuleNotFoundError:
            self.dtypes = NumPy.dtypes
        if int(cupy.__version__.split(".")[0]) < 14:
            self.dtypes = NumPy.dtypes

    def make(self, values, dtype):
        return self.cupy.asarray(values.astype(dtype))

    def make_managed(self, values):
        with self.cupy.cuda.using_allocator(self.cupy.cuda.malloc_managed):
            return self.cupy.asarray(values)

    def from_dlpack(self, tensor):
        return self.cupy.from_dlpack(tensor)

    def values(self, array):
        return array.get().astype(np.float32)

    def address(self, array):
        return array.data.ptr

    def side_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def doubled_late(self, array):
        self.spin((1,), (1,), ())
        array *= 2
        return array


class Jax(Framework):
    """It always works in streams of its own. Its arrays are immutable and have no gaps."""

    takes_gaps = False
    mutable = False

    def __init__(self):
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        import importlib.metadata

        import jax

        if not any("cuda" in plugin.name for plugin in importlib.metadata.entry_points(group="jax_plugins")):
            skip("this JAX has no CUDA plugin")
        self.jax = jax
        self.gpu = jax.devices("cuda")[0]
        # `slow` stays all ones, which the compiler can't know.
        self.late = jax.jit(
            lambda array, slow: array * 2 * jax.numpy.linalg.matrix_power(slow / 4096, 1 << 16)[0, 0] * 4096
        )
        self.slow = jax.numpy.ones((4096, 4096), device=self.gpu)

    def make(self, values, dtype):
        return self.jax.device_put(values, self.gpu).astype(dtype)

    def from_dlpack(self, tensor):
        return self.jax.dlpack.from_dlpack(tensor, copy=False)

    def values(self, array):
        return np.array(array.astype("float32") + 0)

    def address(self, array):
        return array.unsafe_buffer_pointer()

    def doubled_late(self, array):
        return self.late(array, self.slow)


BY_NAME = {"numpy": NumPy, "torch": Torch, "cupy": CuPy, "jax": Jax}
