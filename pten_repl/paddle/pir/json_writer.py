"""Writing a program as PIR's JSON, in the form that Paddle 3.3 reads."""

import itertools
import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pten_repl.dialects.pd_op.linalg import spelt_out
from pten_repl.dialects.pd_op.tensor_arrays import TensorArrayType
from pten_repl.execute.entry import Entry, find_entry
from pten_repl.execute.schedule import runnable_ops
from pten_repl.ir import traits
from pten_repl.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, StringAttr
from pten_repl.ir.definitions import SEGMENT_SIZES, Arity
from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.elements import DenseArrayAttr, dtype_of
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.types import NoneType, TensorType, TupleType, shapes_agree
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.paddle.addressing import layer_of
from pten_repl.paddle.pir import vocabulary
from pten_repl.paddle.pir.in_place import overwritten_by
from pten_repl.paddle.weights import is_weight

Json = Any

_VERSION = 4
_DIALECT_NUMBERS = {name: number for number, name in vocabulary.DIALECTS.items()}
_ELEMENT_KINDS = {dtype: kind for kind, dtype in vocabulary.ELEMENTS.items()}
_PLACE_NUMBERS = {name: number for number, name in vocabulary.PLACES.items()}
_BUILTIN_OPS = ("parameter", "combine", "split", "slice", "shadow_output")
_RESULT_FLAGS = ("persistable", "stop_gradient", "trainable")
_AS_TEXT = "save it as .mlir, which holds any program"


def pir_json(program: Program) -> tuple[bytes, dict[str, Value]]:
    """The file, and the parameters that it names. A function's arguments become its inputs."""
    entry = find_entry(program)
    ops = [inner for op in runnable_ops(entry.block) for inner in op.walk()]
    if strangers := [op for op in ops if not _is_paddles(op)]:
        names = ", ".join(Counter(op.name for op in strangers))
        message = f"Paddle 3 could not load this program: it has no op {shortened(names, 300)}"
        raise PtenError(message, at=strangers[0].where, hint=_AS_TEXT)
    writer = _Writer()
    with bulk_work():
        top = {"#": "block_0", "args": [], "ops": writer.top_level(entry, ops)}
        document = {
            "base_code": {"magic": "pir", "trainable": True, "version": _VERSION},
            "program": {"regions": [{"#": "region_0", "blocks": [top]}]},
        }
        return json.dumps(document, separators=(",", ":")).encode(), writer.parameters


def _is_paddles(op: Operation) -> bool:
    dialect, _, mnemonic = op.name.partition(".")
    if known := vocabulary.paddle_op(op.definition):
        return known.in_paddle3
    if dialect == "builtin":
        return mnemonic in _BUILTIN_OPS
    return dialect in _DIALECT_NUMBERS and not op.successors


