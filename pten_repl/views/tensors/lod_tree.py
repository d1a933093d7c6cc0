"""A LoD as a tree over the rows."""

from collections.abc import Callable, Iterator

from rich.text import Text

from pten_repl.ir.diagnostics import counted, shortened
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.lod import LoD
from pten_repl.views.tensors.numbers import bracketed, spelt
from pten_repl.views.theme import GREY

_LINES = 40
_DEEPEST = 12


def lod_tree(lod: LoD, tensor: DenseTensor | None = None) -> Text:
    """Each sequence with its rows, and with their values if `tensor` has few to a row."""
    narrow = tensor is not None and tensor.initialized and 0 < tensor.numel <= 4 * len(tensor)
    array = tensor.array if tensor is not None and narrow else None

    def values(start: int, stop: int) -> str:
        if tensor is None or array is None or start == stop:
            return ""
        rows = [spelt(row[None], 4) for row in tensor.backend.to_numpy(array[start:stop][:24])]
        return shortened(", ".join(row[0] if len(row) == 1 else bracketed(row) for row in rows), 48)

    lines = list(_branches(lod, 0, range(len(lod[0]) - 1), "", _LINES, values))
    width = max((len(line) for line, _ in lines), default=0)
    for line, shown in lines:
        line.append(" " * (width + 2 - len(line)) + shown if shown else "")
    title = Text(f"{counted(len(lod[0]) - 1, 'sequence')} over {counted(lod[-1][-1], 'row')}")
    return Text("\n").join([title, *(line for line, _ in lines)])


def _branches(
    lod: LoD, depth: int, members: range, indent: str, room: int, values: Callable[[int, int], str]
) -> Iterator[tuple[Text, str]]:
    """The lines for some sequences of one level, which share `room` lines between them."""
    is_leaf = depth == len(lod) - 1
    most = max(min(room if is_leaf else room // 3, 12), 2) if depth < _DEEPEST and room > 1 else 0
    shown: list[int | None] = list(members[: most + 1])
    if len(members) > most:
        shown = [*members[: most - 1], None, members[-1]] if most else [None]
    for position, member in enumerate(shown):
        is_last = position == len(shown) - 1
        line = Text.assemble((indent + ("└─ " if is_last else "├─ "), GREY))
        if member is None:
            yield line.append(f"… {len(members) - most:,} more", GREY), ""
            continue
        start, stop = lod[depth][member : member + 2]
        children = range(start, stop)
        for level in lod[depth + 1 :]:
            start, stop = level[start], level[stop]
        line.append(str(member - members.start), "bold")
        line.append(f"  rows {start}:{stop}" if start < stop else "  empty", GREY)
        yield line, values(start, stop) if is_leaf else ""
        if not is_leaf:
            below = indent + ("   " if is_last else "│  ")
            yield from _branches(lod, depth + 1, children, below, room // len(shown), values)
