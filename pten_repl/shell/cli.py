"""The `pten` command."""

import contextlib
import os
import runpy
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pten_repl.define.declaring import declare
from pten_repl.ir import services
from pten_repl.ir.callers import line_span
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.files import reading
from pten_repl.ir.rules import reason
from pten_repl.ir.source import Span
from pten_repl.shell import ticker
from pten_repl.shell.arguments import Session
from pten_repl.shell.dispatch import dispatch, output_path, take_option
from pten_repl.shell.exporting import export, to_json
from pten_repl.shell.reports import IrText
from pten_repl.shell.words import command_line_words, text_of
from pten_repl.views.rendering import terminal_text
from pten_repl.views.showing import renderable


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments:
        return _open_ipython()
    if list(arguments) == ["--version"]:
        return _print_version()
    services.watch_progress.provide(ticker.in_terminal)
    try:
        _run_verb(command_line_words(arguments))
        sys.stdout.flush()
    except PtenError as error:
        print("\n".join(error.lines(color=sys.stderr.isatty())), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As after `| head`; Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _open_ipython() -> int:
    import IPython

    banner = "--TerminalInteractiveShell.banner2=pten-repl is loaded: try %pten help\n"
    IPython.start_ipython(["--ext=pten_repl", banner])
    return 0


def _print_version() -> int:
    from importlib import metadata  # Slow to import, and needed only here.

    print("pten-repl", metadata.version("pten-repl"))
    return 0


def _run_verb(words: list[Span]) -> None:
    session = Session()
    as_json = any(text_of(word) == "--json" for word in words)
    words = [word for word in words if text_of(word) != "--json"]
    output = output_path(session, words)
    _prepare(session, words)
    if not words:
        raise PtenError("which verb?", hint="pten help lists them")
    verb, *rest = words
    # What a program prints must not spoil the JSON.
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = dispatch(session, verb, rest)
    if output == Path("-"):
        output = None
    if output:
        export(result, output)
    if as_json:
        print(to_json(result))
    elif output is None and result is not None:
        print(_text(result))


def _prepare(session: Session, words: list[Span]) -> None:
    """Apply the options that set up the context, and take them out of `words`."""
    dialects, scripts = take_option("--dialect", words), take_option("--exec", words)
    is_dialect_verb = bool(words) and text_of(words[0]) == "dialect"
    folders = take_option("--include", list(words) if is_dialect_verb else words)
    for file in dialects:
        declare(session.source(file), [session.path(folder) for folder in folders])
    for script in map(session.path, scripts):
        _run_script(script)


def _run_script(script: Path) -> None:
    with reading(script):
        script.open().close()
    try:
        runpy.run_path(str(script))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(script)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        failure = error if isinstance(error, PtenError) else PtenError(reason(error))
        raise failure.located(line_span(str(script), line or 1)) from None


def _text(result: Any) -> str:
    if isinstance(result, IrText):
        return result.removesuffix("\n")
    return terminal_text(renderable(result), color=sys.stdout.isatty())
