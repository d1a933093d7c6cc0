"""What a word means: a Python expression or a path in a magic, and a path in a shell."""

import ast
import builtins
import keyword
import math
import os
import re
import sys
import warnings
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

from pten_repl.execute.sitting import Sitting
from pten_repl.ir.diagnostics import PtenError, did_you_mean, kind_of
from pten_repl.ir.dialect import Dialect
from pten_repl.ir.files import reading
from pten_repl.ir.program import Program
from pten_repl.ir.source import Source, Span
from pten_repl.paddle.loading import load, looks_like_pir, read_pir_text
from pten_repl.paddle.locating import as_path
from pten_repl.shell.words import text_of
from pten_repl.text.parsing import parse, parse_attribute

STANDARD_INPUT = "-"

_NUMBERS = {"nan": math.nan, "inf": math.inf}


def check_variable(name: str, at: Span) -> None:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise PtenError(f"{name!r} cannot name a Python variable", at=at, hint="use a word")


class Session:
    """What a verb may ask of its surroundings. This one is a shell's, which has no variables."""

    in_shell = True
    prefix = "pten"

    def __init__(self, sitting: Sitting | None = None) -> None:
        self.sitting = sitting or Sitting()
        self.context = self.sitting.context
        self.variables: MutableMapping[str, Any] = {}
        self.scope: dict[str, Any] = {}

    def word(self, word: Span) -> str:
        return text_of(word)

    def path(self, word: Span) -> Path:
        return as_path(self.word(word))

    def source(self, word: Span) -> Source | Path:
        if text_of(word) != STANDARD_INPUT:
            return self.path(word)
        with reading(Path("<stdin>")):
            return Source(sys.stdin.buffer.read().decode("utf-8-sig"), "<stdin>")

    def value(self, word: Span) -> Any:
        """An input, an operand or an index."""
        try:
            return ast.literal_eval(_NamedNumbers().visit(ast.parse(text_of(word), mode="eval")))
        except (ValueError, SyntaxError):
            return self.thing(word)

    def thing(self, word: Span) -> Any:
        """Whatever a file holds, or the type, attribute or definition that the word spells."""
        source = self.source(word)
        if isinstance(source, Source):
            return self.program(source)
        known = None if _exists(source) else self.spelt(text_of(word))
        return load(source, context=self.context) if known is None else known

    def name_or_value(self, word: Span) -> Any:
        return text_of(word)

    def read_program(self, word: Span | None) -> Program:
        if word is None:
            raise PtenError("which program?", hint="name a file, or - for standard input")
        thing = self.thing(word)
        if not isinstance(program := getattr(thing, "program", thing), Program):
            hint = "make one with %%pten ir, %pten op or %pten load"
            raise PtenError(f"this is {kind_of(thing)}, not a program", at=word, hint=hint)
        return program

    def program(self, source: Source, verify: bool = True) -> Program:
        if looks_like_pir(source.text):
            return read_pir_text(source, self.context)
        return parse(source, verify, context=self.context)

    def spelt(self, spelling: str) -> Any:
        """The dialect, op, type or attribute of that spelling, or None."""
        dialect_name, _, mnemonic = spelling.partition(".")
        if dialect := self.context.find_dialect(dialect_name):
            return dialect.ops.get(mnemonic) if mnemonic else dialect
        try:
            attribute = parse_attribute(spelling, self.context)
        except PtenError as error:
            if re.match(r"[!#]|\w+<|\S+\s*:\s*\w+$", spelling):  # It can be nothing else.
                raise PtenError(error.message, hint=error.hint) from None
            return None
        held = attribute.to_python()
        return held if hasattr(held, "storage") else attribute


