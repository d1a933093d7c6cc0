"""Reading operations, blocks and regions."""

import re
from collections.abc import Hashable, Mapping, Sequence

from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import SEGMENT_SIZES, OpDef
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, counted, did_you_mean
from pten_repl.ir.elements import DenseArrayAttr, DenseElementsAttr
from pten_repl.ir.locations import Location
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.rules import TypeRule
from pten_repl.ir.source import Source
from pten_repl.ir.types import FunctionType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text import resources
from pten_repl.text.attribute_parser import TYPE_EXTENT, AttributeParser
from pten_repl.text.formats.op_format import OpFormat, custom_syntax, op_format
from pten_repl.text.hooks import Syntax, call_hook
from pten_repl.text.literals import SUFFIX_NAME
from pten_repl.text.op_state import OpState
from pten_repl.text.replay import Replayer
from pten_repl.text.scanner import SPACE, token
from pten_repl.text.scopes import Argument, BlockScope, Name, ValueScope

_VALUE_NAME = rf"%{SUFFIX_NAME}(?:#\d++)?"
_value_use = token(_VALUE_NAME)
_listed_use = re.compile(f"({_VALUE_NAME}){SPACE}(,{SPACE})?", re.ASCII).match
_value_definition = token(f"%{SUFFIX_NAME}")
_result_group = re.compile(
    rf"(%{SUFFIX_NAME}){SPACE}(?::{SPACE}([1-9]\d{{0,8}}){SPACE})?([,=]?){SPACE}", re.ASCII
).match
_label = token(rf"\^{SUFFIX_NAME}")
_location_alias = token(r"loc\(#[\w$-]++\)")
_signature_extent = token(rf"\([^()]{{0,2000}}+\) ?-> ?(?:\([^()]{{0,2000}}+\)|{TYPE_EXTENT})")
_OLD_SEGMENT_SIZES = {f"{kind}_segment_sizes": kind for kind in SEGMENT_SIZES}
_NO_CPP_SYNTAX = "syntax in C++ is never run; give the op an assemblyFormat, or use pten.syntax"
_PRINT_GENERICALLY = (
    "print the module with `mlir-opt --mlir-print-op-generic`, "
    "or in Python with `module.operation.get_asm(print_generic_op_form=True)`"
)


