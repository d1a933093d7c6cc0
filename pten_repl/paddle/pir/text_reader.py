"""Reading PIR as Paddle prints it, out of a file or a paste from a log.

Each op stands on one line, and other lines are skipped. A fragment is a program too: the values
that it uses but does not define become its inputs.
"""

import functools
import re
from dataclasses import dataclass, field
from typing import Any

from pten_repl.dialects.pd_op.tensor_arrays import TensorArrayType
from pten_repl.ir.attributes import ArrayAttr, StringAttr
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError
from pten_repl.ir.elements import dtype_of
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.operation import Block, Region, Value
from pten_repl.ir.program import Program
from pten_repl.ir.source import Source, Span
from pten_repl.ir.types import NoneType, TensorType, TupleType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.paddle.pir import vocabulary
from pten_repl.paddle.pir.assembling import Assembler
from pten_repl.tensors.dtypes import DTYPES, as_dtype

_compiled = functools.cache(re.compile)

_OP_START = r'\((?:%\w+(?:, ?%\w+)*)?\) ?= ?"'
_VALUE = r"%\w+|<<NULL VALUE>>"
_NUMBER = r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf|nan)(?!\w)"
# Paddle does not escape the quotes inside a string.
_STRING = r'"(.*?)"(?=,[\w"]|[\]}])'


def parse_pir(source: Source, context: IrContext) -> Program:
    reader = _Reader(source, context)
    with bulk_work():
        for line in re.finditer(r"[^\n]+", source.text):
            try:
                reader.line(*line.span())
            except PtenError as error:
                raise error.located(source.span(reader.position)) from None
        return reader.finish()


@dataclass
class _Head:
    """An op as far as its line tells. Its regions follow on other lines."""

    at: Span
    definition: OpDef
    results: list[str]
    operands: list[Value | None] = field(default_factory=list)
    attributes: dict[str, Attribute] = field(default_factory=dict)
    types: list[Type] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    outer_count: int = 0
    """How many values were known outside its regions."""


