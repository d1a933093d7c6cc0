"""`load`: one way in, for programs and for tensors."""

import itertools
import os
import pkgutil
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.files import read_source
from pten_repl.ir.program import Program
from pten_repl.ir.source import Source
from pten_repl.paddle import archives, locating, weights
from pten_repl.paddle.pickles import read_pickle
from pten_repl.paddle.stored import DataFile, Weights, read_head
from pten_repl.paddle.streams import scan_stream
from pten_repl.tensors.backends import check_allocation
from pten_repl.tensors.dense_tensor import DenseTensor

# By name, since each brings in much that the others do without: `pd_op`, protobuf, the parser.
_READ_JSON = "pten_repl.paddle.pir.json_reader:read_pir_json"
_READ_PIR_TEXT = "pten_repl.paddle.pir.text_reader:parse_pir"
_READ_PROGRAM_DESC = "pten_repl.paddle.legacy.translation:read_program_desc"
_READ_MLIR = "pten_repl.text.parsing:parse"

_FORMATS = (
    "the formats are Paddle's .json, .pdmodel, .pdiparams, .pdparams, tensor streams and printed "
    "PIR, and .mlir, .npy, .npz and .safetensors"
)
_Reader = Callable[[Path, IrContext], Any]


def load(path: str | os.PathLike[str], *, context: IrContext | None = None) -> Any:
    """A `Program`, a `DenseTensor` or a dict of tensors, from a file or a model's folder or prefix.

    Nothing in the file is run. A large model's weights are read when they are first used.
    """
    file = locating.locate(locating.as_path(path))
    head = read_head(file)
    if not head:
        raise PtenError("the file is empty", at=str(file), hint="copy or export it again")
    read = _BY_SUFFIX.get(file.suffix.lower()) or _by_content(file, head)
    with context or current_context() as entered:
        return read(file, entered)


def looks_like_pir(text: str) -> bool:
    """Whether it is JSON, or an op's results stand in parentheses, as they never do in MLIR."""
    if _is_json(text):
        return True
    starts = re.finditer(r'\((?:%\w+(?:, ?%\w+)*)?\) ?= ?"\w', text)
    before = (text[text.rfind("\n", 0, each.start()) + 1 : each.start()] for each in starts)
    return any('"' not in line and "//" not in line for line in itertools.islice(before, 100))


def read_pir_text(source: Source, context: IrContext | None = None) -> Program:
    """PIR's JSON, or PIR as Paddle prints it: whole or in part, among a log's lines or not."""
    read = pkgutil.resolve_name(_READ_JSON if _is_json(source.text) else _READ_PIR_TEXT)
    return _with_weights(read(source, context or current_context()), Weights({}))


def _is_json(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"[^"]*"\s*:', text))


def _load_json(path: Path, context: IrContext) -> Program:
    program = pkgutil.resolve_name(_READ_JSON)(read_source(path), context)
    return _with_paddles_weights(program, path)


def _load_program_desc(path: Path, context: IrContext) -> Program:
    return _with_paddles_weights(pkgutil.resolve_name(_READ_PROGRAM_DESC)(path, context), path)


def _load_text(path: Path, context: IrContext) -> Program:
    is_bytecode = read_head(path).startswith(b"ML\xefR")  # The parser has advice for that.
    source = Source("ML\xefR", str(path)) if is_bytecode else read_source(path)
    if looks_like_pir(source.text):
        program: Program = read_pir_text(source, context)
        return _with_paddles_weights(program, path)
    program = pkgutil.resolve_name(_READ_MLIR)(source, context=context)
    program.name = locating.model_name(path)
    wanted, stored = weights.stored_parameters(program), locating.weights_of_text(path)
    if not (wanted and stored.exists()):
        return _with_weights(program, Weights({}))
    found = archives.scan_safetensors(stored)
    return _with_weights(program, Weights.on_demand(weights.by_name(found, wanted, stored)))


def _with_paddles_weights(program: Program, path: Path) -> Program:
    program.name = locating.model_name(path)
    wanted = weights.stored_parameters(program)
    if not wanted:
        found = Weights({})
    elif combined := locating.combined_weights(path):
        found = weights.read_combined(combined, wanted)
    elif checkpoint := _checkpoint(path, wanted):
        found = Weights(checkpoint)
    else:
        found = weights.read_separate(path, wanted)
    return _with_weights(program, found)


def _checkpoint(program: Path, wanted: weights.Wanted) -> dict[str, Any] | None:
    """What `paddle.static.save` puts beside a program. A layer's state dict has other names."""
    path = locating.beside(locating.prefix_of(program), ".pdparams")
    found = read_pickle(path) if path.is_file() else None
    if not isinstance(found, dict) or found.keys().isdisjoint(wanted):
        return None
    tensors = {name: item for name, item in found.items() if isinstance(item, DenseTensor)}
    return weights.by_name(tensors, wanted, path)


def _with_weights(program: Program, found: Weights) -> Program:
    for name, value in weights.parameters_of(program).items():
        dtype, dims, *_ = weights.declared(value)
        if not weights.is_stored(value) and dtype is not None:
            dims = tuple(max(dim, 0) for dim in dims or ())
            check_allocation(dims, dtype)
            found[name] = DenseTensor.wrap(np.zeros(dims, dtype))
    program.weights = found
    return program


def _load_stream(path: Path, context: IrContext) -> DenseTensor | dict[str, DenseTensor]:
    """Weights without their program have no names, so they are numbered."""
    tensors = [stored.read() for stored in scan_stream(DataFile(path))]
    if len(tensors) == 1 and path.suffix != ".pdiparams":
        return tensors[0]
    return {f"tensor{index}": tensor for index, tensor in enumerate(tensors)}


def _load_pickle(path: Path, context: IrContext) -> Any:
    return read_pickle(path)


def _load_safetensors(path: Path, context: IrContext) -> dict[str, DenseTensor]:
    return {name: stored.read() for name, stored in archives.scan_safetensors(path).items()}


_BY_SUFFIX: dict[str, _Reader] = {
    ".json": _load_json,
    ".pdmodel": _load_program_desc,
    ".pdiparams": _load_stream,
    ".mlir": _load_text,
    ".npy": lambda path, _: archives.read_npy(path),
    ".npz": lambda path, _: archives.read_npz(path),
    ".safetensors": _load_safetensors,
}


def _by_content(path: Path, head: bytes) -> _Reader:
    """`paddle.save` and the older exports put any of these under any name."""
    if path.name == "__model__" or re.match(rb"\n[\x80-\xff]*[\x00-\x7f]\x08\x00", head):
        return _load_program_desc
    if head.startswith(b"\0\0\0\0") or path.suffix == ".tensor":
        return _load_stream
    if head.startswith(b"\x93NUMPY"):
        return _BY_SUFFIX[".npy"]
    if head.startswith(b"PK") and b".npy" in head:
        return _BY_SUFFIX[".npz"]
    if head.startswith(b"\x80") or path.suffix in (".pdparams", ".pdopt", ".pkl", ".pickle"):
        return _load_pickle
    if b"\0" not in head or head.startswith(b"ML\xefR"):
        return _load_text
    raise PtenError("this file is in no format that pten reads", at=str(path), hint=_FORMATS)
