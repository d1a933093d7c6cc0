import ml_dtypes
import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.dtypes import DTYPES, as_dtype, is_complex, is_float, is_integer


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("FP32", np.float32),
        ("paddle.float64", np.float64),
        ("VarType.BF16", ml_dtypes.bfloat16),
        ("f8E5M2", ml_dtypes.float8_e5m2),
        ("i8", np.int8),
        ("f16", np.float16),
        (np.longlong, np.int64),
        (np.dtype(">u2"), np.uint16),
        (bool, np.bool_),
    ],
)
def test_every_spelling_gives_the_native_dtype(spec, expected):
    assert as_dtype(spec) == np.dtype(expected)


@pytest.mark.parametrize("spec", [None, "", object, np.dtype("M8[s]"), np.dtype("U3"), 3.5])
def test_other_things_are_refused(spec):
    with pytest.raises(PtenError, match="cannot have the dtype"):
        as_dtype(spec)


def test_a_misspelling_gets_a_suggestion():
    with pytest.raises(PtenError, match="did you mean 'float32'"):
        as_dtype("flaot32")


def test_each_dtype_but_bool_has_one_family():
    for name, dtype in DTYPES.items():
        families = is_float(dtype), is_integer(dtype), is_complex(dtype)
        assert families == ("float" in name, "int" in name, "complex" in name)
    assert not is_float(None)
