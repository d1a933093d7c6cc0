"""The `meta` verb: everything about a tensor but its values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pten_repl.ir.operation import Value
from pten_repl.ir.services import Displayable
from pten_repl.tensors.addressing import Address, Addressing
from pten_repl.tensors.backends import NUMPY, Place, backend_of
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.desc_tensor import DescTensor, VarDesc
from pten_repl.tensors.dtypes import DTYPES, DType
from pten_repl.tensors.formats import StorageFormat
from pten_repl.tensors.lod import LoD
from pten_repl.tensors.meta import DataLayout, DenseTensorMeta, Dims
from pten_repl.tensors.storage_properties import StorageProperties


class Sharer(NamedTuple):
    """A tensor or an array over the same allocation."""

    name: str
    meta: DenseTensorMeta
    format: StorageFormat | None


@dataclass(frozen=True, eq=False)
class MetaReport(Displayable):
    kind: str
    """The class of the thing described."""
    name: str
    dtype: DType | None
    dims: Dims
    layout: DataLayout
    lod: LoD
    offset: int
    is_scalar: bool
    strides: Dims
    why_invalid: str | None
    address: Address | None
    """Where the element that was asked about lies."""
    place: Place = Place.UNDEFINED
    initialized: bool | None = None
    declared: Mapping[str, Any] = field(default_factory=dict)
    """What else a `VarDesc` says."""
    format: str | None = None
    physical_dims: Dims | None = None
    storage_properties: StorageProperties | None = None
    allocation_bytes: int | None = None
    shared_with: tuple[Sharer, ...] = ()
    _tensor: DenseTensor | None = field(default=None, repr=False)

    @property
    def tensor(self) -> DenseTensor | None:
        return self._tensor

    @property
    def valid(self) -> bool:
        return self.why_invalid is None

    @property
    def meta(self) -> DenseTensorMeta:
        place = self.offset, self.is_scalar, self.strides
        return DenseTensorMeta(self.dtype, self.dims, self.layout, self.lod, *place)


def meta(
    thing: Any, index: int | Sequence[int] | None = None, names: Mapping[str, Any] | None = None
) -> MetaReport:
    """The metadata and memory of a tensor or an array, and the address of the element at `index`.

    `names` is a namespace, in which to look for other views of the same memory.
    """
    names = {name: value for name, value in (names or {}).items() if not name.startswith("_")}
    subject = DescTensor(thing) if isinstance(thing, VarDesc | Value) else thing
    subject = subject if isinstance(subject, TensorBase | DenseTensorMeta) else as_tensor(subject)
    described = subject if isinstance(subject, DenseTensorMeta) else subject.meta
    known: dict[str, Any] = {"name": next((n for n, value in names.items() if value is thing), "")}
    if isinstance(subject, TensorBase):
        known |= {"place": subject.place, "initialized": subject.initialized}
    if isinstance(subject, DescTensor):
        desc = subject.desc
        declared = {"lod_level": desc.lod_level, "persistable": desc.persistable}
        known |= {"name": desc.name or known["name"], "declared": declared}
    if isinstance(subject, DenseTensor):
        known |= {
            "format": subject.format,
            "physical_dims": subject.physical().shape,
            "storage_properties": subject.storage_properties,
            "allocation_bytes": subject.allocation.nbytes,
            "shared_with": _sharers(thing, subject, names),
            "_tensor": subject,
        }
    format = subject.storage_format if isinstance(subject, DenseTensor) else None
    return MetaReport(
        kind=type(thing).__name__,
        **described.fields(),
        why_invalid=described.why_invalid(),
        address=None if index is None else Addressing(described, format).locate(index),
        **known,
    )


def _sharers(thing: Any, tensor: DenseTensor, names: Mapping[str, Any]) -> tuple[Sharer, ...]:
    allocation, seen, sharers = tensor.allocation, {id(thing), id(tensor)}, []
    for name, value in [*names.items(), *(("", other) for other in allocation.tensors)]:
        if id(value) not in seen and _is_data(value):
            seen.add(id(value))
            if (other := as_tensor(value)).allocation is allocation:
                sharers.append(Sharer(name, other.meta, other.storage_format))
    return tuple(sharers)


def _is_data(value: Any) -> bool:
    """Whether it is a tensor or an array that can be looked at with no work and no side effect."""
    is_array = type(value) in (np.ndarray, np.memmap) or backend_of(value) is not NUMPY
    return type(value) is DenseTensor or (is_array and value.dtype in DTYPES.values())
