"""Reading PIR's JSON, the `model.json` of Paddle 3."""

import itertools
import json
from typing import Any

from pten_repl.dialects.pd_op.tensor_arrays import TensorArrayType
from pten_repl.ir.attributes import ArrayAttr, StringAttr
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, shortened
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.program import Program
from pten_repl.ir.source import Source
from pten_repl.ir.types import NoneType, TensorType, TupleType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.paddle.pir import vocabulary
from pten_repl.paddle.pir.assembling import Assembler
from pten_repl.tensors.dtypes import as_dtype

Json = Any

_NUMBERS = {f"0.a_{kind}": kind for kind in ("bool", "i32", "i64", "f32", "f64")}
_MALFORMED = (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError)
_EXPORT_AGAIN = "the file is damaged: copy or export it again"


def read_pir_json(source: Source, context: IrContext) -> Program:
    with bulk_work():
        reader = _Reader(context)
        try:
            (region,) = _parsed(source)["program"]["regions"]
            (top,) = region["blocks"]
            return reader.assembler.program(reader.block(top, 0))
        except RecursionError:
            raise PtenError(f"it nests deeper than {MAX_NESTING}", at=source.name) from None
        except _MALFORMED as error:
            cause = f"{error} is missing" if type(error) is KeyError else shortened(str(error))
            message = f"{reader.place()} is not as Paddle writes it: {cause}"
            raise PtenError(message, at=source.name, hint=_EXPORT_AGAIN) from None
        except PtenError as error:
            if reader.op_count:
                error.notes.append(f"this is {reader.place()}")
                error.at = source.name
            raise error.located(source.name) from None


def _parsed(source: Source) -> Json:
    try:
        document = json.loads(source.text)
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(source.text.rstrip()) or error.msg.startswith("Unterminated")
        message = "the JSON is cut short" if is_cut else f"this is not JSON: {error.msg}"
        raise PtenError(message, at=source.span(error.pos), hint=_EXPORT_AGAIN) from None
    base = document.get("base_code") if isinstance(document, dict) else None
    if not isinstance(base, dict) or base.get("magic") != "pir":
        hint = "name the .json that paddle.jit.save wrote beside the .pdiparams"
        raise PtenError('this JSON is not a Paddle program: it lacks "magic": "pir"', hint=hint)
    return document


