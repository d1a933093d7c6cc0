"""The verifier: constraints, traits, dominance, isolation and terminators."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from pten_repl.ir import traits
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, counted
from pten_repl.ir.dominance import dominator_tree
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.rules import TypeRule, Verifier
from pten_repl.ir.signature import check_signature, mixed_generations
from pten_repl.ir.symbols import SymbolTables


def verify(op: Operation) -> None:
    """Raise a `PtenError` at the first fault in `op` or inside it."""
    op.check_alive()
    outer = {value for block in _blocks_around(op) for value in _defined_in(block)}
    with bulk_work():
        _Verifier(op).verify_ops([op], outer, 0)


def rule_checks(definition: OpDef) -> list[Callable[[Operation], None]]:
    """The checks that were attached to the op by name."""
    rules = definition.rule(Verifier), definition.rule(TypeRule)
    return [rule.check for rule in rules if rule]


def checks_alone(definition: OpDef) -> list[Callable[[Operation], None]]:
    """Those of an op's regions and successors and of its attached rules; not of the ops inside."""
    return [_check_parts, *rule_checks(definition)]


class _Checks(NamedTuple):
    """What is left to check for each op of a definition, once its signature has passed."""

    has_parts: bool
    structure: list[Callable[[Operation, SymbolTables], None]]
    rules: list[Callable[[Operation], None]]


class _Verifier:
    def __init__(self, root: Operation) -> None:
        self.context = root.context
        self.symbols = SymbolTables()
        self.by_name: dict[str, OpDef] = {}
        self.by_signature: dict[Hashable, _Checks | None] = {}

    def verify_ops(self, ops: list[Operation], visible: set[Value], depth: int) -> None:
        by_signature = self.by_signature
        for op in ops:
            signature: list[object] = [op.definition, op.attributes]
            for operand in op.operands:
                if operand not in visible:
                    raise _why_invisible(op, operand)
                signature.append(operand.type)
            signature.append(None)
            for result in op.results:
                signature.append(result.type)
            key = tuple(signature)
            try:
                checks = by_signature[key]
            except KeyError:
                checks = by_signature[key] = self._first_of_its_kind(op)
            if op.regions or op.successors or (checks and checks.has_parts):
                _check_parts(op)
                for region in op.regions:
                    self._verify_region(op, region, visible, depth + 1)
            if checks:
                for check_structure in checks.structure:
                    check_structure(op, self.symbols)
                for check in checks.rules:
                    check(op)
            visible.update(op.results)

    def _first_of_its_kind(self, op: Operation) -> _Checks | None:
        definition = op.definition
        if definition.context is not self.context:
            raise op.error("belongs to another context", "contexts share nothing")
        twin = self.by_name.setdefault(definition.name, definition)
        if twin is not definition and not (twin.opaque or definition.opaque):
            raise mixed_generations(twin if definition.is_current else definition).located(op.where)
        check_signature(op)
        checks = _Checks(
            bool(definition.regions or definition.successors),
            [trait.check_structure for trait in definition.all_traits if trait.check_structure],
            rule_checks(definition),
        )
        return checks if any(checks) else None

    def _verify_region(
        self, op: Operation, region: Region, visible: set[Value], depth: int
    ) -> None:
        if not region.blocks:
            return
        if depth > MAX_NESTING + 1:  # The module around a program does not count.
            raise op.error(f"nests regions more than {MAX_NESTING} deep")
        definition = op.definition
        if definition.has_trait(traits.IsolatedFromAbove):
            visible = set()
        _check_branches(op, region)
        single = len(region.blocks) == 1
        if single and (definition.opaque or definition.has_trait(traits.GraphRegions)):
            self._verify_unordered(region.blocks, region, visible, depth)
        else:
            tree = {region.blocks[0]: []} if single else dominator_tree(region)
            self._verify_dominated(tree, region.blocks[0], visible, depth)
            # As in MLIR, dominance means nothing in a block that control cannot reach.
            if unreachable := [block for block in region.blocks if block not in tree]:
                self._verify_unordered(unreachable, region, visible, depth)
        if not (single and (definition.opaque or definition.has_trait(traits.NoTerminator))):
            for block in region.blocks:
                _check_terminated(op, block)

    def _verify_dominated(
        self, tree: dict[Block, list[Block]], entry: Block, visible: set[Value], depth: int
    ) -> None:
        """Walk down the dominator tree, so that `visible` holds just what dominates."""
        pending: list[Block | list[Value]] = [entry]
        while pending:
            step = pending.pop()
            if isinstance(step, list):
                visible.difference_update(step)
                continue
            visible.update(step.arguments)
            self.verify_ops(step.ops, visible, depth)
            pending += [_defined_in(step), *tree[step]]

    def _verify_unordered(
        self, blocks: list[Block], region: Region, visible: set[Value], depth: int
    ) -> None:
        defined = [value for block in region.blocks for value in _defined_in(block)]
        visible.update(defined)
        for block in blocks:
            self.verify_ops(block.ops, visible, depth)
        visible.difference_update(defined)


