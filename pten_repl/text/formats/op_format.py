"""Reading and writing an op by its `assemblyFormat`."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.builder import wrap_attributes
from pten_repl.ir.definitions import SEGMENT_SIZES, Arity, OpDef, ValueDef
from pten_repl.ir.diagnostics import PtenError, counted
from pten_repl.ir.elements import DenseArrayAttr
from pten_repl.ir.inference import KnownTypes, complete_types
from pten_repl.ir.operation import Operation, Region
from pten_repl.ir.rules import TypeRule
from pten_repl.ir.types import IntegerType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text.formats.elements import Custom, Fields, Literal, Variable
from pten_repl.text.formats.op_reader import ALL, ATTR_DICT, PROP_DICT, OpFormatReader, as_list
from pten_repl.text.formats.output import Output
from pten_repl.text.formats.parameter_codecs import ATTRIBUTE
from pten_repl.text.hooks import Directive, Syntax, Unprintable
from pten_repl.text.op_state import OpState, check_type_count

if TYPE_CHECKING:
    from pten_repl.text.op_parser import OpParser
    from pten_repl.text.op_printer import OpPrinter

_type_of = operator.attrgetter("type")


class OpFormat:
    def __init__(self, definition: OpDef) -> None:
        reader = OpFormatReader(definition)
        self.definition = definition
        self.root = reader.checked()
        self.bound = set(reader.bound)
        self.hooks = [each.name for each in self.root.walk() if isinstance(each, Custom)]
        self.values = {"operand": definition.operands, "result": definition.results}
        self.attribute_keys = [("attribute", each.name) for each in definition.attributes]
        self.has_blocks = bool(definition.regions or definition.successors)
        self.typed = [
            value.name
            for kind, values in self.values.items()
            for value in values
            if reader.is_bound(f"{kind} type", value.name)
        ]
        """The operands and results whose types the text shows."""
        self.shown = [
            (value, key)
            for kind, values in self.values.items()
            for value in values
            if (key := (f"{kind} type", value.name)) in self.bound
        ]
        """Those of them that it shows one by one, with their fields."""
        self.shown_together = [kind for kind in self.values if (f"{kind} type", ALL) in self.bound]
        self.untyped = self._untyped(reader)
        """The operands and results, by kind, whose types the definition does not give."""
        self.sizes = {
            kind: SEGMENT_SIZES[kind]
            for kind in self.values
            if definition.has_segment_sizes(kind)
            and (kind if kind == "operand" else "result type", ALL) not in self.bound
        }
        """The attributes that hold segment sizes, where the text shows those sizes anyway."""
        segments = {value.segments for value in definition.operands if value.segments}
        self.decisive = definition.inherent_names | segments
        """The attributes that are more to it than entries of `attr-dict`."""
        self.plain = self._plain_attributes()

    def _plain_attributes(self) -> set[str]:
        """Those that are always written in full, and on which only their types bear."""
        elements = list(self.root.walk())
        if any(isinstance(each, Literal) and each.text == "-" for each in elements):
            return set()  # It could be taken for a number's sign.
        required = (e for e in elements if isinstance(e, Variable) and not e.may_be_absent)
        names = {each.key[1] for each in required if each.codec == ATTRIBUTE}
        return names - {link.source for link in self.definition.type_links if link.derive}

    def _untyped(self, reader: OpFormatReader) -> dict[str, list[ValueDef]]:
        known = set(self.definition.attribute_defs)
        for kind, values in self.values.items():
            for value in values:
                is_buildable = value.constraint.build and (
                    kind == "operand" or value.arity is Arity.ONE
                )
                if is_buildable or reader.is_bound(f"{kind} type", value.name):
                    known.add(value.name)
        links = self.definition.type_links
        while fresh := {link.target for link in links if link.source in known} - known:
            known |= fresh
        return {kind: [v for v in vs if v.name not in known] for kind, vs in self.values.items()}

    def obstacle(self) -> str | None:
        """Why this format cannot be used as things stand."""
        for name in self.hooks:
            if Directive.find(self.definition.context, name) is None:
                return f"its format needs the hook custom<{name}>"
        if self.untyped["result"] and self.definition.rule(TypeRule) is None:
            return "its format leaves its result types to inference, and none is attached"
        return None

    def read(self, parser: OpParser, state: OpState) -> None:
        definition, fields = self.definition, Fields()
        self.root.read(parser, fields)
        named = {key[1]: fields[key] for key in self.attribute_keys if key in fields}
        state.attributes = wrap_attributes(definition, named) if self.hooks else named
        for key in (PROP_DICT, ATTR_DICT):
            if key in fields:
                state.add_attributes(fields[key])

        groups = self._gather(state, fields, "operand", "operand")
        state.operands = [operand for group in groups for operand in group]
        known: KnownTypes = {value.name: _flat(value, fields.get(key)) for value, key in self.shown}
        for kind in self.shown_together:
            types = fields.get((f"{kind} type", ALL), ())
            if kind == "operand":
                check_type_count(state.operands, types)
            names = [value.name for value in self.values[kind]]
            known.update(zip(names, self._split(state, kind, types), strict=True))
        complete = complete_types(definition, known, state.attributes)
        for value, group in zip(definition.operands, groups, strict=True):
            types = complete.get(value.name, [None])
            if value.name not in known and len(types) == 1:
                types = [*types] * len(group)
            if len(types) != len(group):
                has = f"{counted(len(group), 'value')} for ${value.name}"
                raise PtenError(f"the op has {has}, but {counted(len(types), 'type')}")
            state.operand_types += types
        self._read_results(state, complete)
        if definition.regions:
            state.regions = _parts(fields, "region", definition.regions, Region)
        if definition.successors:
            state.successors = _parts(fields, "successor", definition.successors, None)

    def _gather(self, state: OpState, fields: Fields, kind: str, key: str) -> list[Sequence[Any]]:
        if (key, ALL) in self.bound:
            return self._split(state, kind, fields.get((key, ALL), ()))
        groups = []
        for value in self.values[kind]:
            field = fields.get((key, value.name))
            groups.append(_flat(value, field))
            if value.segments:
                state.attributes[value.segments] = self._sizes(field or ())
        if kind in self.sizes:
            state.attributes[self.sizes[kind]] = self._sizes(groups)
        return groups

    def _split(self, state: OpState, kind: str, items: Sequence[Any]) -> list[Sequence[Any]]:
        sized = self.definition.has_segment_sizes(kind)
        attributes = DictionaryAttr.get(self.definition.context, state.attributes if sized else {})
        return self.definition.split(kind, items, attributes)

    def _sizes(self, groups: Sequence[Sequence[Any]]) -> Attribute:
        return DenseArrayAttr.of([*map(len, groups)], IntegerType.get(self.definition.context, 32))

    def _read_results(self, state: OpState, known: KnownTypes) -> None:
        results = self.definition.results
        if self.untyped["result"]:
            state.infers_results = True
        elif missing := [r for r in results if r.name not in known and r.arity is Arity.ONE]:
            self._check_shown(known)
            raise PtenError(f"the type of ${missing[0].name} does not follow from the others")
        else:
            groups = [known.get(result.name, ()) for result in results]
            state.result_types = [type_ for group in groups for type_ in group]
            if "result" in self.sizes:
                state.attributes[self.sizes["result"]] = self._sizes(groups)

    def _check_shown(self, known: KnownTypes) -> None:
        for value, _ in self.shown:
            for type_ in known[value.name]:
                if not value.constraint.accepts(type_):
                    wanted = f"${value.name} must be {value.constraint.summary}"
                    raise PtenError(f"'{self.definition.name}' op {wanted}, but got '{type_}'")

    def write(self, printer: OpPrinter, op: Operation) -> str:
        """The text after the op's name. Raises `Unprintable` unless it would read back the same."""
        try:
            fields = self._fields(op)
        except PtenError:
            raise Unprintable from None
        out = Output(printer)
        self.root.write(out, fields)
        if out.is_ambiguous:
            raise Unprintable
        if out.is_open_ended:
            printer.check_ending(op, out.would_misread)
        return out.text

    def _fields(self, op: Operation) -> Fields:
        definition, attributes, fields = self.definition, op.attributes, Fields()
        context, rest = definition.context, dict(attributes.entries)
        actual: KnownTypes = {}
        for kind, typed, items in (
            ("operand", "operand type", op.operands),
            ("result", "result type", op.results),
        ):
            fields[kind, ALL] = items
            fields[typed, ALL] = list(map(_type_of, items))
            groups = definition.split(kind, items, attributes)
            for value, group in zip(self.values[kind], groups, strict=True):
                actual[value.name] = types = list(map(_type_of, group))
                fields[kind, value.name] = _field(value, group, attributes)
                fields[typed, value.name] = _field(value, types, attributes)
                if value.segments and (kind, value.name) in self.bound:
                    del rest[value.segments]
        self._check_types(op, actual)
        for name in self.sizes.values():
            del rest[name]
        for defined in definition.attributes:
            name, default = defined.name, defined.default if defined.filled else None
            if ("attribute", name) in self.bound:
                fields["attribute", name] = rest.pop(name, default and default(context))
            elif default and rest.get(name) is default(context):
                del rest[name]
        if PROP_DICT in self.bound:
            inherent = [name for name in rest if name in definition.inherent_names]
            fields[PROP_DICT] = {name: rest.pop(name) for name in inherent} or None
        fields[ATTR_DICT] = rest or None
        if op.regions or op.successors or self.has_blocks:
            _spread(fields, "region", definition.regions, op.regions)
            _spread(fields, "successor", definition.successors, op.successors)
        return fields

    def _check_types(self, op: Operation, actual: KnownTypes) -> None:
        """The types that the text leaves out must be those that a reader would infer."""
        if len(self.typed) == len(actual):
            return
        given = {name: actual[name] for name in self.typed}
        complete = complete_types(self.definition, given, op.attributes.mapping)
        rule = self.definition.rule(TypeRule) if self.untyped["result"] else None
        for value in self.definition.operands:
            types, own = list(complete.get(value.name, actual[value.name])), actual[value.name]
            if own != (types * len(own) if len(types) == 1 else types):
                raise Unprintable
        inferred: Sequence[Type] = (
            rule.result_types(self.definition, op.operands, op.attributes)
            if rule
            else [t for result in self.definition.results for t in complete.get(result.name, ())]
        )
        if list(inferred) != [result.type for result in op.results]:
            raise Unprintable