class _Reader:
    def __init__(self, context: IrContext) -> None:
        self.context = context
        self.assembler = Assembler(context)
        self.op_count = 0
        self.op_name = ""
        self._values: dict[int, Value | None] = {0: None}
        self._numbers = itertools.count()
        # By their JSON's repr, which tells 0.0 from -0.0.
        self._types: dict[str, Type] = {}
        self._attributes: dict[tuple[str, bool], Attribute | None] = {}

    def place(self) -> str:
        return f"op {self.op_count - 1:,} ({self.op_name})" if self.op_count else "the program"

    def block(self, node: Json, depth: int) -> Block:
        if depth > MAX_NESTING:
            raise RecursionError
        block, outer_count = Block(), len(self._values)
        arguments = [*node["args"], *node.get("kwargs", ())]
        values = self.assembler.add_arguments(block, [self.type(each["TT"]) for each in arguments])
        for argument, value in zip(arguments, values, strict=True):
            value.name = str(argument["key"]) if "key" in argument else None
            self._define(argument["#"], value)
        for op in node["ops"]:
            block.append(self.op(op, depth))
        while len(self._values) > outer_count:
            self._values.popitem()
        return block

    def _define(self, number: int, value: Value) -> None:
        if number in self._values:
            raise ValueError(f"value {number} is defined twice")
        self._values[number] = value

    def op(self, node: Json, depth: int) -> Operation:
        self.op_count += 1
        self.op_name = "?"
        if node["#"] == "p":
            name, results = "builtin.parameter", [node["O"]]
            operands, attributes = [], self._parameter_attributes(node)
            entries = [*node.get("DA", ()), *node.get("QA", ())]
        else:
            dialect, _, mnemonic = node["#"].partition(".")
            name, results = f"{vocabulary.DIALECTS.get(dialect, dialect)}.{mnemonic}", node["O"]
            operands, attributes = [each["%"] for each in node["I"]], {}
            entries = [*node["A"], *node.get("OA", ())]
        self.op_name = shortened(name, 60)
        definition = self.context.op_or_opaque(name)
        for entry in entries:
            key = self.assembler.attribute_name(definition, entry["N"])
            if attribute := self.attribute(entry["AT"], key in definition.attribute_defs):
                attributes[key] = attribute
        if unknown := [number for number in operands if number not in self._values]:
            raise ValueError(f"it uses value {unknown[0]}, which no op before it defines")
        # Values are named as Paddle's printer numbers them, so that its logs apply here.
        names = [str(next(self._numbers)) for _ in results]
        regions = tuple(
            Region([self.block(block, depth + 1) for block in region["blocks"]])
            for region in node.get("regions", ())
        )
        values = [self._values[number] for number in operands]
        types = [self.type(result["TT"]) for result in results]
        op = self.assembler.op(definition, values, attributes, types, regions)
        for result, value, number in zip(results, op.results, names, strict=True):
            value.name = value.name or number
            if "%" in result:
                self._define(result["%"], value)
        return op

    def _parameter_attributes(self, node: Json) -> dict[str, Attribute]:
        *flags, name = node["A"]
        stated = dict(zip(vocabulary.PARAMETER_FLAGS, flags, strict=True))
        usual = vocabulary.PARAMETER_RESULT_FLAGS
        stated |= zip(usual, node.get("OA", usual.values()), strict=True)
        attributes = {key: self.assembler.flags(bool(flag)) for key, flag in stated.items()}
        return {**attributes, "parameter_name": StringAttr.get(self.context, name)}

    def type(self, node: Json) -> Type:
        if (key := repr(node)) not in self._types:
            self._types[key] = self._new_type(node["#"], node.get("D"))
        return self._types[key]

    def _new_type(self, kind: str, data: Json) -> Type:
        if kind in vocabulary.ELEMENTS:
            return self.assembler.element(vocabulary.ELEMENTS[kind])
        match kind:
            case "NULL":
                return NoneType.get(self.context)
            case "0.t_vec":
                return TupleType.get(self.context, [self.type(member) for member in data])
            case "0.t_dtensor":
                # Any negative dim is unknown: a product of such dims is not always -1.
                dims = [max(dim, -1) for dim in data[1]]
                return TensorType.get(self.context, dims, self.type(data[0]), None)
            case "1.t_dense_tensor_array":
                # Its dims are those of some one element, if of any.
                element = TensorType.get(self.context, None, self.type(data[0]), None)
                return TensorArrayType.get(self.context, element)
        return vocabulary.foreign_type(self.context, kind, *([] if data is None else [data]))

    def attribute(self, node: Json, is_declared: bool) -> Attribute | None:
        """A declared attribute may lose its kind, since the op's definition knows that."""
        if (key := (repr(node), is_declared)) not in self._attributes:
            data = float(node["VD"]) if "VD" in node else node["D"]
            self._attributes[key] = self._new_attribute(node["#"], data, is_declared)
        return self._attributes[key]

    def _new_attribute(self, kind: str, data: Json, is_declared: bool) -> Attribute | None:
        context, number = self.context, self.assembler.number
        if kind in _NUMBERS:
            return number(data, "i64" if is_declared and kind == "0.a_i32" else _NUMBERS[kind])
        match kind, is_declared:
            case ("0.a_str", _) | ("1.a_layout", True):
                return StringAttr.get(context, data)
            case "0.a_array", _:
                return ArrayAttr.get(context, [self.attribute(item, is_declared) for item in data])
            case "1.a_intarray", True:
                return ArrayAttr.get(context, [number(item, "i64") for item in data])
            case "1.a_dtype", True:
                is_unset = data.lower().startswith("undefined")
                return None if is_unset else StringAttr.get(context, as_dtype(data).name)
            case "1.a_place", True:
                return StringAttr.get(context, vocabulary.PLACES.get(data[0], "undefined"))
            case "1.a_scalar", True if len(data) == 2:
                return number(data[1], {bool: "bool", int: "i64"}.get(type(data[1]), "f64"))
        return vocabulary.foreign_attribute(context, kind, data)
