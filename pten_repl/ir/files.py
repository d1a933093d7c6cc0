"""Reading and writing files, with the system's errors turned into ours."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.source import Source

_BYTECODE_MAGIC = b"ML\xefR"


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a failure to read `path` as a `PtenError`."""
    try:
        yield
    except FileNotFoundError:
        siblings = (sibling.name for sibling in path.parent.glob("*"))
        hint = did_you_mean(path.name, siblings, f"paths start from {Path.cwd()}")
        raise PtenError("no such file", at=str(path), hint=hint) from None
    except OSError as error:
        raise PtenError(f"cannot read it: {error.strerror}", at=str(path)) from None
    except UnicodeDecodeError as error:
        message, hint = f"byte {error.start} is not UTF-8 text", "save the file as UTF-8"
        if error.object.startswith(_BYTECODE_MAGIC):
            message = "this is MLIR bytecode, not text"
            hint = "convert it with mlir-opt --mlir-print-op-generic"
        raise PtenError(message, at=str(path), hint=hint) from None


def read_source(path: Path) -> Source:
    with reading(path):
        return Source(path.read_text(encoding="utf-8-sig"), str(path))


@contextlib.contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    try:
        # A device or a pipe, such as /dev/null, is written to: it must never be replaced.
        is_special = path.exists() and not path.is_file()
        with path.open("wb") if is_special else _replacing(Path(os.path.realpath(path))) as file:
            yield file
    except OSError as error:
        hint = f"make the folder {path.parent}" if isinstance(error, FileNotFoundError) else None
        raise PtenError(f"cannot write it: {error.strerror}", at=str(path), hint=hint) from None


@contextlib.contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
