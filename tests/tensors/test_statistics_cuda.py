"""The CUDA kernel's source, compiled as C++ and run on the CPU one thread after another."""

import ctypes
import subprocess

import numpy as np
import pytest
from pten_kernels import statistics_cuda

from tests.oracles import require_tool
from tests.tensors.exact import assert_exact, hard_arrays

pytestmark = pytest.mark.oracle

ARRAYS = hard_arrays()
C_TYPES = {
    "float32": "float",
    "float64": "double",
    **{f"int{bits}": f"int{bits}_t" for bits in (8, 16, 32)},
    **{f"uint{bits}": f"uint{bits}_t" for bits in (8, 16, 32)},
    "int64": "long long",
    "uint64": "unsigned long long",
}


class HostCuPy:
    """NumPy, with CuPy's `ElementwiseKernel` for raw arrays and scalars."""

    def __init__(self, folder):
        self.folder, self.launches = folder, 0

    def __getattr__(self, name):
        return getattr(np, name)

    def ElementwiseKernel(self, inputs, outputs, body, name, preamble):
        parameters = [text.split() for text in f"{inputs}, {outputs}".split(", ")]
        unpack = "".join(
            f"auto {words[-1]} = {'' if words[0] == 'raw' else '*'}"
            f"({C_TYPES.get(words[-2], 'T')}*)arguments[{position}];"
            for position, words in enumerate(parameters)
        )
        source = f"#include <stdint.h>\n#define __device__\n{preamble}" + "".join(
            f'extern "C" void {dtype}(void** arguments, long size) {{ typedef {c_type} T; {unpack}'
            f"for (long i = 0; i < size; ++i) {{ {body} }} }}"
            for dtype, c_type in C_TYPES.items()
        )
        path = self.folder / f"{name}.so"
        command = [require_tool("g++"), "-shared", "-fPIC", "-xc++", "-", "-o", path]
        subprocess.run(command, input=source, text=True, check=True)
        library = ctypes.CDLL(str(path))

        def launch(*arguments, size):
            self.launches += 1
            arrays = [np.ascontiguousarray(argument) for argument in arguments]
            pointers = np.array([array.ctypes.data for array in arrays])
            library[arrays[0].dtype.name](pointers.ctypes, ctypes.c_long(size))

        return launch


@pytest.fixture(scope="module")
def xp(tmp_path_factory):
    return HostCuPy(tmp_path_factory.mktemp("kernel"))


@pytest.mark.parametrize("name", ARRAYS)
def test_the_kernel_matches_rational_arithmetic(xp, name, monkeypatch):
    monkeypatch.setattr(statistics_cuda, "_THREADS", 64)
    assert_exact(statistics_cuda.summarize_on_device(xp, ARRAYS[name]), ARRAYS[name])


def test_ordinary_data_is_read_once(xp):
    before = xp.launches
    statistics_cuda.summarize_on_device(xp, ARRAYS["non-finite"])
    assert xp.launches == before + 1