def _flat(value: ValueDef, field: Any) -> Sequence[Any]:
    if value.segments:
        return [item for inner in field or () for item in inner]
    return as_list(field)


def _field(value: ValueDef, group: Sequence[Any], attributes: DictionaryAttr) -> Any:
    if value.segments:
        sizes = attributes[value.segments].to_python() if value.segments in attributes else None
        if not isinstance(sizes, tuple) or sum(sizes) != len(group):
            raise Unprintable
        bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
        return [group[start:end] for start, end in bounds]
    return group if value.arity is Arity.VARIADIC else group[0] if group else None


def _parts(fields: Fields, kind: str, defined: Sequence[Any], absent: Any) -> list[Any]:
    if (kind, ALL) in fields:
        return list(fields[kind, ALL])
    parts: list[Any] = []
    for part in defined:
        found = as_list(fields.get((kind, part.name)))
        parts += found if found or part.variadic or absent is None else [absent()]
    return parts


def _spread(fields: Fields, kind: str, defined: Sequence[Any], parts: Sequence[Any]) -> None:
    """Only the last region or successor can be variadic."""
    fixed = sum(not part.variadic for part in defined)
    if len(parts) < fixed or (len(parts) > fixed == len(defined)):
        raise Unprintable
    fields[kind, ALL] = parts
    for index, part in enumerate(defined):
        fields[kind, part.name] = parts[index:] if part.variadic else parts[index]


def op_format(definition: OpDef) -> OpFormat | None:
    """The op's format, whether or not it can be used yet."""
    if definition.assembly_format is None:
        return None
    if OpFormat not in definition.cache:
        definition.cache[OpFormat] = OpFormat(definition)
    found: OpFormat = definition.cache[OpFormat]
    return found


def custom_syntax(definition: OpDef) -> OpFormat | Syntax | None:
    """Its format if that can be used, or else the syntax that is attached to it."""
    declared = op_format(definition)
    return declared if declared and declared.obstacle() is None else definition.rule(Syntax)
