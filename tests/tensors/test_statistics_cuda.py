"""The CUDA kernel's source, compiled as C++ and run on the CPU one thread after another."""

import ctypes
import functools
import subprocess

import numpy as np
import pytest
from pten_kernels import statistics, statistics_cuda

from tests.oracles import require_tool
from tests.tensors.exact import assert_exact, hard_arrays

pytestmark = pytest.mark.oracle

ARRAYS = hard_arrays()
BEYOND_ONE_PASS = {
    *("float64 at its limit", "float64 high and close", "tiny", "subnormal"),
    *("cancelling float64", "three scales"),
}
C_TYPES = {
    "bool": "bool",
    "float32": "float",
    "float64": "double",
    "complex64": "complex<float>",
    "complex128": "complex<double>",
    **{f"int{bits}": f"int{bits}_t" for bits in (8, 16, 32)},
    **{f"uint{bits}": f"uint{bits}_t" for bits in (8, 16, 32)},
    "int64": "long long",
    "uint64": "unsigned long long",
}
HEADER = """
#include <stdint.h>
#define __device__
extern "C" double fabs(double), fmin(double, double), fmax(double, double), hypot(double, double);
template <typename T> struct complex { T a, b; T real() { return a; } T imag() { return b; } };
"""


class HostCuPy:
    """NumPy, with CuPy's `ElementwiseKernel` for raw arrays and scalars."""

    def __init__(self, folder):
        self.folder, self.sizes_read = folder, []

    def __getattr__(self, name):
        return getattr(np, name)

    def ElementwiseKernel(self, inputs, outputs, body, name, preamble):
        parameters = [text.split() for text in f"{inputs}, {outputs}".split(", ")]

        @functools.cache
        def compiled(dtypes):
            lines = []
            for position, (words, dtype) in enumerate(zip(parameters, dtypes, strict=True)):
                assert len(words[-2]) == 1 or words[-2] == dtype
                lines += [f"typedef {C_TYPES[dtype]} {words[-2]};"] * (len(words[-2]) == 1)
                star = "" if words[0] == "raw" else "*"
                lines.append(f"auto {words[-1]} = {star}({C_TYPES[dtype]}*)arguments[{position}];")
            source = (
                f'{HEADER}{preamble} extern "C" void launch(void** arguments, long size) '
                f"{{ {''.join(lines)} for (long i = 0; i < size; ++i) {{ {body} }} }}"
            )
            path = self.folder / f"{hash(source)}.so"
            command = [require_tool("g++"), "-shared", "-fPIC", "-xc++", "-", "-o", path]
            subprocess.run(command, input=source, text=True, check=True)
            return ctypes.CDLL(str(path)).launch

        def launch(*arguments, size):
            arrays = [np.ascontiguousarray(argument) for argument in arguments]
            self.sizes_read += [arrays[0].size] * ("merge" not in body)
            pointers = np.array([array.ctypes.data for array in arrays])
            compiled(tuple(a.dtype.name for a in arrays))(pointers.ctypes, ctypes.c_long(size))

        return launch


@pytest.fixture(scope="module")
def xp(tmp_path_factory):
    return HostCuPy(tmp_path_factory.mktemp("kernel"))


@pytest.fixture(autouse=True)
def few_threads(monkeypatch):
    monkeypatch.setattr(statistics_cuda, "_THREADS", 50)
    monkeypatch.setattr(statistics_cuda, "_FAN_IN", 4)


@pytest.mark.parametrize("name", ARRAYS)
def test_the_kernel_matches_rational_arithmetic(xp, name):
    array = ARRAYS[name]
    assert_exact(statistics_cuda.summarize_on_device(xp, [array]), array)
    parts = np.array_split(array.ravel(), min(array.size, 3))
    assert_exact(statistics_cuda.summarize_on_device(xp, parts), array)


@pytest.mark.parametrize("name", [name for name in ARRAYS if name not in BEYOND_ONE_PASS])
def test_the_data_is_read_once(xp, name, monkeypatch):
    monkeypatch.delattr(statistics, "_exact_sum")
    xp.sizes_read.clear()
    statistics_cuda.summarize_on_device(xp, [ARRAYS[name]])
    assert xp.sizes_read == [ARRAYS[name].size]
