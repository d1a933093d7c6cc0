"""`StorageProperties`: what a device library records about how a tensor is stored."""

import copy
import itertools
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple

from pten_repl.ir.services import Displayable
from pten_repl.tensors.dtypes import DType
from pten_repl.tensors.meta import Dims


class TypeInfo(NamedTuple):
    id: int
    name: str


_UNKNOWN = TypeInfo(0, "Unknown")
_KINDS: dict[tuple[str, str], TypeInfo] = {}
_next_id = itertools.count(1)


class StorageProperties(Displayable):
    """Subclass it to register a kind of your own. Defining a class again keeps its id."""

    _type_info: ClassVar[TypeInfo] = _UNKNOWN

    def __init_subclass__(cls) -> None:
        key = cls.__module__, cls.__qualname__
        if key not in _KINDS:
            _KINDS.setdefault(key, TypeInfo(next(_next_id), cls.__name__))
        cls._type_info = _KINDS[key]

    @classmethod
    def type_info(cls) -> TypeInfo:
        return cls._type_info

    @classmethod
    def classof(cls, properties: object) -> bool:
        """Whether `properties` is of exactly this kind."""
        return isinstance(properties, StorageProperties) and properties._type_info == cls._type_info

    @staticmethod
    def kinds() -> list[TypeInfo]:
        return list(_KINDS.values())

    def copy(self) -> "StorageProperties":
        """A deep copy, of any kind."""
        return copy.deepcopy(self)


class AclFormat(IntEnum):
    """Ascend's `aclFormat` numbers."""

    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    FRACTAL_NZ = 29


@dataclass
class NPUStorageProperties(StorageProperties):
    storage_format: int = AclFormat.UNDEFINED
    """The format that the data is stored in."""
    storage_layout: int = AclFormat.UNDEFINED
    """The format of the logical tensor."""
    storage_dims: Dims = ()


class MemoryDesc(NamedTuple):
    """oneDNN's `memory::desc` of a blocked layout."""

    dims: Dims
    data_type: DType
    padded_dims: Dims
    strides: Dims
    inner_blks: Dims
    inner_idxs: Dims
    size: int
    """In bytes, with the padding."""


@dataclass
class OneDNNStorageProperties(StorageProperties):
    format: str = "undef"
    mem_desc: MemoryDesc | None = None
