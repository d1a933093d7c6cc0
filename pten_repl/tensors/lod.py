"""Levels of detail: how a tensor's rows group into sequences, and those into longer ones.

Each level lists offsets into the level below it; the last one's are offsets into the rows.
"""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, counted, shortened

LoD: TypeAlias = tuple[tuple[int, ...], ...]
LoDLike: TypeAlias = Iterable[Iterable[int]]


def as_lod(levels: LoDLike | None) -> LoD:
    try:
        lod = () if levels is None else tuple(tuple(map(operator.index, row)) for row in levels)
    except TypeError:
        raise PtenError(
            f"a LoD is a list of levels, each a list of integers, not {shortened(repr(levels))}",
            hint="[[0, 2, 5]] is one level with two sequences, of 2 and 3 rows",
        ) from None
    if len(lod) > MAX_NESTING:
        raise PtenError(f"a LoD of {len(lod):,} levels is deeper than the limit, {MAX_NESTING}")
    return lod


def lod_fault(lod: LoD, dims: Sequence[int]) -> str | None:
    """Why `lod` does not describe the rows of a tensor of shape `dims`, if it does not."""
    if lod and not dims:
        return "a 0-d tensor has no rows for a LoD to group"
    for depth, level in enumerate(lod):
        if not level or level[0] != 0:
            start = f"starts at {level[0]}" if level else "is empty"
            return f"LoD level {depth} {start}, but its offsets must start at 0"
        for position, (start_at, end) in enumerate(pairwise(level), 1):
            if end < start_at:
                return f"LoD level {depth} falls from {start_at} to {end} at position {position}"
    for depth, (level, below) in enumerate(pairwise(lod)):
        if level[-1] != len(below) - 1:
            held = counted(len(below) - 1, "sequence")
            return f"LoD level {depth} ends at {level[-1]}, but level {depth + 1} has {held}"
    if lod and lod[-1][-1] != dims[0] >= 0:
        return f"the LoD ends at {lod[-1][-1]}, but the tensor has {counted(dims[0], 'row')}"
    return None


def checked_lod(levels: LoDLike | None, dims: Sequence[int]) -> LoD:
    lod = as_lod(levels)
    if (fault := lod_fault(lod, dims)) is None:
        return lod
    meant = lod_from_lengths(lod)
    if lod_fault(meant, dims) is None:
        offsets = shortened(str([list(level) for level in meant]))
        raise PtenError(fault, hint=f"these look like lengths; as offsets they are {offsets}")
    raise PtenError(fault, hint="a LoD holds offsets: [[0, 2, 5]] splits 5 rows into 2 and 3")


def lod_from_lengths(lengths: LoDLike) -> LoD:
    return tuple(tuple(accumulate(level, initial=0)) for level in as_lod(lengths))


def lod_lengths(lod: LoD) -> list[list[int]]:
    return [[end - start for start, end in pairwise(level)] for level in lod]


def nest(rows: list[Any], lod: LoD) -> list[Any]:
    """`rows`, grouped into one list for each sequence of each level."""
    for level in reversed(lod):
        rows = [rows[start:end] for start, end in pairwise(level)]
    return rows


def unnest(nested: Iterable[Any], levels: int) -> tuple[list[Any], LoD]:
    """The innermost sequences, which lie `levels` lists deep, and their LoD."""
    if not (isinstance(levels, int) and 0 < levels <= MAX_NESTING):
        raise PtenError(f"a LoD has from 1 to {MAX_NESTING} levels, not {levels!r}")
    sequences: list[Any] = [nested]
    lengths = []
    for depth in range(levels):
        try:
            sequences = [item for sequence in sequences for item in sequence]
            lengths.append(list(map(len, sequences)))
        except TypeError:
            raise PtenError(
                f"the lists do not all nest deep enough for {counted(levels, 'LoD level')}",
                hint=f"level {depth} holds a number where a sequence belongs",
            ) from None
    return sequences, lod_from_lengths(lengths)


def slice_sequences(lod: LoD, start: int, stop: int) -> tuple[LoD, slice]:
    """The LoD and the rows of the outermost sequences from `start` to `stop`."""
    levels = []
    for level in lod:
        offsets = level[start : stop + 1]
        start, stop = offsets[0], offsets[-1]
        levels.append(tuple(offset - start for offset in offsets))
    return tuple(levels), slice(start, stop)


def slice_rows(lod: LoD, rows: range) -> LoD:
    """The LoD of the chosen rows, each of which stays in its sequence.

    Sequences outside the span of `rows` are dropped. An empty one goes with the row after it,
    so that `t[:k]` and `t[k:]` never both have it.
    """
    if rows.step < 0:
        last = lod[-1][-1] - 1
        mirrored = tuple(tuple(level[-1] - offset for offset in level[::-1]) for level in lod)
        return slice_rows(mirrored, range(last - rows.start, last - rows.stop, -rows.step))
    if not rows and lod[-1][-1]:
        return ((0,),) * len(lod)
    levels = []
    for level in reversed(lod):
        first = bisect_left(level, rows.start)
        if level[first] > rows.start:  # The slice starts inside a sequence.
            first = bisect_right(level, rows.start) - 1
        last = len(level) - 1 if rows.stop >= level[-1] else bisect_left(level, rows.stop)
        levels.append(tuple(bisect_left(rows, offset) for offset in level[first : last + 1]))
        rows = range(first, last)
    return tuple(reversed(levels))


def take_lod_levels(named: dict[str, Any]) -> dict[str, list[Any]]:
    """Remove `x.lod0`, `x.lod1`..., an archive's offsets for `x`, and list them under `x`."""
    levels: dict[str, list[Any]] = {}
    for name in list(named):
        while name in named and (key := f"{name}.lod{len(levels.get(name, ()))}") in named:
            levels.setdefault(name, []).append(named.pop(key))
    return levels
