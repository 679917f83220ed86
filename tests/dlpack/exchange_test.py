"""Exchanges tensors both ways between dlpackExchange's own code and the framework named in $FRAMEWORK."""

import ctypes
import gc
import itertools
import os
import time
import unittest

import frameworks
import numpy as np
from dlpack_exchange import Borrowed, Tensor

framework = frameworks.BY_NAME[os.environ["FRAMEWORK"]]()

# Distinct, and exact in every dtype, even when doubled.
MATRIX = np.random.default_rng(1).permutation(np.arange(1, 193, dtype=np.float32)).reshape(3, 64)
VIEWS = {
    "whole": lambda matrix: matrix,
    "transposed": lambda matrix: matrix.T,
    "sliced rows": lambda matrix: matrix[2:],
    "sliced with gaps": lambda matrix: matrix[1:, 3::2],
    "empty": lambda matrix: matrix[:0],
    "0-d": lambda matrix: matrix[2, 0, ...],
}


def our_tensor(view, dtype, **options):
    raw = (MATRIX.view(np.uint32) >> 16).astype(np.uint16) if dtype == "bfloat16" else MATRIX.astype(dtype)
    part = view(raw)
    strides = [stride // raw.itemsize for stride in part.strides]
    offset = part.ctypes.data - raw.ctypes.data
    return Tensor(raw.tobytes(), dtype, part.shape, strides, byte_offset=offset, on_gpu=framework.on_gpu, **options)


class Legacy:
    """A producer from before DLPack 1.0."""

    def __init__(self, source):
        self.source = source

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()

    def __dlpack__(self, stream=None):
        return self.source.__dlpack__(stream=stream)


class Versioned(ctypes.Structure):
    """The start of DLManagedTensorVersioned."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
    )

    @classmethod
    def inside(cls, capsule):
        get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        return cls.from_address(get_pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned"))


class Relabelled:
    """A producer that lends host memory under another device type, or with other flags."""

    def __init__(self, device_type=1, flags=0):
        self.source = Tensor(MATRIX.tobytes(), "float32", [MATRIX.size], [1], on_gpu=False)
        self.device_type, self.flags = device_type, flags

    def __dlpack_device__(self):
        return (self.device_type, 0)

    def __dlpack__(self, **options):
        self.options = options
        capsule = self.source.__dlpack__(**options)
        managed = Versioned.inside(capsule)
        managed.device_type, managed.flags = self.device_type, self.flags
        return capsule


class Exchange(unittest.TestCase):
    def assert_given_back(self, tensor):
        for _ in range(200):  # JAX lets go on a thread of its own
            gc.collect()
            if tensor.loans == 0:
                return
            time.sleep(0.01)
        self.fail("the deleter was never called")

    def check_ours_in_theirs(self, view, dtype, wrap=lambda tensor: tensor):
        ours = our_tensor(view, dtype)
        theirs = framework.from_dlpack(wrap(ours))
        np.testing.assert_array_equal(framework.values(theirs), view(MATRIX), strict=True)
        self.assertIn(dtype, str(theirs.dtype))
        if view(MATRIX).size > 0:
            self.assertEqual(framework.address(theirs), ours.address)
            self.assertEqual(ours.loans, 1)
        del theirs
        self.assert_given_back(ours)

    def test_they_use_our_memory(self):
        for (name, view), dtype in itertools.product(VIEWS.items(), framework.dtypes):
            with self.subTest(view=name, dtype=dtype):
                if name == "sliced with gaps" and not framework.takes_gaps:
                    self.assertRaisesRegex(Exception, "striding", framework.from_dlpack, our_tensor(view, dtype))
                else:
                    self.check_ours_in_theirs(view, dtype)

    def test_we_use_their_memory(self):
        for (name, view), dtype in itertools.product(VIEWS.items(), framework.dtypes):
            with self.subTest(view=name, dtype=dtype):
                whole = framework.make(MATRIX, dtype)
                theirs = view(whole)
                expected = MATRIX.copy()
                with Borrowed(theirs) as ours:
                    self.assertEqual(ours.shape, view(MATRIX).shape)
                    self.assertEqual(ours.read(), view(MATRIX).ravel().tolist())
                    if view(MATRIX).size > 0:
                        self.assertEqual(ours.address, framework.address(theirs))
                    if framework.mutable:
                        ours.scale(2)
                        view(expected)[...] *= 2
                np.testing.assert_array_equal(framework.values(whole), expected)

    def test_the_legacy_struct_goes_both_ways(self):
        self.check_ours_in_theirs(VIEWS["whole"], "float32", wrap=Legacy)
        with Borrowed(Legacy(framework.make(MATRIX, "float32"))) as ours:
            self.assertEqual(ours.read(), MATRIX.ravel().tolist())

    def test_a_tensor_outlives_its_owner(self):
        theirs = framework.from_dlpack(our_tensor(VIEWS["whole"], "float32"))
        with Borrowed(framework.make(MATRIX, "float32")) as ours:
            gc.collect()
            framework.make(-MATRIX, "float32")  # it would take the memory, had that been freed
            self.assertEqual(ours.read(), MATRIX.ravel().tolist())
        np.testing.assert_array_equal(framework.values(theirs), MATRIX)

    @unittest.skipUnless(framework.on_gpu, "the host has no streams")
    def test_each_side_waits_for_the_other_in_a_stream_that_is_not_the_default(self):
        with framework.side_stream():
            for factor in (1, 2, 4):  # the first round loads kernels, which waits for everything
                self.check_ours_in_theirs(VIEWS["whole"], "float32")
                with Borrowed(framework.doubled_late(framework.make(factor * MATRIX, "float32"))) as ours:
                    self.assertEqual(ours.read(), (2 * factor * MATRIX).ravel().tolist())

    def test_a_capsule_that_nobody_takes_is_given_back(self):
        ours = our_tensor(VIEWS["whole"], "float32")
        capsules = [ours.__dlpack__(), ours.__dlpack__(max_version=(1, 0))]
        self.assertEqual(ours.loans, 2)
        del capsules
        self.assertEqual(ours.loans, 0)

    def test_we_use_pinned_memory(self):
        pinned = Relabelled(device_type=3)
        with Borrowed(pinned) as ours:
            ours.scale(2)
        with Borrowed(pinned.source) as theirs:
            self.assertEqual(theirs.read(), (2 * MATRIX).ravel().tolist())

    @unittest.skipUnless(hasattr(framework, "make_managed"), "this framework has no managed memory")
    def test_we_use_managed_memory(self):
        theirs = framework.make_managed(MATRIX)
        with Borrowed(theirs) as ours:
            ours.scale(2)
        np.testing.assert_array_equal(framework.values(theirs), 2 * MATRIX)

    def test_we_ask_for_no_copy_and_change_none(self):
        copied = Relabelled(flags=2)
        with Borrowed(copied) as ours:
            self.assertIs(copied.options["copy"], False)
            self.assertEqual(ours.read(), MATRIX.ravel().tolist())
            self.assertRaisesRegex(BufferError, "is a copy", ours.scale, 2)

    def test_an_empty_tensor_has_no_address(self):
        capsule = our_tensor(VIEWS["empty"], "float32").__dlpack__(max_version=(1, 0))
        self.assertIsNone(Versioned.inside(capsule).data)

    def test_refusals_name_their_cause(self):
        self.assertRaisesRegex(BufferError, "dtype", Borrowed, framework.make(MATRIX, "int32"))
        self.assertRaisesRegex(BufferError, "neither on the host", Borrowed, Relabelled(device_type=7))
        with Borrowed(our_tensor(VIEWS["whole"], "float32", read_only=True)) as ours:
            self.assertRaisesRegex(BufferError, "read-only", ours.scale, 2)
        self.assertRaisesRegex(BufferError, "given back", ours.read)
        self.assertRaisesRegex(ValueError, "bytes 0 to 8", Tensor, bytes(4), "float32", [2], [1])


if __name__ == "__main__":
    unittest.main()
