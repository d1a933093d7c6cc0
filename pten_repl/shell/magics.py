"""The IPython extension: `%pten`, `%%pten` and their completion."""

import contextlib
import re
import weakref
from typing import Any

from IPython.core import completer
from IPython.core.error import TryNext
from IPython.core.magic import (
    Magics,
    line_cell_magic,
    magics_class,
    needs_local_scope,
    no_var_expand,
)

from pten_repl.execute.sitting import Sitting
from pten_repl.ir import services
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Source, Span
from pten_repl.shell import ticker
from pten_repl.shell.arguments import NotebookSession
from pten_repl.shell.commands import COMMANDS, Line
from pten_repl.shell.completion import complete
from pten_repl.shell.dispatch import dispatch, output_path
from pten_repl.shell.exporting import export
from pten_repl.shell.words import split_words, text_of

_COMPLETED_LINES = r".*%{1,2}pten\b"

# A sitting outlives `%reload_ext`, since the user's variables still point into it.
_sittings: weakref.WeakKeyDictionary[Any, dict[IrContext, Sitting]] = weakref.WeakKeyDictionary()


@magics_class
class PtenMagics(Magics):
    shell: Any

    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self.cell = Source("", "<cell>")

    @property
    def sitting(self) -> Sitting:
        by_context, context = _sittings.setdefault(self.shell, {}), current_context()
        if context not in by_context:
            by_context[context] = Sitting(context)
        return by_context[context]

    @no_var_expand
    @needs_local_scope
    @line_cell_magic
    def pten(self, line: str, cell: str | None = None, local_ns: Any = None) -> Any:
        """Declare dialects, and build, inspect, draw and run programs. See `%pten help`."""
        session = NotebookSession(self.sitting, self.shell.user_ns, local_ns or {})
        is_quiet = line.rstrip().endswith(";")
        span = self._locate(line.strip().removesuffix(";"), is_cell=cell is not None)
        first = re.match(r"\S*", text_of(span))
        verb = span._replace(end=span.start + (first.end() if first else 0))
        rest = span._replace(start=verb.end)
        known = COMMANDS.get(text_of(verb))
        if not text_of(verb) and cell:
            hint = "write %%pten ir above MLIR, or %%pten dialect above TableGen"
            raise PtenError("this cell needs a verb", at=verb, hint=hint)
        if not text_of(verb):
            return COMMANDS["help"].function(session)
        if known and known.takes(Line) and cell is None and text_of(rest).strip() != "--help":
            result = dispatch(session, verb, rest)
        else:
            words = split_words(rest)
            output = output_path(session, words)
            body = None if cell is None else Source(cell, span.source.name, span.line + 1)
            result = dispatch(session, verb, words, body)
            if output:
                export(result, output)
        return None if is_quiet else result

    def _locate(self, line: str, *, is_cell: bool) -> Span:
        """Where `line` stands in the running cell, so that errors can point at it."""
        if found := re.search(rf"%pten[ \t]*({re.escape(line)})\s*;?\s*$", self.cell.text, re.M):
            return self.cell.span(*found.span(1))
        prefix = "%%pten " if is_cell else "%pten "
        return Source(prefix + line, self.cell.name).span(len(prefix), len(prefix + line))

    def note_cell(self, info: Any) -> None:
        self.cell = Source(info.raw_cell or "", f"In[{self.shell.displayhook.prompt_count}]")

    def cell_name(self, filename: str) -> str:
        # IPython 7 has the cell's number only in the name; later ones keep a table.
        named = re.match(r"<ipython-input-(\d+)-", filename)
        count = getattr(self.shell.compile, "_filename_map", {}).get(filename, named and named[1])
        return filename if count is None else f"In[{count}]"

    def complete_line(self, shell: Any, event: Any) -> list[str]:
        """For IPython 7, whose matchers see too little."""
        line = event.text_until_cursor
        fragment, words = complete(line, line, current_context(), shell.user_ns) or ("", [])
        if not words:
            raise TryNext
        return [event.symbol + word[len(fragment) :] for word in words]

    def match(self, request: Any) -> Any:
        variables = self.shell.user_ns
        found = complete(request.full_text, request.text_until_cursor, current_context(), variables)
        fragment, words = found or ("", [])
        completions = [completer.SimpleCompletion(word) for word in words]
        return {"completions": completions, "suppress": bool(words), "matched_fragment": fragment}


def load_ipython_extension(shell: Any) -> None:
    unload_ipython_extension(shell)
    magics = PtenMagics(shell)
    shell.register_magics(magics)
    shell.events.register("pre_run_cell", magics.note_cell)
    if hasattr(completer, "context_matcher"):
        mark = completer.context_matcher(identifier="pten", priority=100)
        shell.Completer.custom_matchers.append(mark(lambda request: magics.match(request)))
    else:
        shell.set_hook("complete_command", magics.complete_line, re_key=_COMPLETED_LINES)
    in_notebook = getattr(shell, "kernel", None) is not None
    services.cell_name.provide(magics.cell_name)
    services.watch_progress.provide(ticker.in_notebook if in_notebook else ticker.in_terminal)


def unload_ipython_extension(shell: Any) -> None:
    magics = shell.magics_manager.registry.pop(PtenMagics.__name__, None)
    if magics is None:
        return
    for table in shell.magics_manager.magics.values():
        table.pop("pten", None)
    with contextlib.suppress(ValueError):
        shell.configurables.remove(magics)
    shell.events.unregister("pre_run_cell", magics.note_cell)
    matchers = shell.Completer.custom_matchers
    matchers[:] = [m for m in matchers if getattr(m, "matcher_identifier", None) != "pten"]
    shell.strdispatchers["complete_command"].regexs.pop(_COMPLETED_LINES, None)
    services.cell_name.provide(str)
    services.watch_progress.provide(contextlib.nullcontext)
