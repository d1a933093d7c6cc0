"""`save`: one way out, for programs and for tensors. No file is replaced until all are whole."""

import contextlib
import os
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from pten_repl.ir.diagnostics import PtenError, counted, shortened
from pten_repl.ir.files import reading, writing
from pten_repl.ir.operation import Value
from pten_repl.ir.program import Program
from pten_repl.paddle import archives, locating, weights
from pten_repl.paddle.streams import encode_record
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.interop import is_array

_WRITE_JSON = "pten_repl.paddle.pir.json_writer:pir_json"  # By name: it brings in `pd_op`.
_TENSOR_SUFFIXES = (".npy", ".npz", ".safetensors", ".tensor")
_PADDLES_SUFFIXES = (".pdmodel", ".pdiparams", ".pdparams", ".pir")
_UNWRITTEN_SUFFIXES = (*_PADDLES_SUFFIXES, ".onnx", ".txt", ".pt", ".pkl")

_Files = dict[Path, Callable[[BinaryIO], object]]
"""Each file, with what writes it."""


def save(thing: Any, path: str | os.PathLike[str]) -> list[Path]:
    """Write a program, a tensor, or a dict or list of tensors, and return the files written.

    A program goes to `.json` or a prefix, for Paddle 3, or to `.mlir`, with its weights beside it.
    Tensors go to `.npz` or `.safetensors`, and a single one also to `.npy` or a tensor stream.
    """
    target = locating.as_path(path)
    is_folder = str(path).endswith(("/", os.sep)) or os.path.isdir(target)  # noqa: PTH112
    if isinstance(thing, Program):
        files = _program_files(thing, target / "model" if is_folder else target)
    elif is_folder:
        raise PtenError("this is a folder", at=str(target), hint="name a file, such as out.npz")
    else:
        files = {target: _tensor_writer(thing, target)}
    try:
        target = next(iter(files))
        target.parent.mkdir(parents=True, exist_ok=True)
        if folders := [file for file in files if file.is_dir()]:
            raise PtenError("cannot write it: a folder has this name", at=str(folders[0]))
        with contextlib.ExitStack() as drafts:
            for file, write in files.items():
                draft = drafts.enter_context(writing(file))
                write(draft)
                draft.flush()  # A full disk must show now, before any draft takes a file's place.
    except OSError as error:
        raise PtenError(f"cannot write it: {error.strerror}", at=str(target)) from None
    except PtenError as error:
        raise error.located(str(target)) from None
    return list(files)


def _program_files(program: Program, path: Path) -> _Files:
    suffix = path.suffix.lower()
    if suffix in _TENSOR_SUFFIXES + _UNWRITTEN_SUFFIXES:
        hint = "use .json for Paddle 3, or .mlir for text"
        raise PtenError(f"a program cannot be saved as {suffix}", at=str(path), hint=hint)
    if suffix == ".mlir":
        text = program.text(locations=True).encode(errors="surrogateescape")
        stored = locating.weights_of_text(path)
        tensors = _weights_to_store(program, weights.parameters_of(program), stored)
        files: _Files = {path: lambda file: file.write(text)}
        if tensors:
            files[stored] = lambda file: archives.write_safetensors(file, tensors)
        return files
    prefix = path.with_suffix("") if suffix == ".json" else path
    text, parameters = pkgutil.resolve_name(_WRITE_JSON)(program)
    stored = locating.beside(prefix, ".pdiparams")
    tensors = _weights_to_store(program, parameters, stored)
    files = {locating.beside(prefix, ".json"): lambda file: file.write(text)}
    if tensors:
        ordered = [tensors[name] for name in weights.stream_order(tensors)]
        _check_spares(locating.beside(prefix, ".pdmodel"), stored, ordered)
        files[stored] = lambda file: _write_stream(file, ordered)
    return files


def _weights_to_store(
    program: Program, parameters: Mapping[str, Value], path: Path
) -> dict[str, DenseTensor]:
    """All of them, or none for a program that was opened without any."""
    names = [name for name, value in parameters.items() if weights.is_stored(value)]
    missing = [name for name in names if name not in program.weights]
    if missing and (missing != names or path.exists()):
        raise PtenError(
            f"the program lacks {counted(len(missing), 'weight')}: {shortened(', '.join(missing))}",
            at=str(path),
            hint="set them in .weights; a program with none is saved where no weights lie already",
        )
    tensors = {} if missing else {name: _as_data(program.weights[name], name) for name in names}
    for name, tensor in tensors.items():
        weights.check_fits(name, tensor, weights.declared(parameters[name]), path)
    return tensors


def _check_spares(other_model: Path, stored: Path, tensors: list[DenseTensor]) -> None:
    """A `.pdmodel` of the same prefix reads the same `.pdiparams`, which must stay what it is."""
    if other_model.exists() and stored.exists():
        with reading(stored), stored.open("rb") as file:
            parts = (part for tensor in tensors for part in encode_record(tensor))
            if any(file.read(len(part)) != bytes(part) for part in parts) or file.read(1):
                message = f"these weights belong to {other_model.name}, and saving would lose them"
                raise PtenError(message, at=str(stored), hint="save under another name")


def _write_stream(file: BinaryIO, tensors: Iterable[DenseTensor]) -> None:
    for tensor in tensors:
        file.writelines(encode_record(tensor))


def _tensor_writer(thing: Any, path: Path) -> Callable[[BinaryIO], object]:
    suffix, tensors = path.suffix.lower(), _named_tensors(thing)
    if suffix == ".npz":
        return lambda file: archives.write_npz(file, tensors)
    if suffix == ".safetensors":
        return lambda file: archives.write_safetensors(file, tensors)
    if isinstance(thing, Mapping) or len(tensors) != 1:
        message = f"only .npz and .safetensors hold {counted(len(tensors), 'tensor')} by name"
        raise PtenError(message, at=str(path), hint=f"save to {path.stem}.npz")
    (tensor,) = tensors.values()
    if suffix in (".json", ".mlir", *_UNWRITTEN_SUFFIXES):
        hint = f"use one of {', '.join(_TENSOR_SUFFIXES)}"
        raise PtenError(f"a tensor cannot be saved as {suffix}", at=str(path), hint=hint)
    if suffix != ".npy":
        return lambda file: _write_stream(file, [tensor])
    if tensor.lod:
        hint = "use .tensor or .npz, or drop the LoD with .with_lod()"
        raise PtenError(".npy has no place for this tensor's LoD", at=str(path), hint=hint)
    return lambda file: archives.write_npy(file, tensor)


def _named_tensors(thing: Any) -> dict[str, DenseTensor]:
    if isinstance(thing, Mapping):
        named = {str(name): item for name, item in thing.items()}
        if len(named) != len(thing) or any("\0" in name for name in named):
            raise PtenError("each tensor needs a name of its own, with no NUL in it")
    elif isinstance(thing, list | tuple) and all(map(is_array, thing)):
        named = {f"out{index}": item for index, item in enumerate(thing)}
    else:
        named = {"out0": thing}
    return {name: _as_data(item, name) for name, item in named.items()}


def _as_data(item: Any, name: str) -> DenseTensor:
    try:
        tensor = as_tensor(item)
    except PtenError as error:
        raise PtenError(f"cannot save {name!r}: {error.message}", hint=error.hint) from None
    if not tensor.initialized:
        raise PtenError(f"cannot save {name!r}: it is uninitialised", hint="fill it first")
    return tensor