def _defined_in(block: Block) -> list[Value]:
    return block.arguments + [result for op in block.ops for result in op.results]


def _blocks_around(op: Operation | None) -> Iterator[Block]:
    while op and op.parent:
        yield op.parent
        op = op.parent_op


def _check_parts(op: Operation) -> None:
    definition = op.definition
    if op.successors and op.next is not None:
        raise op.error("has successors, so it must be the last op of its block")
    if definition.opaque:
        return
    for noun, defined, count in (
        ("region", definition.regions, len(op.regions)),
        ("successor", definition.successors, len(op.successors)),
    ):
        fixed = sum(not part.variadic for part in defined)
        if count < fixed or (count > fixed and fixed == len(defined)):
            at_least = "at least " if fixed < len(defined) else ""
            raise op.error(f"expects {at_least}{counted(fixed, noun)}, but has {count}")
    for index, region in enumerate(op.regions):
        name, constraint, _ = definition.regions[min(index, len(definition.regions) - 1)]
        if constraint and not constraint.accepts(region):
            raise op.error(f"region #{index} ('{name}') must be {constraint.summary}")


def _check_branches(op: Operation, region: Region) -> None:
    for block in region.blocks:
        if (last := block.last) is None:
            continue
        for successor in last.successors:
            if successor.parent is not region:
                raise last.error("branches to a block of another region")
            if successor is region.blocks[0]:
                raise last.error(f"branches to the entry block of a region of '{op.name}'")


def _check_terminated(op: Operation, block: Block) -> None:
    last = block.last
    if last is None or not (last.definition.opaque or last.definition.has_trait(traits.Terminator)):
        ending = "is empty" if last is None else f"ends with '{last.name}'"
        raise PtenError(
            f"a block of '{op.name}' needs a terminator, but it {ending}",
            at=(last or op).where,
            hint="end it with a terminator, such as `return` in a function",
        )


def _why_invisible(op: Operation, value: Value) -> PtenError:
    operand = f"operand #{op.operands.index(value)}" + (f" (%{value.name})" if value.name else "")
    if value.op and value.op.erased:
        return op.error(f"{operand} is the result of an op that was erased")
    if value.type.context is not op.context:
        return op.error(f"{operand} belongs to another context", "contexts share nothing")
    home = value.block.parent if value.block else None
    isolating = None
    for block in _blocks_around(op):
        if block.parent is home:
            if isolating is None:
                hint = "define a value before its uses, on every path that leads to them"
                error = op.error(f"{operand} does not dominate this use", hint)
            else:
                message = (
                    f"{operand} is defined outside '{isolating}', which is isolated from above"
                )
                error = op.error(message, "pass the value in as an argument")
            if value.op and value.op.where:
                error.notes.append(f"it is defined at {value.op.where}")
            return error
        if block.parent_op and block.parent_op.definition.has_trait(traits.IsolatedFromAbove):
            isolating = isolating or block.parent_op.name
    return op.error(f"{operand} is defined in another region or program")
