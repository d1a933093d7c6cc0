"""`paddle.save`'s pickles, such as `.pdparams`, read without running anything that they name.

Even NumPy's own constructors trust their arguments: an array of objects can be forged out of raw
bytes. So a pickle only ever meets the stand-ins here, which check the few calls that Paddle makes.
"""

import io
import pickle
import pickletools
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, shortened
from pten_repl.ir.files import reading
from pten_repl.ir.limits import allow_nesting
from pten_repl.ir.rules import reason
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.dtypes import DTYPES

_PARAMETER_NAMES = "StructuredToParameterName@@"
_CUT_ARRAYS = "UnpackBigParamInfor@@"
_NUMBERS = frozenset(["b1", "f2", "f4", "f8", "c8", "c16", *(k + n for k in "iu" for n in "1248")])


class _Dtype:
    def __init__(self, code: str, align: bool = False, copy: bool = True) -> None:
        if code not in _NUMBERS:
            raise PtenError(f"the pickle holds an array of {shortened(repr(code))}, not of numbers")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    def __init__(self, *unused: object) -> None:
        pass

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, is_fortran, data = state
        flat = np.frombuffer(data, dtype.dtype)
        self.array = flat.reshape(shape, order="F" if is_fortran else "C").copy()


def _from_buffer(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: str) -> _Array:
    array = _Array()
    array.__setstate__((1, shape, dtype, order == "F", data))
    return array


def _scalar(dtype: _Dtype, data: bytes) -> Any:
    return np.frombuffer(data, dtype.dtype).item()


def _evaluate(expression: object, scope: object = None) -> Any:
    """Paddle pickles a bare LoD tensor as `eval("data", {"data": array})`."""
    if expression != "data" or not isinstance(scope, dict) or list(scope) != ["data"]:
        raise _refused(f"eval of {shortened(repr(expression), 60)}")
    return scope["data"]


def _latin1(text: str, encoding: str) -> bytes:
    if encoding != "latin1":
        raise _refused(f"the codec {shortened(repr(encoding), 60)}")
    return text.encode("latin1")


_STAND_INS: dict[tuple[str, str], Any] = {
    ("numpy", "ndarray"): _Array,
    ("numpy", "dtype"): _Dtype,
    ("numpy._core.multiarray", "_reconstruct"): _Array,
    ("numpy._core.multiarray", "scalar"): _scalar,
    ("numpy._core.numeric", "_frombuffer"): _from_buffer,
    ("builtins", "tuple"): tuple,
    ("builtins", "bytes"): lambda: b"",
    ("builtins", "eval"): _evaluate,
    ("collections", "OrderedDict"): OrderedDict,
    ("_codecs", "encode"): _latin1,
}


class _Call:
    """A pickle may set attributes on what it names, so it is given nothing that is shared."""

    __slots__ = ("_function",)

    def __init__(self, function: Any) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    def __setstate__(self, state: object) -> None:
        raise _refused("a change to a function")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> _Call:
        present = module.replace("numpy.core", "numpy._core").replace("__builtin__", "builtins")
        if (present, name) not in _STAND_INS:
            raise _refused(shortened(f"{module}.{name}"))
        return _Call(_STAND_INS[present, name])


def _refused(what: str) -> PtenError:
    return PtenError(
        f"the pickle asks for {what}, which is not allowed: a file of tensors has no need of it",
        hint="nothing was run; if you trust the file, save its arrays with numpy.savez",
    )


def read_pickle(path: Path) -> Any:
    """What was saved, with tensors for its arrays."""
    with reading(path):
        data = path.read_bytes()
    allow_nesting()
    try:
        _check_sizes(data)
        content = _Unpickler(io.BytesIO(data), encoding="latin1").load()
        del data
        content = _Converter().convert(content, 0)
        if not isinstance(content, dict):
            return content
        for key, cut in content.pop(_CUT_ARRAYS, {}).items():
            parts = [content.pop(name).array for name in cut["slices"]]
            content[key] = DenseTensor.wrap(np.concatenate(parts).reshape(cut["OriginShape"]))
        content.pop(_PARAMETER_NAMES, None)
        return content
    except PtenError as error:
        raise error.located(str(path)) from None
    except Exception as error:  # Unpickling is documented to raise almost anything.
        message = f"this is not a whole pickle of tensors: {shortened(reason(error))}"
        raise PtenError(message, at=str(path), hint="copy or save it again") from None


class _Bounded(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if size is not None and len(data) < size:
            raise PtenError(
                f"the file is cut short or damaged: a field takes {size:,} bytes, "
                f"but {len(data):,} are left",
                hint="copy, download or save it again",
            )
        return data


def _check_sizes(data: bytes) -> None:
    """The unpickler allocates whatever a length or a memo's number says, before it looks."""
    for opcode, argument, _ in pickletools.genops(_Bounded(data)):
        if opcode.name in ("FRAME", "PUT", "LONG_BINPUT") and (argument or 0) > len(data):
            raise ValueError(f"a field of {argument:,} lies beyond the file")


class _Converter:
    def __init__(self) -> None:
        self._done: dict[int, Any] = {}
        """By identity: a pickle of a few bytes can name one list a great many times."""

    def convert(self, item: Any, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise PtenError(f"the pickle nests deeper than {MAX_NESTING}")
        if id(item) not in self._done:
            self._done[id(item)] = self._convert(item, depth + 1)
        return self._done[id(item)]

    def _convert(self, item: Any, depth: int) -> Any:
        match item:
            case _Array(array=array) | tuple([str(), _Array(array=array)]):
                # Paddle's NumPy form of bfloat16 is uint16.
                is_bfloat16 = array.dtype == np.uint16
                return as_tensor(array.view(DTYPES["bfloat16"]) if is_bfloat16 else array)
            case dict():
                return {key: self.convert(value, depth) for key, value in item.items()}
            case list() | tuple():
                return type(item)(self.convert(value, depth) for value in item)
            case _Array() | _Dtype() | _Call():
                raise ValueError("it holds a part of an array, by itself")
        return item
