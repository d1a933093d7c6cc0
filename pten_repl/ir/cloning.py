"""Deep copies of ops."""

from pten_repl.ir.limits import bulk_work
from pten_repl.ir.operation import Block, Operation, Region, Value


def clone(op: Operation, values: dict[Value, Value] | None = None) -> Operation:
    """A detached copy of `op`. `values` maps old values to new ones, and gains the new results."""
    op.check_alive()
    cloner = _Cloner({} if values is None else values)
    with bulk_work():
        copy = cloner.op(op)
        for early in cloner.used_early:
            early.set_operands([cloner.values.get(value, value) for value in early.operands])
    return copy


class _Cloner:
    def __init__(self, values: dict[Value, Value]) -> None:
        self.values = values
        self.blocks: dict[Block, Block] = {}
        self.used_early: list[Operation] = []
        """Copies with an operand that had no copy yet: it is defined later, or outside."""

    def op(self, op: Operation) -> Operation:
        values = self.values
        try:
            operands, complete = tuple([values[operand] for operand in op.operands]), True
        except KeyError:
            operands, complete = op.operands, False
        copy = Operation(
            op.definition,
            operands,
            [result.type for result in op.results],
            op.attributes,
            op.regions and tuple([self.region(region) for region in op.regions]),
            op.successors and tuple([self.blocks.get(block, block) for block in op.successors]),
            op.source,
            op.offset,
        )
        copy.properties, copy._location = op.properties, op._location
        for result in op.results:
            values[result] = new = copy.results[result.index]
            new.name = result.name
        if not complete:
            self.used_early.append(copy)
        return copy

    def region(self, region: Region) -> Region:
        for block in region.blocks:
            self.blocks[block] = copy = Block(name=block.name)
            copy.argument_locations = block.argument_locations and dict(block.argument_locations)
            for argument in block.arguments:
                self.values[argument] = copy.add_argument(argument.type, argument.name)
        for block in region.blocks:
            append = self.blocks[block].append
            for op in block.ops:
                append(self.op(op))
        return Region(self.blocks[block] for block in region.blocks)