class _Writer:
    def __init__(self) -> None:
        self.parameters: dict[str, Value] = {}
        self._ids: dict[Value, int] = {}
        self._result_ids = itertools.count(1)
        self._argument_ids = itertools.count(-1, -1)
        self._regions, self._blocks = itertools.count(1), itertools.count(1)
        self._learning: set[Value] = set()
        self._types: dict[Type, Json] = {}

    def top_level(self, entry: Entry, ops: Sequence[Operation]) -> list[Json]:
        nested = [op for op in ops if is_weight(op) and op.parent is not entry.block]
        nodes = [node for op in nested for node in self.op(op)]
        nodes += [self._data(name, v) for name, v in entry.inputs.items() if v.op is None]
        fetched = [op for op in ops if op.name == "pd_op.fetch"]
        fetched.sort(key=lambda op: op.attrs["col"])
        is_as_fetched = [op.operands[0] for op in fetched] == entry.outputs
        for op in runnable_ops(entry.block):
            if not op.definition.has_trait(traits.ProgramOutput):
                nodes += self.op(op)
            elif op.results:
                self._ids[op.results[0]] = self._id(op.operands[0], op)
        # Paddle takes its outputs in the order of the ops, whatever their `col`.
        names = [op.attrs["name"] for op in fetched] if is_as_fetched else []
        taken = {"", *entry.inputs, *self.parameters}
        if len(set(names) - taken) < len(entry.outputs):
            names = [f"fetch_name_{col}" for col in range(len(entry.outputs))]
        named = {self._ids[v] for v in (*entry.inputs.values(), *self.parameters.values())}
        for col, (name, value) in enumerate(zip(names, entry.outputs, strict=True)):
            if self._ids[value] in named:  # Paddle's predictor gives a value only one name.
                nodes.append(self._handing_on("1.assign", value, []))
                self._ids[value] = nodes[-1]["O"][0]["%"]
            named.add(self._ids[value])
            nodes.append(self._fetch(value, name, col))
        return nodes

    def _data(self, name: str, value: Value) -> Json:
        result = self._result(value)
        if not isinstance(value.type, TensorType) or value.type.shape is None:
            message = f"input {name!r} is a {value.type}, not a tensor of known rank"
            raise PtenError(message, hint=_AS_TEXT)
        self._learning.add(value)
        attributes = [
            _entry("name", _typed(name, "str")),
            _entry("shape", _typed(value.type.shape, "intarray")),
            _entry("dtype", _typed(str(dtype_of(value.type.element_type)), "dtype")),
            _entry("place", _typed("undefined", "place")),
        ]
        return {"#": "1.data", "A": attributes, "I": [], "O": [result], "OA": []}

    def _fetch(self, value: Value, name: str, col: int) -> Json:
        attributes = [_entry("name", _typed(name, "str")), _entry("col", _typed(col, "i32"))]
        node = self._handing_on("1.fetch", value, attributes)
        node["OA"].append(_entry("persistable", _typed([True], "bool[]")))
        return node

    def _handing_on(
        self, name: str, value: Value, attributes: list[Json], type_: Type | None = None
    ) -> Json:
        result = {"%": next(self._result_ids), "TT": self.type(type_ or value.type)}
        flags = [_entry("stop_gradient", _typed([value not in self._learning], "bool[]"))]
        return {
            "#": name,
            "A": attributes,
            "I": [{"%": self._ids[value]}],
            "O": [result],
            "OA": flags,
        }

    def op(self, op: Operation) -> list[Json]:
        try:
            return self._parameter(op) if is_weight(op) else self._ordinary(op)
        except PtenError as error:
            raise error.located(op.where) from None

    def _parameter(self, op: Operation) -> list[Json]:
        attrs = op.attrs
        first = self.parameters.setdefault(attrs["parameter_name"], op.result)
        if first.type is not op.result.type:
            raise op.error(f"gives {attrs['parameter_name']!r} a second type, after {first.type}")
        if first in self._ids:
            self._ids[op.result] = self._ids[first]
            return []
        attrs["stop_gradient"] = self._stop_gradient(op)
        usual = vocabulary.PARAMETER_FLAGS | vocabulary.PARAMETER_RESULT_FLAGS
        flags = [int(attrs.get(name, [flag]) in ([True], (True,))) for name, flag in usual.items()]
        listed = {"A": [*flags[:3], attrs["parameter_name"]], "OA": flags[3:], "DA": [], "QA": []}
        return [{"#": "p", "O": self._result(op.result), **listed}]

    def _ordinary(self, op: Operation) -> list[Json]:
        dialect, _, mnemonic = op.name.partition(".")
        nodes, operands = [], _with_gaps(op)
        ids = [0 if value is None else self._id(value, op) for value in operands]
        if (target := overwritten_by(op)) and not _is_spare(target, op):
            nodes.append(self._handing_on("1.assign", target, []))
            ids[operands.index(target)] = nodes[0]["O"][0]["%"]
        for place, type_ in _misfit_starts(op):
            nodes.append(self._handing_on("1.assign", op.operands[place], [], type_))
            ids[place] = nodes[-1]["O"][0]["%"]
        attributes = _attributes(op)
        attributes["stop_gradient"] = _typed(self._stop_gradient(op), "bool[]")
        entries = [_entry(name, attribute) for name, attribute in attributes.items()]
        node = {
            "#": f"{_DIALECT_NUMBERS[dialect]}.{mnemonic}",
            "A": [entry for entry in entries if entry["N"] not in _RESULT_FLAGS],
            "I": [{"%": number} for number in ids],
            "O": [self._result(result) for result in op.results],
            "OA": [entry for entry in entries if entry["N"] in _RESULT_FLAGS and op.results],
        }
        if op.regions:
            node["regions"] = [
                {"#": f"region_{next(self._regions)}", "blocks": list(map(self._block, r.blocks))}
                for r in op.regions
            ]
        return [*nodes, node]

    def _block(self, block: Block) -> Json:
        name = f"block_{next(self._blocks)}"
        self._ids |= zip(block.arguments, self._argument_ids, strict=False)
        self._learning.update(block.arguments)
        arguments = [{"#": self._ids[v], "TT": self.type(v.type)} for v in block.arguments]
        return {"#": name, "args": arguments, "ops": [n for op in block.ops for n in self.op(op)]}

    def _stop_gradient(self, op: Operation) -> tuple[bool, ...]:
        stated = op.attributes.mapping.get("stop_gradient")
        stops = tuple(map(bool, stated.to_python())) if isinstance(stated, ArrayAttr) else ()
        if len(stops) != len(op.results):
            types = [result.type for result in op.results]
            stops = vocabulary.usual_stop_gradient(
                op.definition, op.operands, types, self._learning
            )
        self._learning.update(v for v, stop in zip(op.results, stops, strict=True) if not stop)
        return stops

    def _id(self, value: Value, user: Operation) -> int:
        if value not in self._ids:
            raise user.error("uses a value before it is computed", "put its definition first")
        return self._ids[value]

    def _result(self, value: Value) -> Json:
        self._ids[value] = next(self._result_ids)
        return {"%": self._ids[value], "TT": self.type(value.type)}

    def type(self, type_: Type) -> Json:
        if type_ not in self._types:
            self._types[type_] = vocabulary.foreign_json(type_) or self._new_type(type_)
        return self._types[type_]

    def _new_type(self, type_: Type) -> Json:
        match type_:
            case NoneType():
                return {"#": "NULL"}
            case TupleType():
                return {"#": "0.t_vec", "D": [self.type(member) for member in type_.types]}
            case TensorType(encoding=None):
                data: Json = [_element(type_), _stated_dims(type_), "NCHW", [], 0]
                return {"#": "0.t_dtensor", "D": data}
            case TensorArrayType(element=element):
                data = [_element(element), element.shape or (), "NCHW"]
                return {"#": "1.t_dense_tensor_array", "D": data}
        raise PtenError(f"Paddle has no type like {type_}", hint=_AS_TEXT)


