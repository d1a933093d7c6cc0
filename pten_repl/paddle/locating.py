"""From a folder, a prefix or any file of a model, to the file that holds its program."""

import os
from pathlib import Path

from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.files import reading
from pten_repl.paddle.stored import read_head

PROGRAM_SUFFIXES = (".json", ".pdmodel")
_TEXT_SUFFIXES = (".mlir", ".pir.txt", ".pir")
_COMPANION_SUFFIXES = (".pdiparams", ".pdiparams.info")
# Before 2.0, a model was a folder with files of fixed names.
_OLD_PROGRAMS = ("__model__", "model")
_OLD_WEIGHTS = ("__params__", "params")
_MOST_CHOICES = 12


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or path == "":
        raise PtenError(f"{shortened(repr(path), 60)} is not a path")
    return Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises on an unknown user.


def prefix_of(path: Path) -> Path:
    suffixes = (*PROGRAM_SUFFIXES, *_TEXT_SUFFIXES, *_COMPANION_SUFFIXES)
    suffix = next((s for s in suffixes if path.name.endswith(s) and path.name != s), "")
    return path.with_name(path.name.removesuffix(suffix))


def beside(prefix: Path, suffix: str) -> Path:
    return prefix.with_name(prefix.name + suffix)


def model_name(program: Path) -> str:
    """The file's name, or its folder's where the file has the name that every export has."""
    stem = prefix_of(program).name
    is_stock = stem in ("model", "inference", "__model__")
    return (program.absolute().parent.name if is_stock else stem) or stem


def locate(path: Path) -> Path:
    """The file to read for `path`: a model's program if it names a model, or else itself."""
    with reading(path):
        if path.is_dir():
            return _only(_programs_in(path), path) or _refuse_folder(path)
        if not path.exists():
            found = _programs_at(path, PROGRAM_SUFFIXES) or _programs_at(path, _TEXT_SUFFIXES)
        elif path.name.endswith(_COMPANION_SUFFIXES):
            found = _programs_at(prefix_of(path), PROGRAM_SUFFIXES) or _old_programs(path.parent)
        elif path.name.endswith(".mlir.safetensors"):
            found = _programs_at(path.with_suffix(""), ("",))
        else:
            found = _old_programs(path.parent) if path.name in _OLD_WEIGHTS else []
        return _only(found, path) or path


def combined_weights(program: Path) -> Path | None:
    candidates = [beside(prefix_of(program), ".pdiparams")]
    if program.name in _OLD_PROGRAMS:
        candidates += [program.with_name(name) for name in _OLD_WEIGHTS]
    return next((path for path in candidates if path.is_file() or path.is_symlink()), None)


def weights_of_text(program: Path) -> Path:
    """Not `.pdiparams`, which a `.json` of the same prefix may own."""
    return beside(program, ".safetensors")


def _programs_at(prefix: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return [path for suffix in suffixes if _is_program(path := beside(prefix, suffix))]


def _old_programs(folder: Path) -> list[Path]:
    return [folder / name for name in _OLD_PROGRAMS if (folder / name).is_file()]


def _programs_in(folder: Path) -> list[Path]:
    # A dot starts the shadow that macOS leaves of each file in an archive.
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    exported = [p for p in paths if p.name.endswith(PROGRAM_SUFFIXES) and _is_program(p)]
    texts = [path for path in paths if path.name.endswith(_TEXT_SUFFIXES) and path.is_file()]
    return exported + _old_programs(folder) or texts


def _is_program(path: Path) -> bool:
    """A model's folder often holds other JSON, such as a configuration or a vocabulary."""
    if not path.is_file():
        return False
    if path.suffix != ".json" or beside(prefix_of(path), ".pdiparams").exists():
        return True
    try:
        head = read_head(path)
    except PtenError:  # A stand-in or an unreadable file: loading it will say which.
        return path.stem in ("model", "inference")
    return b'"base_code"' in head or b'"region_0"' in head


def _only(programs: list[Path], given: Path) -> Path | None:
    if len(programs) > 1:
        message = f"there are {len(programs)} models here: {_listed(programs, programs[0].parent)}"
        raise PtenError(message, at=str(given), hint=f"name one, such as {programs[0]}")
    return programs[0] if programs else None


def _refuse_folder(folder: Path) -> Path:
    entries = sorted(folder.iterdir())
    inner = [each for each in entries if os.access(each, os.R_OK) and each.is_dir()]
    if models := [each for each in inner if _programs_in(each)]:
        hint = f"name a folder inside it that has one: {_listed(models, folder)}"
    else:
        hint = f"name one of its files: {_listed(entries, folder)}" if entries else "it is empty"
    message = "this folder has no model: no PIR .json, no .pdmodel and no __model__"
    raise PtenError(message, at=str(folder), hint=hint)


def _listed(paths: list[Path], folder: Path) -> str:
    names = [str(path.relative_to(folder)) for path in paths[:_MOST_CHOICES]]
    return ", ".join(names) + (", …" if len(paths) > _MOST_CHOICES else "")
