"""`DenseTensorMeta`: all that is known of a tensor apart from its data."""

import math
import operator
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, NoReturn, TypeAlias

import numpy as np

from pten_repl.ir.diagnostics import PtenError, counted, did_you_mean, shortened
from pten_repl.ir.services import Displayable
from pten_repl.tensors.dtypes import DType, as_dtype
from pten_repl.tensors.errors import FixedFieldError
from pten_repl.tensors.lod import LoD, LoDLike, as_lod, lod_fault

Dims: TypeAlias = tuple[int, ...]

UNKNOWN = -1


class DataLayout(StrEnum):
    """What the logical axes mean. How they lie in memory is the tensor's `format`."""

    UNDEFINED = "UNDEFINED"
    ANY = "ANY"
    NCHW = "NCHW"
    NHWC = "NHWC"
    NCDHW = "NCDHW"
    NDHWC = "NDHWC"

    @classmethod
    def _missing_(cls, value: object) -> "DataLayout":
        name = str(value).strip().upper()
        if name in cls.__members__:
            return cls[name]
        known = f"the layouts are {', '.join(cls)}; blocked formats come from to_format()"
        raise _UnknownLayoutError(
            f"there is no layout {shortened(repr(value))}",
            hint=did_you_mean(name, cls.__members__, known) if name.isalpha() else known,
        )

    @property
    def channels_last(self) -> bool:
        return self.endswith("C")

    def transposed(self, perm: Sequence[int]) -> "DataLayout":
        """The layout that the permuted axes spell, or else the default."""
        letters = "".join(self[axis] for axis in perm) if len(perm) == len(self) else ""
        return DataLayout.__members__.get(letters, DataLayout.NCHW)


class _UnknownLayoutError(PtenError, ValueError):
    """An enum lets only a ValueError out of `_missing_`."""


def as_dims(dims: Iterable[int], what: str = "dims") -> Dims:
    try:
        return tuple(map(operator.index, dims))
    except TypeError:
        message = f"{what} must be a sequence of integers, not {shortened(repr(dims))}"
        raise PtenError(message) from None


def contiguous_strides(dims: Sequence[int]) -> Dims:
    """Row-major strides, in elements; unknown to the left of an unknown dim."""
    strides, step = [], 1
    for dim in reversed(dims):
        strides.append(step)
        step = UNKNOWN if dim < 0 or step < 0 else step * max(dim, 1)
    return tuple(reversed(strides))


