"""Operations, blocks and regions, as text."""

import copy
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.signature import check_signature
from pten_repl.ir.uniqued import Attribute
from pten_repl.ir.verifier import checks_alone
from pten_repl.text.attribute_printer import AttributePrinter
from pten_repl.text.formats.op_format import OpFormat, custom_syntax
from pten_repl.text.hooks import Syntax, Unprintable, hook_text
from pten_repl.text.literals import is_bare_name, quoted
from pten_repl.text.naming import name_blocks
from pten_repl.text.stencils import Stencil, escaped, outline

_HOLE = "%\0"
_INDENT = "  "
_SHORT_NAMES_INSIDE = {"builtin.module": "builtin.", "func.func": "func."}
_SHORTENED = tuple(_SHORT_NAMES_INSIDE.values())
_OP_STARTS = ("%0", '"', "^bb", "a.b", "loc(")
_type_of = operator.attrgetter("type")


class OpPrinter(AttributePrinter):
    """Each method returns its text. A region's lines are indented for the op being printed.

    An op without regions is spelt once for each signature, as a template with holes for names.
    """

    def __init__(
        self,
        context: IrContext,
        names: Mapping[Value, str],
        *,
        generic: bool = False,
        locations: bool = False,
        whole_file: bool = False,
        elide: int | None = None,
    ) -> None:
        super().__init__(context, whole_file=whole_file, elide=elide)
        self.names = names
        self.generic = generic
        self.locations = locations
        self.indent = ""
        self._labels: dict[Block, str] = {}
        self._templates: dict[Hashable, str] = {}
        self._stencils: dict[Hashable, Stencil] = {}
        self._holes: list[Value] | None = None
        self._is_repeatable = False
        self._syntaxes: dict[OpDef, OpFormat | Syntax | None] = {}
        self._introduced: set[Block] = set()
        self._sound: dict[Hashable, list[Callable[[Operation], None]]] = {}

    def value(self, value: Value) -> str:
        if self._holes is None:
            return self.names[value]
        self._holes.append(value)
        return _HOLE

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.value, values))

    def types(self, values: Iterable[Value]) -> str:
        return self.joined(map(_type_of, values))

    def successor(self, block: Block) -> str:
        if block not in self._labels and block.parent:
            self._labels |= name_blocks(block.parent)
        return self._labels.get(block, "^detached")

    def argument(self, value: Value, attributes: str = "") -> str:
        """A block's argument, where it is defined."""
        text = f"{self.names[value]}: {self.text(value.type)}{attributes}"
        assert isinstance(value.owner, Block)
        self._introduced.add(value.owner)
        location = self.locations and (value.owner.argument_locations or {}).get(value.index)
        return f"{text} loc({self.location(location)})" if location else text

    def attr_dict(self, op: Operation, omit: Iterable[str] = (), keyword: str = "") -> str:
        """A space and the op's other attributes, or nothing if it has none."""
        entries = [entry for entry in op.attributes.entries if entry[0] not in omit]
        return f" {keyword}{keyword and ' '}{self.dictionary(entries)}" if entries else ""

    def line_break(self) -> str:
        self._is_repeatable = False
        return "\n" + self.indent

    def check_ending(self, op: Operation, would_misread: Callable[[str], bool]) -> None:
        """Refuse a text whose optional end would swallow the start of what follows the op."""
        if not any(map(would_misread, _OP_STARTS)):
            return
        self._is_repeatable = False
        region = op.parent.parent if op.parent else None
        followers: Sequence[str] = ()
        if self.locations:
            followers = ["loc("]
        elif op.next:
            followers = (
                ["%0"] if op.next.results else ['"', op.next.name, op.next.definition.mnemonic]
            )
        elif region and region.blocks[-1] is not op.parent:
            followers = ["^bb"]
        if any(map(would_misread, followers)):
            raise Unprintable

    def region(
        self,
        region: Region,
        *,
        entry_arguments: bool = True,
        has_block: bool = False,
        terminator: str | None = None,
    ) -> str:
        """The options mirror those of `OpParser.region`."""
        if (has_block and not region.blocks) or not (entry_arguments or _is_entered_once(region)):
            raise Unprintable
        entry = region.blocks[0] if region.blocks and not entry_arguments else None
        if entry and self.locations and entry.argument_locations and entry not in self._introduced:
            raise Unprintable  # Its syntax has no place for them.
        outer, lines = self.indent, ["{"]
        self.indent += _INDENT
        try:
            for block in region.blocks:
                stop = _implied(block, terminator) if terminator and not self.locations else None
                if block is not region.blocks[0] or (
                    entry_arguments and _needs_label(block, has_block)
                ):
                    lines.append(outer + self._header(block))
                self.append_ops(lines, block.first, stop)
        finally:
            self.indent = outer
        lines.append(outer + "}")
        return "\n".join(lines)

    def _header(self, block: Block) -> str:
        arguments = ", ".join(map(self.argument, block.arguments))
        return f"{self.successor(block)}{arguments and f'({arguments})'}:"

    def append_ops(self, lines: list[str], op: Operation | None, stop: Operation | None) -> None:
        indent, names, find, locations = (
            self.indent,
            self.names,
            self._templates.get,
            self.locations,
        )
        key: Hashable
        line: str | None
        while op is not stop and op is not None:
            values = op.results + op.operands
            count, attributes = len(op.results), op.attributes
            if op.regions or op.successors:
                key = op.definition, attributes, count, *map(_type_of, values)
                line = indent + self._results(op) + self._spell_op(op, key)
            elif len(values) == 3:  # The commonest, and worth spelling out.
                a, b, c = values
                key = op.definition, attributes, op.properties, count, a.type, b.type, c.type
                template = find(key)
                line = template % (indent, names[a], names[b], names[c]) if template else None
            else:
                key = op.definition, attributes, op.properties, count, *map(_type_of, values)
                template = find(key)
                line = template % (indent, *map(names.__getitem__, values)) if template else None
            line = line or self._learn(op, key)
            lines.append(f"{line} loc({self.location(op.location)})" if locations else line)
            op = op.next

    def _learn(self, op: Operation, key: Hashable) -> str:
        """Spell an op that has no template yet, and give it one if it can have one."""
        kin, free = self._kin(op)
        if stencil := self._stencils.get(kin):
            template = self._templates[key] = stencil.filled([self.text(each) for each in free])
            return template % (self.indent, *map(self.names.__getitem__, op.results + op.operands))
        line = self._probe(op, key)
        if free and key in self._templates:
            texts = [self._texts[each] for each in free]
            if stencil := Stencil.cut(self._templates[key], texts):
                self._stencils[kin] = stencil
        return line

    def _kin(self, op: Operation) -> tuple[Hashable, list[Attribute]]:
        """What it shares with the ops that a stencil serves, and the attributes in the gaps."""
        syntax = self._syntax(op)
        if syntax is None:
            fixed, free = outline(op.attributes, (), ())
        elif isinstance(syntax, OpFormat) and not (syntax.hooks or syntax.untyped["result"]):
            fixed, free = outline(op.attributes, syntax.decisive, syntax.plain)
        else:
            return None, []
        types = map(_type_of, op.results + op.operands)
        return (op.definition, fixed, op.properties, len(op.results), *types), free

    def _probe(self, op: Operation, key: Hashable) -> str:
        """Spell the op with a hole for each operand. In their own order, they make a template."""
        probe = op
        if len(set(op.operands)) < len(op.operands):  # Their order would not show.
            probe = copy.copy(op)
            probe.operands = tuple([Value(v.type, v.owner, v.index) for v in op.operands])
        holes = self._holes = []
        self._is_repeatable = len(op.results) < 2
        try:
            text = self._spell_op(probe, key)
        finally:
            self._holes = None
        if tuple(holes) != probe.operands or text.count(_HOLE) != len(holes):
            return self.indent + self._results(op) + self._spell_op(op, key)
        template = escaped(text).replace("%" + _HOLE, "%s")
        if self._is_repeatable:
            self._templates[key] = ("%s%s = " if op.results else "%s") + template
        text = template % tuple(map(self.names.__getitem__, op.operands))
        return self.indent + self._results(op) + text

    def _results(self, op: Operation) -> str:
        if len(op.results) == 1:
            return self.names[op.results[0]] + " = "
        counts: dict[str, int] = {}
        for result in op.results:
            group = self.names[result].partition("#")[0]
            counts[group] = counts.get(group, 0) + 1
        groups = [f"{group}:{count}" if count > 1 else group for group, count in counts.items()]
        return f"{', '.join(groups)} = " if groups else ""

    def _syntax(self, op: Operation) -> OpFormat | Syntax | None:
        definition = op.definition
        if definition not in self._syntaxes:
            is_custom = not (self.generic or definition.opaque) and is_bare_name(definition.name)
            self._syntaxes[definition] = custom_syntax(definition) if is_custom else None
        return None if op.properties else self._syntaxes[definition]

    def _spell_op(self, op: Operation, key: Hashable) -> str:
        if syntax := self._syntax(op):
            try:
                text = self._custom(op, syntax, key)
                return self._short_name(op) + text
            except Unprintable:
                pass
        return self._generic(op)

    def _custom(self, op: Operation, syntax: OpFormat | Syntax, key: Hashable) -> str:
        if isinstance(syntax, OpFormat):
            return syntax.write(self, op)
        try:  # As in MLIR, hand-written syntax may assume a valid op.
            if (checks := self._sound.get(key)) is None:
                check_signature(op)
                checks = self._sound[key] = checks_alone(op.definition)
            for check in checks:
                check(op)
        except PtenError:
            raise Unprintable from None
        return hook_text(syntax, syntax.print, self, op)

    def _short_name(self, op: Operation) -> str:
        if not op.name.startswith(_SHORTENED):
            return op.name
        self._is_repeatable = False
        parent = op.parent_op
        prefix = _SHORT_NAMES_INSIDE.get(parent.name, "") if parent else "builtin."
        return op.name.removeprefix(prefix)

    def _generic(self, op: Operation) -> str:
        text = f"{quoted(op.name)}({self.values(op.operands)})"
        if op.successors:
            text += f"[{', '.join(map(self.successor, op.successors))}]"
        inherent = op.definition.inherent_names
        own: list[tuple[str, Attribute]] = [e for e in op.attributes.entries if e[0] in inherent]
        if op.properties:
            text += f" <{self.text(op.properties)}>"
        elif own:
            text += f" <{self.dictionary(own)}>"
        if op.regions:
            text += f" ({', '.join(map(self.region, op.regions))})"
        signature = self.function_type(map(_type_of, op.operands), [r.type for r in op.results])
        return f"{text}{self.attr_dict(op, () if op.properties else inherent)} : {signature}"


def _needs_label(entry: Block, is_implied: bool) -> bool:
    assert entry.parent is not None
    blocks = entry.parent.blocks
    if entry.arguments or (entry.first is None and not (is_implied and len(blocks) == 1)):
        return True
    return not _is_entered_once(entry.parent)


def _is_entered_once(region: Region) -> bool:
    """False for invalid IR that branches to its entry block, which then needs a label."""
    return not any(b.last and region.blocks[0] in b.last.successors for b in region.blocks)


def _implied(block: Block, terminator: str) -> Operation | None:
    """The block's terminator, if the parser would add just that one."""
    last = block.last
    assert block.parent is not None
    if last is None or last.name != terminator or len(block.parent.blocks) > 1:
        raise Unprintable
    has_parts = last.operands or last.results or last.successors or last.regions
    follows_one = last.previous and last.previous.definition.has_trait("Terminator")
    return None if has_parts or last.attributes.entries or follows_one else last
