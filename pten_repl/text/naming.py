"""The names that text gives to values and blocks: the user's own, wherever they can stand."""

import itertools
import re
from collections.abc import Sequence

from pten_repl.ir import traits
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.text.literals import SUFFIX_NAME

_is_valid = re.compile(SUFFIX_NAME, re.ASCII).fullmatch
_INVALID = re.compile(r"[^\w$.-]", re.ASCII)


def name_values(root: Operation) -> dict[Value, str]:
    """Each value that `root` defines or uses, as a use of it is written: `%x`, `%3#1`."""
    namer = _Namer(root)
    namer.name_ops(root, root.next)
    return namer.names


def name_blocks(region: Region) -> dict[Block, str]:
    labels: dict[str, Block] = {}
    for block in region.blocks:
        if block.name and _is_valid(block.name):
            labels.setdefault(block.name, block)
    named = {block: f"^{label}" for label, block in labels.items()}
    fresh = (label for label in map("bb{}".format, itertools.count()) if label not in labels)
    return {block: named.get(block) or f"^{next(fresh)}" for block in region.blocks}


class _Namer:
    """Follows the parser: a name is taken from its definition to the end of its region."""

    def __init__(self, root: Operation) -> None:
        self.names: dict[Value, str] = {}
        self.taken: dict[str, None] = {}
        self.early: set[str] = set()
        """The names of values that are used before they are defined. These are never free again."""
        self.scope = _Scope(root)

    def name_ops(self, op: Operation | None, stop: Operation | None = None) -> None:
        names, taken, early = self.names, self.taken, self.early
        while op is not stop and op is not None:
            for operand in op.operands:
                if operand not in names:
                    self._name_early(operand)
            if op.regions:
                self._name_inside(op)
            if len(results := op.results) != 1 or early:
                self._name_all(results)
            else:
                name = results[0].name
                is_plain = name and name.isascii() and (name.isdigit() or name.isidentifier())
                if is_plain and (text := f"%{name}") not in taken:
                    names[results[0]], taken[text] = text, None
                else:
                    names[results[0]] = self._claim(name)
            op = op.next

    def _name_inside(self, op: Operation) -> None:
        outer = self.scope
        if op.definition.has_trait(traits.IsolatedFromAbove):
            self.scope = _Scope(op)
        for region in op.regions:
            count = len(self.taken)
            for block in region.blocks:
                stem = "arg" if block is region.blocks[0] else ""
                for argument in block.arguments:
                    if argument not in self.names:
                        self.names[argument] = self._claim(argument.name, stem)
                self.name_ops(block.first)
            for _ in range(len(self.taken) - count):
                self.taken.popitem()
        self.scope = outer

    def _name_early(self, value: Value) -> None:
        values = value.op.results if value.op else [value]
        self._name_all(values)
        self.early.update(self.names[each].partition("#")[0] for each in values)

    def _name_all(self, values: Sequence[Value]) -> None:
        """Results named `x#0`, `x#1` and so on form a group, as do those without a name."""
        if not values or values[0] in self.names:
            return
        groups: list[list[Value]] = []
        for value in values:
            first = groups[-1][0].name if groups else ""
            stem = first.removesuffix("0") if first and first.endswith("#0") else None
            if groups and (value.name == f"{stem}{len(groups[-1])}" if first else not value.name):
                groups[-1].append(value)
            else:
                groups.append([value])
        for group in groups:
            wanted = group[0].name
            if len(group) == 1:
                self.names[group[0]] = self._claim(wanted)
            else:
                text = self._claim(wanted and wanted.removesuffix("#0"))
                self.names.update({value: f"{text}#{n}" for n, value in enumerate(group)})

    def _claim(self, wanted: str | None, stem: str = "") -> str:
        text = None
        if wanted:
            text = "%" + wanted if _is_valid(wanted) else None
            if not (text and wanted.isdigit()):
                stem = _INVALID.sub("_", wanted) if text is None else wanted
                stem = f"_{stem}" if stem[0].isdigit() else stem
                if text is None and stem not in self.scope.given():
                    text = "%" + stem
                stem += "_"
        while text is None or text in self.taken or text in self.early:
            text = "%" + self.scope.fresh(stem)
        self.taken[text] = None
        return text


class _Scope:
    """Makes up names inside one isolated op, clear of all that the user gave there."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self._given: set[str] | None = None
        self._counts: dict[str, int] = {}

    def given(self) -> set[str]:
        if self._given is None:
            self._given = set()
            pending = [self.op]
            for owner in pending:
                for block in (block for region in owner.regions for block in region.blocks):
                    ops = block.ops
                    values = block.arguments + [result for op in ops for result in op.results]
                    self._given.update(v.name.partition("#")[0] for v in values if v.name)
                    nested = (op for op in ops if op.regions)
                    pending += [
                        op for op in nested if not op.definition.has_trait(traits.IsolatedFromAbove)
                    ]
        return self._given

    def fresh(self, stem: str) -> str:
        given, number = self.given(), self._counts.get(stem, stem.endswith("_"))
        while (name := f"{stem}{number:d}") in given:
            number += 1
        self._counts[stem] = number + 1
        return name