class NotebookSession(Session):
    """IPython's. `variables` is where verbs assign, and `scope` is what expressions see."""

    in_shell = False
    prefix = "%pten"

    def __init__(
        self, sitting: Sitting, variables: MutableMapping[str, Any], scope: Mapping[str, Any]
    ) -> None:
        super().__init__(sitting)
        self.variables = variables
        self.scope = {**_NUMBERS, **variables, **scope}

    def word(self, word: Span) -> str:
        """The word itself, unless it is Python for a string or a path."""
        spelling = text_of(word)
        if spelling[:1] in "'\"" and _exists(Path(spelling[1:-1])):  # Backslashes and all.
            return spelling[1:-1]
        try:
            value = self.evaluate(word)
        except PtenError:
            return spelling
        return os.fspath(value) if isinstance(value, str | os.PathLike) else spelling

    def source(self, word: Span) -> Source | Path:
        spelling = self.word(word)
        is_text = "\n" in spelling or ("{" in spelling and not _exists(Path(spelling)))
        return Source(spelling) if is_text else as_path(spelling)

    def value(self, word: Span) -> Any:
        spelling = text_of(word)
        try:
            return self.evaluate(word)
        except PtenError as error:
            if spelling.startswith("%"):
                return self.sitting.result(spelling, at=word)
            path = as_path(spelling)
            if not _exists(path) and (known := self.spelt(spelling)) is not None:
                return known
            if _exists(path) or _looks_like_path(spelling, error):
                return load(path, context=self.context)
            dialect_name, _, mnemonic = spelling.partition(".")
            is_shadowed = not isinstance(self.scope.get(dialect_name), Dialect | None)
            if not is_shadowed and self.context.find_dialect(dialect_name):
                return self.context.dialect(dialect_name).find_op(mnemonic)
            raise

    def thing(self, word: Span) -> Any:
        value = self.value(word)
        if not isinstance(value, str | os.PathLike):
            return value
        if isinstance(value, str) and not _exists(Path(value)):
            if "\n" in value:
                return self.program(Source(value))
            if (known := self.spelt(value)) is not None:
                return known
        return load(value, context=self.context)

    def name_or_value(self, word: Span) -> Any:
        """A name in the IR comes first here, as `toy` may be both a dialect and a variable."""
        spelling = text_of(word)
        dialect_name = spelling.lstrip("!#").partition(".")[0]
        is_name = re.fullmatch(r"[!#]?[\w.$]+", spelling)
        if is_name and (self.context.find_dialect(dialect_name) or dialect_name not in self.scope):
            return spelling
        return self.value(word)

    def read_program(self, word: Span | None) -> Program:
        return self.sitting.program if word is None else super().read_program(word)

    def evaluate(self, word: Span) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", SyntaxWarning)  # A path is often nearly Python.
                warnings.simplefilter("ignore", DeprecationWarning)
                code = compile(text_of(word), "<argument>", "eval")
            return eval(code, self.scope)
        except PtenError as error:
            if isinstance(error.at, Span) and error.at.source.name == "<argument>":
                error.at = word
            raise error.located(word) from None
        except NameError as error:
            names = [name for name in (*self.scope, *dir(builtins)) if not name.startswith("_")]
            hint = did_you_mean(error.name or "", names, "run the cell that defines it first")
            raise _NotPythonError(
                f"there is no variable {error.name!r}", at=word, hint=hint
            ) from None
        except SyntaxError as error:
            message = f"this is not a Python expression, a file or IR: {error.msg}"
            is_expansion = text_of(word).startswith("$")
            hint = "a variable needs no $ here" if is_expansion else "quote a path with spaces"
            raise _NotPythonError(message, at=word, hint=hint) from None
        except Exception as error:
            raise PtenError(f"{type(error).__name__}: {error}", at=word) from None


class _NamedNumbers(ast.NodeTransformer):
    """Lets a literal hold the numbers that MLIR and JSON spell as words."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        known = {**_NUMBERS, "true": True, "false": False}
        return ast.Constant(known[node.id]) if node.id in known else node


class _NotPythonError(PtenError):
    pass


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110  (Path.exists raises at a name that is too long)


def _looks_like_path(spelling: str, error: PtenError) -> bool:
    shape = r"[\w.~:-]*[/\\][\w.~/\\-]*|[\w-]+\.(mlir|json|np[yz]|pd\w+|safetensors|tensor|txt)"
    return isinstance(error, _NotPythonError) and bool(re.fullmatch(shape, spelling))
