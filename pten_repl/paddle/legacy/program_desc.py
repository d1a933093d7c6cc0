"""A `.pdmodel` as plain data: blocks of variables, and ops that name them."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.files import reading
from pten_repl.paddle.streams import DTYPE_CODES
from pten_repl.tensors.meta import UNKNOWN, Dims

DENSE_TENSOR, TENSOR_ARRAY = 7, 13

# The fields that we read, as `name:number:type`; `*` marks a repeated one. Text is read as bytes,
# since Paddle writes whatever the exporting machine's paths were made of.
_SCHEMA = {
    "ProgramDesc": "blocks:1:Block* version:4:Version",
    "Version": "version:1:int64",
    "Block": "vars:3:Var* ops:4:Op*",
    "Var": "name:1:bytes type:2:VarType persistable:3:bool",
    "VarType": "kind:1:int32 dense:3:Dense array:4:Dense",
    "Dense": "tensor:1:Tensor lod_level:2:int32",
    "Tensor": "data_type:1:int32 dims:2:int64*",
    "Op": "inputs:1:Slot* outputs:2:Slot* type:3:bytes attrs:4:Attr*",
    "Slot": "name:1:bytes variables:2:bytes*",
    "Attr": (
        "name:1:bytes type:2:int32 int:3:int32 float:4:float string:5:bytes ints:6:int32* "
        "floats:7:float* strings:8:bytes* bool:10:bool bools:11:bool* block:12:int32 long:13:int64 "
        "blocks:14:int32* longs:15:int64* doubles:16:double* var:17:bytes vars:18:bytes* "
        "double:19:double scalar:20:Scalar scalars:21:Scalar*"
    ),
    "Scalar": "type:1:int32 bool:2:bool long:3:int64 double:4:double complex:5:Complex",
    "Complex": "real:1:double imag:2:double",
}
# An attribute's `type` is the place of its value's field among those that follow it.
_VALUE_FIELDS = [field.partition(":")[0] for field in _SCHEMA["Attr"].split()[2:]]


class Variable(NamedTuple):
    kind: int
    dtype: str | None
    dims: Dims
    lod_level: int
    persistable: bool


class Variables(NamedTuple):
    """The value of an attribute that is computed at run time."""

    names: tuple[str, ...]


class LegacyOp(NamedTuple):
    """`inputs` and `outputs` hold the variables of each slot that is filled."""

    type: str
    inputs: dict[str, list[str]]
    outputs: dict[str, list[str]]
    attrs: dict[str, Any]

    def reads(self) -> list[str]:
        """A branch or a loop lists what its block reads, which is left to that block's ops."""
        if self.sub_block is not None:
            return self.inputs.get("Cond") or self.inputs.get("Condition", [])
        computed = [value.names for value in self.attrs.values() if type(value) is Variables]
        return [name for names in (*self.inputs.values(), *computed) for name in names]

    def writes(self) -> list[str]:
        slots = self.outputs.values() if self.sub_block is None else ()
        return [name for names in slots for name in names]

    @property
    def sub_block(self) -> int | None:
        is_control = self.type in ("while", "conditional_block", "conditional_block_infer")
        return self.attrs.get("sub_block", -1) if is_control else None


class LegacyBlock(NamedTuple):
    variables: dict[str, Variable]
    ops: list[LegacyOp]


class ProgramDesc(NamedTuple):
    blocks: list[LegacyBlock]
    version: int
    """Of the Paddle that wrote it: 2006002 is 2.6.2."""


def decode(path: Path) -> ProgramDesc:
    with reading(path):
        data = path.read_bytes()
    hint = "copy, download or export it again"
    try:
        proto = message_class().FromString(data)
    except message.DecodeError:
        cause = "this is not a whole ProgramDesc: it is cut short, damaged or of another format"
        raise PtenError(cause, at=str(path), hint=hint) from None
    blocks = [
        LegacyBlock({_text(v.name): _variable(v) for v in block.vars}, list(map(_op, block.ops)))
        for block in proto.blocks
    ]
    if not blocks:
        raise PtenError("this is not a ProgramDesc: it has no block", at=str(path), hint=hint)
    _inline_py_layers(blocks)
    return ProgramDesc(blocks, proto.version.version)


def _inline_py_layers(blocks: list[LegacyBlock]) -> None:
    """A `PyLayer` differs from the ops of its first block only in its gradient."""
    later: dict[int, LegacyBlock] = {}
    for index, block in reversed(list(enumerate(blocks))):
        ops = []
        for op in block.ops:
            match op.type, op.attrs.get("blocks"):
                case "pylayer", [forward, *_] if forward in later:
                    inner = later.pop(forward)
                    block.variables.update(inner.variables)
                    ops += inner.ops
                case _:
                    ops.append(op)
        block.ops[:], later[index] = ops, block


@functools.cache
def message_class() -> Any:
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="program_desc.proto", syntax="proto2")
    for name, fields in _SCHEMA.items():
        described = file.message_type.add(name=name)
        for field_name, number, kind in (field.split(":") for field in fields.split()):
            label = kinds.LABEL_REPEATED if kind.endswith("*") else kinds.LABEL_OPTIONAL
            field = described.field.add(name=field_name, number=int(number), label=label)
            if (kind := kind.removesuffix("*")) in _SCHEMA:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(kinds, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("ProgramDesc"))


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _variable(proto: Any) -> Variable:
    kind = proto.type.kind
    dense = proto.type.array if kind == TENSOR_ARRAY else proto.type.dense
    dtype = DTYPE_CODES.get(dense.tensor.data_type) if dense.HasField("tensor") else None
    dims = tuple([max(dim, UNKNOWN) for dim in dense.tensor.dims])
    return Variable(kind, dtype, dims, dense.lod_level, proto.persistable)


def _op(proto: Any) -> LegacyOp:
    attrs = {_text(attr.name): _value(attr) for attr in proto.attrs}
    return LegacyOp(_text(proto.type), _slots(proto.inputs), _slots(proto.outputs), attrs)


def _slots(protos: Any) -> dict[str, list[str]]:
    slots = {_text(slot.name): list(map(_text, slot.variables)) for slot in protos}
    return {slot: names for slot, names in slots.items() if names and names != ["@EMPTY@"]}


def _value(attr: Any) -> Any:
    if not 0 <= attr.type < len(_VALUE_FIELDS):
        return None
    field = _VALUE_FIELDS[attr.type]
    value = getattr(attr, field)
    if field in ("var", "vars"):
        return Variables(tuple(map(_text, [value] if field == "var" else value)))
    convert: Any = {"string": _text, "scalar": _scalar}.get(field.removesuffix("s"))
    if field.endswith("s"):
        return list(map(convert, value) if convert else value)
    return convert(value) if convert else value


def _scalar(proto: Any) -> complex:
    numbers = {1: proto.bool, 2: proto.long, 3: proto.double}
    number: complex = numbers.get(proto.type, complex(proto.complex.real, proto.complex.imag))
    return number