def _element(tensor: TensorType) -> Json:
    kind = _ELEMENT_KINDS.get(str(dtype_of(tensor.element_type)))
    if element := {"#": kind} if kind else vocabulary.foreign_json(tensor.element_type):
        return element
    raise PtenError(f"Paddle has no tensors of {tensor.element_type}", hint=_AS_TEXT)


def _is_spare(value: Value, op: Operation) -> bool:
    """Whether Paddle may overwrite `value`, which is memory that only `op` has a use for."""
    maker = value.op
    is_computed = maker and maker.parent is op.parent and maker.operands and not maker.regions
    return bool(is_computed) and len(value.uses) == 1


def _misfit_starts(op: Operation) -> Iterator[tuple[int, Type]]:
    """Paddle wants a loop's operands declared like its results, even those that are never read."""
    carried = zip(op.operands[1:], op.results, strict=False) if op.name == "pd_op.while" else ()
    for place, (first, last) in enumerate(carried, 1):
        if isinstance(first.type, TensorType) and isinstance(last.type, TensorType):
            is_alike = first.type.element_type is last.type.element_type
            if not (is_alike and shapes_agree(_stated_dims(first.type), _stated_dims(last.type))):
                yield place, last.type


def _stated_dims(tensor: TensorType) -> tuple[int, ...]:
    """Paddle has no unknown rank, and infers the true one as it runs."""
    return (-1,) if tensor.shape is None else tensor.shape