class _Reader:
    def __init__(self, source: Source, context: IrContext) -> None:
        self.source, self.context = source, context
        self.assembler = Assembler(context)
        self.body = Block()
        self.open: list[_Head] = []
        self.values: dict[str, Value] = {}
        self.inputs: dict[str, Value] = {}
        self.position = self.end = 0

    def take(self, pattern: str) -> re.Match[str] | None:
        found = _compiled(rf"\s*(?:{pattern})").match(self.source.text, self.position, self.end)
        self.position = found.end() if found else self.position
        return found

    def expect(self, pattern: str, what: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        self.take("")
        hint = "paste each op whole, on one line" if self.position == self.end else None
        raise PtenError(f"expected {what}", hint=hint)

    def line(self, start: int, end: int) -> None:
        self.position, self.end = start, end
        if found := _compiled(_OP_START).search(self.source.text, start, end):
            self.position = found.start()
            self._op()
        elif self.take(r'[^"]*?"(?:pd_op|builtin|cf)\.\w+" ?\('):
            self.position = start
            self.expect(_OP_START, 'an op\'s results, as in `(%0) = "pd_op.relu"`')
        elif self.open:
            self.take(r"[IWE]\d{4} [^\]]*\]")  # The prefix of a line of Paddle's log.
            if self.take(r"\^"):
                self._arguments(self.open[-1])
            elif self.take(r"\}"):
                self._close_region(self.open[-1])

    def finish(self) -> Program:
        if self.open:
            hint = "paste the op's regions too, as far as the closing brace"
            raise PtenError("the region of this op does not end", at=self.open[-1].at, hint=hint)
        if self.body.first is None:
            raise PtenError("there is no op of PIR in this text", at=self.source.name)
        return self.assembler.program(self.body)

    def _op(self) -> None:
        results = re.findall(r"%(\w+)", self.expect(r"\([^)]*\) ?=", "results").group())
        named = self.expect(r'"([^"]+)"', "the op's name")
        at = self.source.span(named.start(1) - 1, named.end())
        try:
            head = _Head(at, self.context.op_or_opaque(named[1]), results)
        except PtenError as error:
            raise error.located(at) from None
        self.take(r"\[id:\d+\]")
        listed = self.expect(r"\(([^)]*)\)", "the operands, in parentheses")
        operands = _compiled(_VALUE).findall(listed[1])
        if self.take(r"\{(?=[\w.@]+:|\})"):
            self._attributes(head)
        operand_types: list[Type] = []
        if self.take(":"):
            self.expect(r"\(", "the operands' types")
            operand_types = self._types(r"(?=\))")
            self.expect(r"\)", "`,` or `)`")
        elif not head.definition.regions and not head.definition.opaque:
            self.expect(":", "`:` and the op's types")
        for index, operand in enumerate(operands):
            head.operands.append(self._use(operand, operand_types[index : index + 1], head))
        if head.definition.name == "pd_op.while":
            head.types = [value.type for value in head.operands[1:] if value]
        if self.take("->"):
            head.types = self._types(r"(?=\{|$)")
        if len(head.types) != len(results):
            raise PtenError(f"the op has {len(results)} results and {len(head.types)} types", at=at)
        if self.take(r"\{\s*$"):
            if len(self.open) >= MAX_NESTING:
                raise PtenError(f"regions may nest at most {MAX_NESTING} deep", at=at)
            head.blocks, head.outer_count = [Block()], len(self.values)
            self.open.append(head)
        else:
            self._append(head)

    def _use(self, operand: str, stated: list[Type], user: _Head) -> Value | None:
        name = operand.removeprefix("%")
        if name == operand or (name in self.values or name in self.inputs):
            return self.values.get(name) or self.inputs.get(name)
        type_ = stated[0] if stated else None
        if user.definition.name in ("pd_op.if", "pd_op.while") and not user.operands:
            type_ = self.assembler.tensor_type("bool", ())
        if not isinstance(type_, TensorType):
            hint = "paste the op that defines it too"
            raise PtenError(f"{operand} is not defined", at=user.at, hint=hint)
        stated_attrs = {
            "name": name,
            "shape": type_.shape,
            "dtype": str(dtype_of(type_.element_type)),
        }
        attributes = {key: to_attribute(self.context, item) for key, item in stated_attrs.items()}
        data = self.assembler.op(self.context.find_op("pd_op.data"), [], attributes, [type_])
        self.body.append(data)
        self.inputs[name] = data.result
        return data.result

    def _define(self, name: str, value: Value, at: Span) -> None:
        if name in self.values or name in self.inputs:
            hint = "if the text holds several programs, as a log of passes does, keep one"
            raise PtenError(f"%{name} is defined twice, or after its use", at=at, hint=hint)
        self.values[name] = value
        value.name = value.name or name

    def _arguments(self, head: _Head) -> None:
        names = re.findall(r"%(\w+)", self.source.text[self.position : self.end])
        types = [value.type for value in head.operands[1:] if value]
        if len(names) != len(types):
            raise PtenError(f"the block has {len(names)} arguments for {len(types)} inputs")
        arguments = self.assembler.add_arguments(head.blocks[-1], types)
        for name, argument in zip(names, arguments, strict=True):
            self._define(name, argument, head.at)

    def _close_region(self, head: _Head) -> None:
        while len(self.values) > head.outer_count:
            self.values.popitem()
        if self.take(r"else\s*\{"):
            head.blocks.append(Block())
        else:
            self._append(self.open.pop())

    def _append(self, head: _Head) -> None:
        missing = len(head.definition.regions) - len(head.blocks) if head.blocks else 0
        regions = (*(Region([block]) for block in head.blocks), *(Region() for _ in range(missing)))
        parts = head.definition, head.operands, head.attributes, head.types, regions
        try:
            op = self.assembler.op(*parts, head.at)
        except PtenError as error:
            raise error.located(head.at) from None
        (self.open[-1].blocks[-1] if self.open else self.body).append(op)
        for name, result in zip(head.results, op.results, strict=True):
            self._define(name, result, head.at)

    def _attributes(self, head: _Head) -> None:
        known = vocabulary.paddle_op(head.definition)
        kinds = known.pir_kinds if known else {}
        while not self.take(r"\}"):
            key = self.expect(r"([\w.@]+):", "an attribute's name, or `}`")[1]
            name = self.assembler.attribute_name(head.definition, key)
            if attribute := self._attribute(kinds.get(name, "").removesuffix("[]"), 0):
                head.attributes[name] = attribute
            self.take(",")

    def _attribute(self, kind: str, depth: int) -> Attribute | None:
        """The text leaves kinds out. `kind` is the declared one, or empty."""
        context = self.context
        self.take(r"\([\w.]+\)(?![,}\]])")  # Before 3.0 it did not: `(pd_op.DataType)float32`.
        if self.take(r"\["):
            return ArrayAttr.get(context, self._items(kind, depth + 1))
        if found := self.take(_STRING):
            return StringAttr.get(context, found[1])
        if found := self.take(r"(true|false)\b"):
            return to_attribute(context, found[1] == "true")
        if found := self.take(_NUMBER):
            return self._number(found.group().strip(), kind)
        if found := self.take(r"Place\((\w+)[^)]*\)"):
            number = next((n for n, name in vocabulary.PLACES.items() if name == found[1]), 0)
            foreign = vocabulary.foreign_attribute(context, "1.a_place", [number, 0, ""])
            return StringAttr.get(context, found[1]) if kind else foreign
        word = self.expect(r"([\w.]+)(?:\([^)]*\))?", "an attribute's value")[1]
        if not kind and (word in DTYPES or word == "Undefined"):
            dtype = word if word in DTYPES else vocabulary.NO_DTYPE
            return vocabulary.foreign_attribute(context, "1.a_dtype", dtype)
        return None if word == "Undefined" else StringAttr.get(context, word)

    def _items(self, kind: str, depth: int) -> list[Any]:
        if depth > MAX_NESTING:
            raise PtenError(f"attributes may nest at most {MAX_NESTING} deep")
        items = []
        while not self.take(r"\]"):
            items.append(self._attribute(kind, depth))
            self.take(",")
        return items

    def _number(self, text: str, kind: str) -> Attribute:
        is_whole = text.lstrip("+-").isdigit() and text != "-0" and len(text) < 21
        if is_whole and kind not in ("f32", "f64") and -(2**63) <= int(text) < 2**63:
            return self.assembler.number(int(text), "i64" if kind or len(text) > 9 else "i32")
        return self.assembler.number(float(text), "f32" if kind in ("f32", "") else "f64")

    def _types(self, closing: str, depth: int = 0) -> list[Type]:
        if depth > MAX_NESTING:
            raise PtenError(f"types may nest at most {MAX_NESTING} deep")
        types = [] if self.take(closing) else [self._type(depth)]
        while self.take(","):
            types.append(self._type(depth))
        return types

    def _type(self, depth: int) -> Type:
        if self.take("<<NULL TYPE>>"):
            return NoneType.get(self.context)
        if self.take(r"vec\["):
            members = self._types(r"(?=\])", depth + 1)
            self.expect(r"\]", "`,` or `]`")
            return TupleType.get(self.context, members)
        if found := self.take(r"(?:\w+\.)?(?:[a-z]+_)?tensor(_array)?<((?:-?\d{1,19}x)*)(\w+)>"):
            dims = [max(int(dim), -1) for dim in found[2].split("x")[:-1]]
            tensor = self.assembler.tensor_type(as_dtype(found[3]).name, dims)
            if not found[1]:
                return tensor
            unranked = TensorType.get(self.context, None, tensor.element_type, None)
            return TensorArrayType.get(self.context, unranked)
        found = self.expect(r"(?!\S*tensor)[a-z_]+\.[\w.]+(?:<[^<>]*>)?", "a type")
        return vocabulary.foreign_type(self.context, found.group().strip())