class OpParser(AttributeParser):
    def __init__(self, source: Source, context: IrContext) -> None:
        super().__init__(source, context)
        self._values = ValueScope(self)
        self._labels = BlockScope(self)
        self._replayer = Replayer(source, self._values)
        self._enclosing: list[OpDef] = []
        self._definitions: dict[str, OpDef] = {}
        self._syntaxes: dict[OpDef, OpFormat | Syntax | None] = {}
        self._signatures: dict[str, tuple[list[Type], list[Type]]] = {}
        self._attribute_sets: dict[Hashable, DictionaryAttr] = {}

    def top_level(self) -> Block:
        """The ops of a whole file, among its aliases and resources."""
        block = Block()
        while not self.at_end:
            if self.peek(("#", "!")):
                self.aliases.parse_definition()
            elif self.peek(resources.OPENER):
                self.read_resources()
            elif self.peek(("{", "}", "^")):
                raise self.expected("an op")
            else:
                self._operations(block, ("#", "!", "{", "}", "^"))
        self._labels.finish()
        self._values.finish()
        for op, name, start in self._replayer.locations:
            location = self.aliases.require(name, start)
            if not isinstance(location, Location):
                raise self.error("this is not a location", start)
            op.location = location
        return block

    def operand(self) -> Name:
        start = self.pos
        return Name(self.require(_value_use, "a value, such as %x"), start)

    def operands(self) -> list[Name]:
        """Any number, with commas between them."""
        names, text = [], self.text
        while match := _listed_use(text, self.pos):
            names.append(Name(match[1], self.pos))
            self.pos = match.end()
            if not match[2]:
                return names
        return [self.operand()] if names else names  # After a comma, this reports the fault.

    def new_name(self) -> Name:
        """The name of a value that is being defined."""
        start = self.pos
        return Name(self.require(_value_definition, "the name of a value, such as %x"), start)

    def successor(self) -> Block:
        return self._labels.use(self._label())

    def _label(self) -> Name:
        start = self.pos
        return Name(self.require(_label, "a block, such as ^bb1"), start)

    def signature(self) -> tuple[list[Type], list[Type]]:
        """The inputs and results of a function type."""
        if self.peek("!"):
            start, aliased = self.pos, self.type()
            if not isinstance(aliased, FunctionType):
                raise self.error(f"expected a function type, but found {aliased}", start)
            return list(aliased.inputs), list(aliased.results)
        return self.remembered(_signature_extent, self._signatures, self.function_signature)

    def optional_entries(self, keyword: str | None = None) -> Mapping[str, Attribute]:
        """A dictionary of attributes, if one comes next; with `keyword`, if that does."""
        is_there = self.accept_keyword(keyword) if keyword else self.peek("{")
        return self.entries() if is_there and not self.peek(resources.OPENER) else {}

    def optional_location(self) -> Location | None:
        return self.location() if self.accept_keyword("loc") else None

    def argument(self) -> Argument:
        name = self.new_name()
        self.expect(":")
        return Argument(name, self.type(), self.optional_location())

    def region(
        self,
        arguments: Sequence[Argument] = (),
        *,
        has_block: bool = False,
        terminator: str | None = None,
    ) -> Region:
        """`{ ... }`. With `has_block` it is never empty; a `terminator` may be left out of it."""
        start = self.pos
        if len(self._enclosing) > MAX_NESTING + 1:  # The module around a program does not count.
            raise self.error(f"regions may nest at most {MAX_NESTING} deep")
        self.expect("{")
        region, outer_labels, outer_count = Region(), self._labels, len(self._values.values)
        self._labels = BlockScope(self)
        if arguments and self.peek("^"):
            raise self.error("the op names this block's arguments, so it cannot have a label")
        if arguments or not self.peek(("^", "}")) or (has_block and self.peek("}")):
            self._block(region.append(Block()), arguments)
        while self.peek("^"):
            block = region.append(self._labels.define(self._label()))
            labelled = self.delimited("()", self.argument) if self.peek("(") else ()
            self.expect(":")
            self._block(block, labelled)
        if not self.accept("}"):
            raise self.error("this '{' is never closed", start)
        self._labels.finish()
        self._labels = outer_labels
        self._values.forget_since(outer_count)
        if terminator and region.blocks:
            self._terminate(region.blocks[-1], terminator, start)
        return region

    def _block(self, block: Block, arguments: Sequence[Argument]) -> None:
        for name, type_, location in arguments:
            value = block.add_argument(type_, name.text[1:])
            self._values.define(name.text, value, name.start)
            if location:
                block.argument_locations = block.argument_locations or {}
                block.argument_locations[value.index] = location
        self._operations(block, ("}", "^"))

    def _terminate(self, block: Block, name: str, start: int) -> None:
        last = block.last
        if last is None or not (last.name == name or last.definition.has_trait("Terminator")):
            definition = self._definition(name, start)
            attributes = self._attribute_set(definition, {})
            regions = tuple(Region([Block()]) for part in definition.regions if not part.variadic)
            block.append(Operation(definition, (), (), attributes, regions, (), self.source, start))

    def _operations(self, block: Block, enders: tuple[str, ...]) -> None:
        replay, text = self._replayer.run, self.text
        while True:
            self.pos = replay(block, self.pos)
            if text.startswith(enders, self.pos) or self.pos >= len(text):
                return
            block.append(self._operation())

    def _operation(self) -> Operation:
        groups = self._result_groups()
        start, is_generic = self.pos, self.peek('"')
        name = self.string() if is_generic else self.keyword("an op")
        full_name = name if is_generic else self.located(start, self._full_name, name)
        definition = self._definition(full_name, start)
        state = OpState(definition)
        self._enclosing.append(definition)
        try:
            if is_generic:
                self._generic(state)
            else:
                self._custom(state)
            op = self._build(state, start)
        except PtenError as error:
            raise error.located(self.span(start)) from error.__cause__
        self._enclosing.pop()
        self._name_results(op, groups)
        names = [name for name, _ in groups] + state.operands
        is_repeatable = not (op.regions or op.successors or state.infers_results)
        if self.peek("loc"):
            at = self.pos + len("loc(")
            if alias := self.take(_location_alias):
                names.append(Name(alias[len("loc(") : -1], at))
                self._replayer.locations.append((op, names[-1].text, at))
            elif location := self.optional_location():
                op.location, is_repeatable = location, False
        # A short name depends on the ops around it.
        if is_repeatable and name == definition.name and len(groups) == len(op.results):
            self._replayer.learn(op, names, self.pos)
        return op

    def _result_groups(self) -> list[tuple[Name, int]]:
        """`%a, %b:2 =`, if it comes next."""
        groups: list[tuple[Name, int]] = []
        while match := _result_group(self.text, self.pos):
            groups.append((Name(match[1], self.pos), int(match[2] or 1)))
            self.pos = match.end()
            if match[3] == "=":
                return groups
            if not match[3]:
                raise self.expected("'=' after the names of the results")
        if groups or self.peek("%"):
            raise self.expected("the name of a value, such as %x")
        return groups

    def _name_results(self, op: Operation, groups: list[tuple[Name, int]]) -> None:
        if len(op.results) == len(groups) == 1 and groups[0][1] == 1:
            name, result = groups[0][0], op.results[0]
            result.name = name.text[1:]
            self._values.define(name.text, result, name.start)
            return
        if groups and (named := sum(count for _, count in groups)) != len(op.results):
            message = f"'{op.name}' op has {counted(len(op.results), 'result')}, not {named:,}"
            raise self.error(message, groups[0][0].start)
        results = iter(op.results)
        for name, count in groups:
            for number, result in zip(range(count), results, strict=False):
                result.name = f"{name.text[1:]}#{number}" if count > 1 else name.text[1:]
                key = f"{name.text}#{number}" if number else name.text
                self._values.define(key, result, name.start)

    def _full_name(self, name: str) -> str:
        """`return` and the like belong to the dialect of an op around them, or to a usual one."""
        if "." in name:
            return name
        around = dict.fromkeys(each.dialect.name for each in reversed(self._enclosing))
        known: list[str] = []
        for dialect_name in (*around, "builtin", "func"):
            if dialect := self.context.find_dialect(dialect_name):
                if name in dialect.ops:
                    return f"{dialect_name}.{name}"
                known += dialect.ops
        self.context.load_builtin_dialects()
        dialects = list(self.context.dialects.values())
        full = [each.ops[name].name for each in dialects if name in each.ops]
        hint = f"did you mean {full[0]!r}?" if full else did_you_mean(name, known)
        raise PtenError(f"there is no op {name!r}", hint=hint or "an op's name is dialect.mnemonic")

    def _definition(self, name: str, start: int) -> OpDef:
        if name not in self._definitions:
            if not name or "\0" in name:
                raise self.error("this cannot be the name of an op", start)
            self._definitions[name] = self.located(start, self.context.op_or_opaque, name)
        return self._definitions[name]

    def _generic(self, state: OpState) -> None:
        self.expect("(")
        operands = self.operands()
        self.expect(")")
        if self.peek("["):
            state.successors = self.delimited("[]", self.successor)
        if self.accept("<"):
            if state.definition.opaque:
                state.properties = self.attribute()
            else:
                state.add_attributes(self.entries())
            self.expect(">")
        if self.peek("("):
            state.regions = self.delimited("()", self.region)
        if self.peek("{"):
            state.add_attributes(self.entries())
        self.expect(":")
        operand_types, state.result_types = self.signature()
        state.add_operands(operands, operand_types)

    def _custom(self, state: OpState) -> None:
        definition = state.definition
        if definition not in self._syntaxes:
            self._syntaxes[definition] = custom_syntax(definition)
        syntax = self._syntaxes[definition]
        if isinstance(syntax, OpFormat):
            syntax.read(self, state)
            if syntax.hooks:
                state.check()
        elif syntax:
            call_hook(syntax, syntax.function, self, state)
            state.check()
        elif definition.opaque:
            raise _unknown_custom_op(definition)
        else:
            declared = op_format(definition)
            obstacle = declared.obstacle() if declared else "it has no custom assembly form"
            raise PtenError(
                f"'{definition.name}' can be written only in generic form, since {obstacle}",
                notes=[] if declared else [_NO_CPP_SYNTAX],
                hint=f'write "{definition.name}"(operands) {{attributes}} : (types) -> (types)',
            )

    def _build(self, state: OpState, start: int) -> Operation:
        definition = state.definition
        attributes = self._attribute_set(definition, state.attributes)
        operands: tuple[Value, ...]
        operands = tuple(map(self._values.use, state.operands, state.operand_types))
        if state.infers_results and (rule := definition.rule(TypeRule)):
            state.result_types = rule.result_types(definition, operands, attributes)
        parts = tuple(state.regions), tuple(state.successors)
        op = Operation(
            definition, operands, state.result_types, attributes, *parts, self.source, start
        )
        op.properties = state.properties
        return op

    def _attribute_set(self, definition: OpDef, entries: dict[str, Attribute]) -> DictionaryAttr:
        key = definition, *entries.items()
        if (found := self._attribute_sets.get(key)) is None:
            for defined in definition.attributes:
                if defined.filled and defined.default and defined.name not in entries:
                    entries[defined.name] = defined.default(self.context)
            for old_name in entries.keys() & _OLD_SEGMENT_SIZES.keys():
                if definition.has_segment_sizes(kind := _OLD_SEGMENT_SIZES[old_name]):
                    entries[SEGMENT_SIZES[kind]] = _as_array(entries.pop(old_name))
            found = self._attribute_sets[key] = DictionaryAttr.get(self.context, entries)
        return found


def _as_array(sizes: Attribute) -> Attribute:
    """Until 2022, segment sizes were a dense vector."""
    if isinstance(sizes, DenseElementsAttr) and (sizes.type.element_count or 0) < 1000:
        return DenseArrayAttr.of(sizes.to_python(), sizes.type.element_type)
    return sizes


def _unknown_custom_op(definition: OpDef) -> PtenError:
    dialect, context = definition.dialect, definition.context
    if dialect.ops:
        near = did_you_mean(definition.mnemonic, dialect.ops)
    else:  # Only for a slip of the fingers: `math` is no misspelt `arith`.
        alike = {name for name in context.dialect_names() if name[:1] == dialect.name[:1]}
        near = did_you_mean(dialect.name, alike - {dialect.name})
    return PtenError(
        f"'{definition.name}' is not declared, so its custom syntax cannot be read",
        notes=[near] if near else [],
        hint=f"declare its dialect (%%pten dialect, or --dialect FILE.td), or {_PRINT_GENERICALLY}",
    )
