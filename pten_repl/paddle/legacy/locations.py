"""Where a legacy op came from: its layer, and the Python that made it."""

import re

from pten_repl.ir.context import IrContext
from pten_repl.ir.locations import CallSiteLoc, FileLineColLoc, Location, NameLoc, UnknownLoc
from pten_repl.paddle.legacy.program_desc import LegacyOp

_FRAME = re.compile(r'\s*File "(.*)", line (\d{1,9})')
_LIBRARY = re.compile(r"(site|dist)-packages[/\\](paddle[/\\]|decorator)|^<")
# Paddle calls a layer's results `conv2d_3.tmp_0`, and those of a Python operator just `tmp_7`.
_LAYER = re.compile(r"(.+?)\.tmp_\d+")
_MOST_FRAMES = 8


class Locator:
    def __init__(self, context: IrContext) -> None:
        self.context = context
        self._frames: dict[str, Location | None] = {}

    def location(self, op: LegacyOp) -> Location:
        stack, layer = self._call_stack(op), self._layer(op)
        if layer:
            return NameLoc.get(self.context, layer, stack)
        return stack or UnknownLoc.get(self.context)

    def _layer(self, op: LegacyOp) -> str | None:
        scope = op.attrs.get("op_namescope")
        layer = next(filter(None, map(_LAYER.match, op.writes())), None)
        if isinstance(scope, str) and scope.strip("/"):
            return f"{scope}{layer[1]}/" if layer else scope
        return layer[1] if layer else None

    def _call_stack(self, op: LegacyOp) -> Location | None:
        """The innermost frames, less those of Paddle itself, which are the same for every op."""
        lines = op.attrs.get("op_callstack")
        frames = list(filter(None, map(self._frame, lines))) if isinstance(lines, list) else []
        stack = None
        for frame in frames[-_MOST_FRAMES:]:
            stack = CallSiteLoc.get(self.context, frame, stack) if stack else frame
        return stack

    def _frame(self, line: str) -> Location | None:
        if line not in self._frames:
            found = _FRAME.match(str(line))
            self._frames[line] = None
            if found and not _LIBRARY.search(found[1]):
                self._frames[line] = FileLineColLoc.get(self.context, found[1], int(found[2]))
        return self._frames[line]
