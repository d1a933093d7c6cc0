"""`DescTensor`: a tensor with no data, over a live `VarDesc`."""

from collections.abc import Iterable
from typing import Any, NoReturn

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.tensors.backends import Place
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dtypes import DType, as_dtype
from pten_repl.tensors.ir_types import TensorSpec, spec_of, type_for
from pten_repl.tensors.meta import UNKNOWN, DenseTensorMeta, Dims, as_dims


class VarDesc:
    """A variable's description. Each field can be set; None or -1 is an unknown dim."""

    value: Value | None = None
    """The IR value that stands for it, once it is part of a program."""

    def __init__(
        self,
        name: str,
        shape: Iterable[int | None],
        dtype: Any = "float32",
        lod_level: int = 0,
        persistable: bool = False,
    ) -> None:
        self._name = name
        self.lod_level = lod_level
        self.persistable = persistable
        self._meta = DenseTensorMeta(as_dtype(dtype), _checked_shape(shape))

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name, self.value = name, None

    @property
    def meta(self) -> DenseTensorMeta:
        return self._meta

    @meta.setter
    def meta(self, meta: DenseTensorMeta) -> None:
        # Ops that were built on the old description keep it.
        self._meta, self.value = meta, None

    @property
    def shape(self) -> Dims:
        return self.meta.dims

    @shape.setter
    def shape(self, shape: Iterable[int | None]) -> None:
        self.meta = self.meta.with_shape(_checked_shape(shape))

    @property
    def dtype(self) -> DType | None:
        return self.meta.dtype

    @dtype.setter
    def dtype(self, dtype: Any) -> None:
        self.meta = self.meta.with_dtype(as_dtype(dtype))

    def __repr__(self) -> str:
        return (
            f"VarDesc({self.name!r}, {list(self.shape)}, '{self.dtype}', "
            f"lod_level={self.lod_level}, persistable={self.persistable})"
        )


class ValueDesc(VarDesc):
    """The description that a program holds of one of its values: it reads and writes the IR."""

    value: Value

    def __init__(self, value: Value) -> None:
        self.value = value

    @property
    def name(self) -> str:
        return self.value.name or ""

    @name.setter
    def name(self, name: str) -> None:
        self.value.name = name

    @property
    def meta(self) -> DenseTensorMeta:
        if self.value.op:
            self.value.op.check_alive()
        spec = spec_of(self.value.type) or TensorSpec(None, None)
        if spec.dims is None:
            raise PtenError(f"the type {self.value.type} says nothing of a shape")
        return DenseTensorMeta(spec.dtype, spec.dims, is_scalar=not spec.dims)

    @meta.setter
    def meta(self, meta: DenseTensorMeta) -> None:
        self.value.type = type_for(self.value.type.context, meta)

    def __getattr__(self, name: str) -> Any:
        # Paddle keeps these on the op, in a list with an entry for each result.
        defaults = {"lod_level": 0, "persistable": False}
        if name not in defaults:
            raise AttributeError(name)
        op = self.value.op
        listed = op.attributes[name].to_python() if op and name in op.attributes else ()
        known = isinstance(listed, tuple) and self.value.index < len(listed)
        return listed[self.value.index] if known else defaults[name]


class DescTensor(TensorBase):
    """A live view of a `VarDesc`, or of a program's value. Functions on it append ops."""

    def __init__(self, desc: VarDesc | Value | None = None) -> None:
        if not isinstance(desc, VarDesc | Value | None):
            raise PtenError(
                f"a DescTensor views a VarDesc or a value, not a {type(desc).__name__}",
                hint='for example DescTensor(VarDesc("x", [-1, 3], "float32"))',
            )
        self._desc = ValueDesc(desc) if isinstance(desc, Value) else desc

    @property
    def desc(self) -> VarDesc:
        if self._desc is None:
            raise PtenError("this DescTensor views no VarDesc")
        return self._desc

    @property
    def name(self) -> str:
        return self.desc.name

    @property
    def meta(self) -> DenseTensorMeta:
        return self.desc.meta

    @property
    def place(self) -> Place:
        return Place.UNDEFINED

    @property
    def initialized(self) -> bool:
        """Whether it views a description. It never has data."""
        return self._desc is not None

    @property
    def value(self) -> Value | None:
        return self.desc.value

    @property
    def op(self) -> Operation | None:
        """The op that defines it."""
        return self.value.op if self.value else None

    @property
    def program(self) -> Program:
        """The program that its ops were appended to."""
        block = self.value.block if self.value else None
        if block is None or block.parent_op is None:
            raise PtenError(f"{self!r} is in no program yet", hint="apply an op to it first")
        return Program.around(block.parent_op)

    def _no_data(self, *args: object, **kwargs: object) -> NoReturn:
        raise PtenError(
            f"{self!r} only describes a tensor: it has no data",
            hint="run its program to get some: pten.run(x.program, inputs)",
        )

    numpy = physical = item = tolist = to_format = to_backend = copy = __setitem__ = _no_data
    __array__ = __dlpack__ = _no_data
    array = property(_no_data)

    def __repr__(self) -> str:
        if self._desc is None:
            return "DescTensor()"
        name = f"{self.name}: " if self.name else ""
        return f"DescTensor({name}{self.meta.dtype}{list(self.shape)})"


def _checked_shape(shape: Any) -> Dims:
    if isinstance(shape, Iterable):
        shape = [UNKNOWN if dim is None else dim for dim in shape]
    dims = as_dims(shape, "a shape")
    if min(dims, default=0) < UNKNOWN:
        raise PtenError(f"a dim cannot be {min(dims)}", hint="an unknown dim is -1 or None")
    return dims
