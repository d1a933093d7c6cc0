"""`include` and the `#ifdef` family: many files to one run of tokens."""

import functools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, did_you_mean
from pten_repl.ir.files import read_source
from pten_repl.ir.source import Source
from pten_repl.ods.tablegen.lexer import Token, tokenize
from pten_repl.ods.tablegen.library import Library
from pten_repl.ods.tablegen.values import MAX_EXPANSION


class _Lexed(NamedTuple):
    tokens: list[Token]
    controls: list[int]  # Where the directives and includes are.


def _lex(source: Source) -> _Lexed:
    tokens = tokenize(source)
    controls = [i for i, token in enumerate(tokens) if token.kind in ("directive", "include")]
    return _Lexed(tokens, controls)


@functools.lru_cache(maxsize=64)
def _lex_file(text: str, name: str) -> _Lexed:
    return _lex(Source(text, name))


class _Condition(NamedTuple):
    opener: Token
    holds: bool
    enabled: bool  # It holds, and so do all those around it.
    has_else: bool = False


class Preprocessor:
    def __init__(self, include_dirs: Sequence[Path], library: Library | None) -> None:
        self._include_dirs = [*include_dirs, *([library.root] if library else [])]
        self._library = library
        self._macros: set[str] = set()
        self._open_files: list[tuple[Path, int]] = []
        self._files: dict[Path, _Lexed] = {}
        self._included = 0
        self._tokens: list[Token] = []

    def run(self, source: Source, folder: Path) -> list[Token]:
        self._expand(_lex(source), folder)
        return [*self._tokens, Token("end", "", source, len(source.text.rstrip()))]

    def _expand(self, file: _Lexed, folder: Path) -> None:
        conditions: list[_Condition] = []
        copied = 0
        for index in file.controls:
            token = file.tokens[index]
            enabled = not conditions or conditions[-1].enabled
            if enabled:
                self._tokens += file.tokens[copied:index]
            copied = index + 1
            if token.kind == "directive":
                self._obey(token, conditions, enabled)
            elif enabled:
                if index and (mark := file.tokens[index - 1]).kind == "#":
                    raise PtenError("`include` takes no #", at=mark.span, hint="remove it")
                if copied == len(file.tokens) or file.tokens[copied].kind != "text":
                    hint = 'write include "mlir/IR/OpBase.td"'
                    raise PtenError("expected a file name in quotes", at=token.span, hint=hint)
                self._include(file.tokens[copied], folder)
                copied += 1
        if conditions:
            opener = conditions[-1].opener
            raise PtenError(f"{opener.text!r} is never closed", at=opener.span, hint="add #endif")
        self._tokens += file.tokens[copied:]

    def _obey(self, token: Token, conditions: list[_Condition], enabled: bool) -> None:
        directive, *macro = token.text.split()
        if directive in ("#else", "#endif"):
            if not conditions or (directive == "#else" and conditions[-1].has_else):
                raise PtenError(f"{directive} has no #ifdef or #ifndef to match", at=token.span)
            last = conditions.pop()
            if directive == "#else":
                outer = not conditions or conditions[-1].enabled
                conditions.append(last._replace(enabled=outer and not last.holds, has_else=True))
        elif not macro:
            raise PtenError(f"expected a macro name after {directive}", at=token.span)
        elif directive != "#define":
            holds = (macro[0] in self._macros) == (directive == "#ifdef")
            conditions.append(_Condition(token, holds, enabled and holds))
        elif enabled:
            self._macros.add(macro[0])

    def _include(self, name: Token, folder: Path) -> None:
        path = self._find(name, folder)
        if self._library and self._library.holds(path):
            return
        # A guarded file may include itself; it is a cycle once no new macro can stop it.
        state = (path.resolve(), len(self._macros))
        if state in self._open_files:
            cycle = [file.name for file, _ in self._open_files[self._open_files.index(state) :]]
            message = f"includes form a cycle: {' → '.join([*cycle, path.name])}"
            raise PtenError(message, at=name.span, hint="guard each file with #ifndef and #define")
        if len(self._open_files) == MAX_NESTING:
            raise PtenError(f"includes nest deeper than {MAX_NESTING}", at=name.span)
        self._included += 1
        if self._included > MAX_EXPANSION // 100 or len(self._tokens) > 2 * MAX_EXPANSION:
            hint = "guard each file with #ifndef and #define, so that it is read once"
            raise PtenError("the includes expand without end", at=name.span, hint=hint)
        if path not in self._files:
            self._files[path] = _lex_file(read_source(path).text, str(path))
        self._open_files.append(state)
        self._expand(self._files[path], path.parent)
        self._open_files.pop()

    def _find(self, name: Token, folder: Path) -> Path:
        wanted = name.text[1:-1]
        folders = [folder, *self._include_dirs]
        for place in folders:
            if os.path.isfile(place / wanted):  # noqa: PTH113 (Path's raises on a bad name)
                return place / wanted
        advice = "name its folder with -I or include_dirs="
        raise PtenError(
            f"cannot find the include {wanted!r}",
            at=name.span,
            hint=did_you_mean(wanted, self._files_near(wanted, folders), advice),
            notes=[f"looked in {', '.join(map(str, folders))}"],
        )

    def _files_near(self, wanted: str, folders: list[Path]) -> Iterable[str]:
        inner, name = os.path.split(wanted)
        found = [f"{inner}/{file}".lstrip("/") for top in folders for file in _listing(top / inner)]
        if self._library:
            root = self._library.root
            found += [path.relative_to(root).as_posix() for path in root.rglob("*.td")]
        # Paths share long prefixes, so only a like file name makes a like path.
        return [path for path in found if did_you_mean(name, [path.rpartition("/")[2]])]


def _listing(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.glob("*.td")]
    except (OSError, ValueError):
        return []
