"""What may come next on a `%pten` line, or in the body of a `%%pten` cell."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pten_repl.execute.entry import find_entry
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.program import Program
from pten_repl.shell.commands import available
from pten_repl.tensors.backends import BACKEND_NAMES

_MAGIC = re.compile(r"\s*(?:[\w, ]+=\s*)?%{1,2}pten\s+(.*)")
_FRAGMENT = re.compile(r"[^\s=,()\[\]{}<>\"':]*$")
_ODS_WORDS = re.compile(r"^(?:def|class) +(\w+)|^ +(?:\S+) (\w+)(?: =.*)?;$", re.MULTILINE)
_BUNDLED = Path(__file__).parent.parent / "ods" / "include"


def complete(
    cell: str, line: str, context: IrContext, variables: Mapping[str, Any]
) -> tuple[str, list[str]] | None:
    """The fragment that ends `line`, and the words that start with it. None outside our magics."""
    fragment = (_FRAGMENT.search(line) or [""])[0]
    before = line[: len(line) - len(fragment)]
    if magic := _MAGIC.fullmatch(before):
        words = _on_the_line(magic[1], fragment, context, variables)
    elif re.match(r"\s*%%pten\s+ir\b", cell):
        values = re.findall(r"%[\w.$]+", cell.partition("\n")[2])
        words = [*_definitions(fragment, context), *(v for v in values if v != fragment)]
    elif re.match(r"\s*%%pten\s+dialect\b", cell):
        words = _ods_words(before)
    else:
        return None
    return fragment, sorted({word for word in words if word.startswith(fragment)})


def _on_the_line(
    typed: str, fragment: str, context: IrContext, variables: Mapping[str, Any]
) -> Iterable[str]:
    verbs = available(in_shell=False)
    verb, *rest = typed.split() or [""]
    last = rest[-1] if rest else verb
    if verb in ("", "help"):
        return verbs
    if verb not in verbs:
        return ()
    if fragment.startswith("-"):
        return [*verbs[verb].options, "-o"]
    if last in ("backend", "--backend"):
        return BACKEND_NAMES
    if verb in ("load", "dialect") or last in ("-o", "-I") or "/" in fragment:
        return _paths(fragment)
    if verb == "doc":
        return _definitions(fragment, context)
    names = [name for name in variables if not name.startswith("_")]
    if verb == "op":
        op_name = re.search(r"[\w$]+\.[\w.$]+", typed)
        return (
            [*names, *_op_keywords(op_name[0], context)]
            if op_name
            else _definitions(fragment, context)
        )
    if verb == "run" and rest and isinstance(program := variables.get(rest[0]), Program):
        with contextlib.suppress(PtenError):
            return (
                names
                if typed.endswith("=")
                else [f"{name}=" for name in find_entry(program).inputs]
            )
    defined = _definitions(fragment, context) if verb in ("show", "storage") else []
    return [*names, *defined, *(() if verb == "storage" else _paths(fragment))]


def _definitions(fragment: str, context: IrContext) -> list[str]:
    sigil = fragment[:1] if fragment[:1] in ("!", "#") else ""
    name, dot, _ = fragment.removeprefix(sigil).partition(".")
    dialect = context.find_dialect(name) if dot else None
    if dialect is None:
        return [sigil + each for each in context.dialect_names()]
    tables: dict[str, Iterable[str]] = {
        "": dialect.ops,
        "!": dialect.types,
        "#": dialect.attributes,
    }
    return [f"{sigil}{name}.{mnemonic}" for mnemonic in tables[sigil]]


def _op_keywords(name: str, context: IrContext) -> list[str]:
    try:
        return [f"{attribute}=" for attribute in context.find_op(name).attribute_defs]
    except PtenError:
        return []


def _paths(fragment: str) -> list[str]:
    folder = fragment[: fragment.rfind("/") + 1]
    try:
        entries = Path(folder).expanduser().glob("[!.]*")
        return [folder + entry.name + "/" * entry.is_dir() for entry in entries]
    except (OSError, RuntimeError):  # No such folder can exist, or no such user does.
        return []


def _ods_words(before: str) -> list[str]:
    files = list(_BUNDLED.rglob("*.td"))
    if before.lstrip().startswith("include"):
        return [file.relative_to(_BUNDLED).as_posix() for file in files]
    found = (pair for file in files for pair in _ODS_WORDS.findall(file.read_text("utf-8")))
    return [record or field for record, field in found]
