"""Building an op again, without parsing, when its text differs from an earlier one's only in names.

The text is cut at each `%name` and at each alias in `loc(#name)`, into holes and the chunks
between them. Once the parser has read an op, its chunks lead through a trie to a recipe. The same
chunks must parse the same way, so this knows no grammar and serves every op's custom syntax too.
Whatever does not match exactly is left to the parser, which also reports every error.
"""

import bisect
import functools
import itertools
import operator
import re
from typing import Any, NamedTuple

from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.ir.source import Source
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text.literals import SUFFIX_NAME
from pten_repl.text.scopes import Name, ValueScope

_WINDOW = 1 << 15  # Cutting a little at a time keeps the pieces in the processor's cache.
_MAX_LEAD = 1000
_is_name = re.compile(f"%{SUFFIX_NAME}", re.ASCII).fullmatch
_text_and_start = operator.attrgetter("text", "start")
_type_of = operator.attrgetter("type")


class _Recipe(NamedTuple):
    definition: OpDef
    attributes: DictionaryAttr
    properties: Attribute | None
    result_types: tuple[Type, ...]
    operand_types: tuple[Type, ...]
    is_located: bool
    name_offset: int
    """Where the op's name starts in the chunk after its result."""
    rest: str
    """What its last chunk holds of the text that follows the op."""


@functools.cache
def _holes(with_locations: bool) -> re.Pattern[str]:
    """A hole may take in more than a name, which is quicker to find. It then matches nothing."""
    sigil = r"[%#](?:(?<=%)|(?<=\bloc\(#))" if with_locations else "%"
    return re.compile(rf"({sigil}[\w$.#-]++)", re.ASCII)


class Replayer:
    def __init__(self, source: Source, scope: ValueScope) -> None:
        self.source = source
        self.scope = scope
        self.locations: list[tuple[Operation, str, int]] = []
        """Each op whose location is an alias, with the alias's name and where that stands."""
        self._trie: dict[str, Any] = {}
        self._pieces: list[str] = []
        """Chunks at the even places, and holes at the odd ones."""
        self._starts: list[int] = [0]
        self._stop: tuple[str, int] | None = None
        """The text before the next hole, and that hole's place, where `run` last stopped."""

    def _cut(self, start: int) -> None:
        window = self.source.text[start : start + _WINDOW]
        pieces = _holes("loc(#" in window).split(window)
        self._starts = list(itertools.accumulate(map(len, pieces), initial=start))
        self._pieces = list(map(str.rstrip, pieces, itertools.repeat(" \t\r\n")))
        self._pieces[-1] = "//"  # It may be cut short, and a chunk with a comment never matches.

    def run(self, block: Block, pos: int) -> int:
        """Append ops to `block` for as long as they are familiar, and return where that ends."""
        if pos >= self._starts[-1]:
            self._cut(pos)
        pieces, starts, self._stop = self._pieces, self._starts, None
        index = bisect.bisect_right(starts, pos) - 1
        if index >= len(pieces) - 1:
            return pos
        if index % 2:
            if starts[index] != pos:
                return pos
            lead = ""
        elif starts[index + 1] - pos > _MAX_LEAD:
            return pos
        else:
            lead, index = pieces[index][pos - starts[index] :], index + 1

        values, awaited, source = self.scope.values, self.scope.awaited, self.source
        find_value, find_lead, append = values.__getitem__, self._trie.get, block.append
        operands: tuple[Value, ...]
        while True:
            node, end = find_lead(lead), index
            while type(node) is dict:
                node = node.get(pieces[end + 1])
                end += 2
            if node is None:
                break
            definition, attributes, properties, result_types, types, is_located, offset, rest = node
            if result_types:
                name, first = pieces[index], index + 2
                bare = name[1:]
                if name in values or (awaited and name in awaited):
                    break
                if not (bare.isdigit() and name[0] == "%") and not _is_name(name):
                    break
                offset += starts[index + 1]
            else:
                first, offset = index, starts[index - 1] + len(pieces[index - 1]) - len(lead)
            try:
                if len(types) == 2:  # The commonest, and worth spelling out.
                    operands = left, right = values[pieces[first]], values[pieces[first + 2]]
                    if left.type is not types[0] or right.type is not types[1]:
                        break
                else:
                    operands = tuple(map(find_value, pieces[first : first + 2 * len(types) : 2]))
                    if tuple(map(_type_of, operands)) != types:
                        break
            except KeyError:
                break
            op = Operation(definition, operands, result_types, attributes, (), (), source, offset)
            op.properties = properties
            append(op)
            if result_types:
                values[name] = result = op.results[0]
                result.name = bare
            if is_located:
                self.locations.append((op, pieces[end - 2], starts[end - 2]))
            lead, index = rest, end
        self._stop = lead, index
        return starts[index - 1] + len(pieces[index - 1]) - len(lead) if lead else starts[index]

    def learn(self, op: Operation, names: list[Name], end: int) -> None:
        """Remember `op`, which the parser read from where `run` stopped up to `end`.

        `names` are its result's, its operands' and its location's, in that order.
        """
        if self._stop is None or len(op.results) > 1:
            return
        (lead, index), pieces, starts = self._stop, self._pieces, self._starts
        after = index + 2 * len(names)
        if after >= len(pieces) or not starts[after - 1] <= end <= starts[after]:
            return
        chunks = [lead, *pieces[index + 1 : after : 2]]
        holes = list(zip(pieces[index:after:2], starts[index:after:2], strict=True))
        if holes != list(map(_text_and_start, names)) or "//" in "".join(chunks):
            return
        node = self._trie
        for chunk in chunks[:-1]:
            node = node.setdefault(chunk, {})
            if type(node) is not dict:
                return
        rest = pieces[after - 1][end - starts[after - 1] :]
        if len(rest) <= _MAX_LEAD:
            node[chunks[-1]] = _Recipe(
                op.definition,
                op.attributes,
                op.properties,
                tuple(map(_type_of, op.results)),
                tuple(map(_type_of, op.operands)),
                len(names) > len(op.results) + len(op.operands),
                op.offset - starts[index + 1],
                rest,
            )