class DenseTensorMeta(Displayable):
    """Immutable. A dim of -1 is unknown; `offset` counts bytes and `strides` count elements."""

    dtype: DType | None
    dims: Dims
    layout: DataLayout
    lod: LoD
    offset: int
    is_scalar: bool
    _strides: Dims | None

    def __init__(
        self,
        dtype: Any = None,
        dims: Iterable[int] = (),
        layout: DataLayout | str = DataLayout.NCHW,
        lod: LoDLike = (),
        offset: int = 0,
        is_scalar: bool = False,
        strides: Iterable[int] | None = None,
    ) -> None:
        fields = self.__dict__
        fields["dtype"] = None if dtype is None else as_dtype(dtype)
        fields["dims"] = as_dims(dims)
        fields["layout"] = layout if type(layout) is DataLayout else DataLayout(layout)
        fields["lod"] = () if type(lod) is tuple and not lod else as_lod(lod)
        fields["offset"] = offset
        fields["is_scalar"] = is_scalar
        fields["_strides"] = None if strides is None else as_dims(strides, "strides")

    @property
    def shape(self) -> Dims:
        return self.dims

    @property
    def ndim(self) -> int:
        return len(self.dims)

    @property
    def numel(self) -> int:
        """The number of elements, or -1 while it depends on an unknown dim."""
        count = math.prod(self.dims)
        return UNKNOWN if count and min(self.dims, default=0) < 0 else count

    @property
    def strides(self) -> Dims:
        return contiguous_strides(self.dims) if self._strides is None else self._strides

    @property
    def is_contiguous(self) -> bool:
        """Whether the elements lie in row-major order with no gaps."""
        if self._strides is None or 0 in self.dims:
            return True
        return self._used(self._strides) == self._used(contiguous_strides(self.dims))

    def valid(self) -> bool:
        """Whether it can describe real data. Never raises."""
        return self.why_invalid() is None

    def why_invalid(self) -> str | None:
        if self.dtype is None:
            return "its dtype is undefined"
        if self.layout is DataLayout.UNDEFINED:
            return "its layout is undefined"
        for axis, dim in enumerate(() if self.is_scalar else self.dims):
            if dim < 0:
                return f"dim {axis} is " + ("unknown" if dim == UNKNOWN else f"negative ({dim})")
        if len(self.strides) != self.ndim:
            return f"it has {counted(len(self.strides), 'stride')} for {counted(self.ndim, 'dim')}"
        if not isinstance(self.offset, int | np.integer) or self.offset < 0:
            return f"its offset, {self.offset!r}, is not a count of bytes"
        return lod_fault(self.lod, self.dims)

    def with_shape(self, dims: Iterable[int]) -> "DenseTensorMeta":
        """The metadata of a new, contiguous tensor. The LoD stays if the row count does."""
        dims = as_dims(dims)
        lod = self.lod if dims[:1] == self.dims[:1] else ()
        return DenseTensorMeta(self.dtype, dims, self.layout, lod, 0, not dims)

    def with_dtype(self, dtype: Any) -> "DenseTensorMeta":
        """The metadata of a new, contiguous tensor of another dtype."""
        return DenseTensorMeta(dtype, self.dims, self.layout, self.lod, 0, self.is_scalar)

    def replace(self, **changes: Any) -> "DenseTensorMeta":
        """A copy with other values for some fields. New dims alone make it contiguous."""
        fields = self.fields()
        fields["strides"] = None if "dims" in changes else self._strides
        for name in changes.keys() - fields.keys():
            hint = did_you_mean(name, fields, "its fields are " + ", ".join(fields))
            raise PtenError(f"DenseTensorMeta has no field {name!r}", hint=hint)
        return DenseTensorMeta(**fields | changes)

    def fields(self) -> dict[str, Any]:
        names = ("dtype", "dims", "layout", "lod", "offset", "is_scalar", "strides")
        return {name: getattr(self, name) for name in names}

    def _used(self, strides: Dims) -> tuple[int | None, ...]:
        # No step is ever taken along an axis of length 1, so its stride is arbitrary.
        idle = {axis for axis, dim in enumerate(self.dims) if dim == 1}
        return tuple(None if axis in idle else step for axis, step in enumerate(strides))

    def _key(self) -> tuple[object, ...]:
        strides = None if self.is_contiguous else self._used(self.strides)
        # NumPy takes None for float64, so dtypes are compared with it by hand.
        dtype = () if self.dtype is None else (self.dtype,)
        return dtype, self.dims, self.layout, self.lod, self.offset, self.is_scalar, strides

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, DenseTensorMeta) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        hint = f"meta.replace({name}=...) makes a changed copy"
        raise FixedFieldError(f"the field {name!r} of a DenseTensorMeta is fixed", hint=hint)

    __delattr__ = __setattr__

    def __repr__(self) -> str:
        parts = [repr(None if self.dtype is None else self.dtype.name), str(self.dims)]
        if self.layout is not DataLayout.NCHW:
            parts.append(f"layout='{self.layout}'")
        optional = {"lod": self.lod, "offset": self.offset, "is_scalar": self.is_scalar}
        optional["strides"] = () if self.is_contiguous else self.strides
        parts += [f"{name}={shortened(str(value))}" for name, value in optional.items() if value]
        return f"DenseTensorMeta({', '.join(parts)})"
