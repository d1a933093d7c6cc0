"""The dominator tree of a region's blocks."""

from pten_repl.ir.operation import Block, Region


def successors(block: Block) -> tuple[Block, ...]:
    return block.last.successors if block.last else ()


def dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """The blocks that each reachable block immediately dominates (Cooper, Harvey and Kennedy)."""
    order = _postorder(region.blocks[0])
    rank = {block: index for index, block in enumerate(order)}
    predecessors: dict[Block, list[Block]] = {block: [] for block in order}
    for block in order:
        for successor in successors(block):
            predecessors[successor].append(block)

    entry = order[-1]
    parent = {entry: entry}
    changed = True
    while changed:
        changed = False
        for block in reversed(order[:-1]):
            common, *others = (each for each in predecessors[block] if each in parent)
            for other in others:
                while common is not other:
                    if rank[common] < rank[other]:
                        common = parent[common]
                    else:
                        other = parent[other]
            if parent.get(block) is not common:
                parent[block], changed = common, True

    children: dict[Block, list[Block]] = {block: [] for block in order}
    for block in order[:-1]:
        children[parent[block]].append(block)
    return children


def _postorder(entry: Block) -> list[Block]:
    order, seen = [], {entry}
    stack = [(entry, iter(successors(entry)))]
    while stack:
        block, rest = stack[-1]
        if (unseen := next((each for each in rest if each not in seen), None)) is None:
            order.append(block)
            stack.pop()
        else:
            seen.add(unseen)
            stack.append((unseen, iter(successors(unseen))))
    return order