def _with_gaps(op: Operation) -> list[Value | None]:
    """Its operands, with None for each that is absent."""
    definition = op.definition
    if definition.opaque:
        sizes = op.attributes.mapping.get(SEGMENT_SIZES["operand"])
        given = iter(op.operands)
        gaps = sizes.to_python() if isinstance(sizes, DenseArrayAttr) else ()
        return [*(next(given, None) if size else None for size in gaps), *given]
    groups = definition.split("operand", op.operands, op.attributes)
    return [
        value
        for defined, group in zip(definition.operands, groups, strict=True)
        for value in (group if group or defined.arity is Arity.VARIADIC else [None])
    ]


def _attributes(op: Operation) -> dict[str, Json]:
    known = vocabulary.paddle_op(op.definition)
    kinds = known.pir_kinds if known else {"index": "i32"} if op.name == "builtin.slice" else {}
    values = _stated_values(op)
    written = {
        known.pir_names.get(name, name) if known else name: _typed(values[name], kind)
        for name, kind in kinds.items()
        if values.get(name) is not None or kind == "dtype"
    }
    for name, attribute in op.attributes.entries:
        if name not in kinds and name != SEGMENT_SIZES["operand"]:
            written[name] = _untyped(attribute)
    if (layer := layer_of(op)) is not None:
        written["struct_name"] = _typed(layer, "str")
    return written


def _stated_values(op: Operation) -> dict[str, Any]:
    """Its attributes, and more fully where Paddle 3 cannot run what Paddle 2 could."""
    values = dict(op.definition.python_attributes(op.attributes))
    if op.name == "pd_op.lod_reset":  # It insists on offsets, though an operand overrides them.
        values["target_lod"] = values["target_lod"] or [0]
    elif op.name == "pd_op.einsum" and isinstance(packed := op.operands[0].type, TupleType):
        shapes = [getattr(member, "shape", None) for member in packed.types]
        if None not in shapes:
            values["equation"] = spelt_out(values["equation"], [len(dims or ()) for dims in shapes])
    return values


def _entry(name: str, attribute: Json) -> Json:
    return {"AT": attribute, "N": name}


def _typed(value: Any, kind: str) -> Json:
    """A Python value as an attribute of one of the kinds of `PaddleOp.pir_kinds`."""
    if kind.endswith("[]"):
        return {"#": "0.a_array", "D": [_typed(item, kind[:-2]) for item in value]}
    match kind:
        case "scalar":
            return _typed(value, {bool: "bool", int: "i64"}.get(type(value), "f64"))
        case "intarray":
            return {"#": "1.a_intarray", "D": value}
        case "dtype":
            return {"#": "1.a_dtype", "D": value or vocabulary.NO_DTYPE}
        case "place":
            return {"#": "1.a_place", "D": [_PLACE_NUMBERS.get(value, 0), 0, ""]}
        case "i32" if not -(2**31) <= value < 2**31:
            raise PtenError(f"Paddle holds this op's {value} in 32 bits, where it does not fit")
        case "f32" | "f64" if not math.isfinite(value):
            # Paddle itself writes "NaN", and then cannot read it.
            return {"#": f"0.a_{kind}", "VD": str(value).upper()}
        case "f32" | "f64":
            if float(value) != value:
                raise PtenError(f"Paddle holds this op's {value} as a float, which would round it")
            value = float(value)
    return {"#": f"0.a_{kind}", "D": value}


def _untyped(attribute: Attribute) -> Json:
    match attribute:
        case ArrayAttr():
            return {"#": "0.a_array", "D": [_untyped(item) for item in attribute.elements]}
        case StringAttr():
            return _typed(attribute.value, "str")
        case IntegerAttr():
            width = attribute.type.width
            return _typed(attribute.to_python(), {1: "bool", 32: "i32"}.get(width, "i64"))
        case FloatAttr():
            return _typed(attribute.value, "f32" if attribute.type.width <= 32 else "f64")
    if foreign := vocabulary.foreign_json(attribute):
        return foreign
    raise PtenError(f"Paddle has no attribute like {shortened(str(attribute))}", hint=_AS_TEXT)
