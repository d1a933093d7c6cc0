"""The results that only verbs have: help, the backends, and text as text."""

from dataclasses import dataclass

from rich.console import RenderableType

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.services import Displayable, DisplayableBuiltin
from pten_repl.shell.commands import Command
from pten_repl.tensors.backends import BACKEND_NAMES, get_backend
from pten_repl.views import theme
from pten_repl.views.describing import describe
from pten_repl.views.highlighting import Listing
from pten_repl.views.parts import Gap, faint, fields, heading, prose, stack, table, text

SHELL_OPTIONS = {
    "-o FILE": "write the result to a file; its ending chooses the format",
    "--json": "print the result as JSON",
    "--dialect FILE.td": "declare a dialect first; may be repeated",
    "-I DIR": "look for TableGen includes here too; may be repeated",
    "--exec FILE.py": "run a Python file first, to declare dialects or attach kernels",
    "--version": "print the version",
    "-": "in place of a file: standard input",
}


class IrText(DisplayableBuiltin, str):
    """MLIR text: coloured and shortened where it is displayed, and whole as a string."""

    __slots__ = ()


@dataclass(frozen=True)
class Undone(Displayable):
    ops: tuple[str, ...]
    remaining: int


@dataclass(frozen=True)
class Backends(Displayable):
    """`problems` has an entry for each backend: why it cannot be used, or None."""

    current: str
    problems: dict[str, str | None]


@dataclass(frozen=True)
class Help(Displayable):
    verbs: tuple[Command, ...]
    in_shell: bool


def backends(current: str) -> Backends:
    problems: dict[str, str | None] = dict.fromkeys(BACKEND_NAMES)
    for name in BACKEND_NAMES:
        try:
            get_backend(name)
        except PtenError as error:
            problems[name] = error.message
    return Backends(current, problems)


@describe.register
def _(source: IrText) -> RenderableType:
    return Listing.of(source, 400)


@describe.register
def _(undone: Undone) -> RenderableType:
    left = f"{undone.remaining:,} left in the sitting"
    return stack(heading("undone", left), Listing.of("\n".join(undone.ops), 20))


@describe.register
def _(report: Backends) -> RenderableType:
    def state(name: str) -> RenderableType:
        if name == report.current:
            return text("in use", theme.GREEN)
        return faint(report.problems[name] or "available")

    return fields((name, state(name)) for name in report.problems)


@describe.register
def _(page: Help) -> RenderableType:
    def example(verb: Command) -> str:
        return (verb.shell_example if page.in_shell else verb.example) or ""

    prefix = "pten" if page.in_shell else "%pten"
    common = stack(Gap(), fields(SHELL_OPTIONS.items())) if page.in_shell else None
    if len(page.verbs) == 1:
        (verb,) = page.verbs
        details = [prose(" ".join(part.split())) for part in verb.details.split("\n\n") if part]
        return stack(
            heading(f"{prefix} {verb.usage}"),
            prose(verb.summary),
            *details,
            Gap(),
            Listing(example(verb)),
            common,
        )
    rows = [
        (
            text(verb.name, theme.OP),
            verb.summary.replace("`", ""),
            faint(example(verb).partition("\n")[0]),
        )
        for verb in page.verbs
    ]
    alone = "; pten alone opens IPython" if page.in_shell else ""
    return stack(
        table(("verb", "what it does", "example"), rows),
        common,
        Gap(),
        faint(f"{prefix} help VERB says more{alone}"),
    )
