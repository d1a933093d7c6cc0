"""Finding the values of a program's parameters, and checking that they are this program's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pten_repl.ir import traits
from pten_repl.ir.diagnostics import PtenError, counted, shortened
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.paddle.stored import DataFile, StoredTensor, Weights
from pten_repl.paddle.streams import scan_record
from pten_repl.tensors.ir_types import TensorSpec, spec_of

Wanted = Mapping[str, TensorSpec]
"""The parameters that are stored, by name."""

_MISMATCH = "these weights belong to another model, or to another export of this one"


def is_weight(op: Operation) -> bool:
    return traits.Weight.name in op.definition.trait_names


def parameters_of(program: Program) -> dict[str, Value]:
    return {op.attrs["parameter_name"]: op.result for op in program.walk() if is_weight(op)}


def is_stored(parameter: Value) -> bool:
    """Paddle stores no value for the rest, such as the dropout state of an LSTM."""
    return parameter.op is not None and parameter.op.attrs.get("persistable") != (False,)


def declared(value: Value) -> TensorSpec:
    return spec_of(value.type) or TensorSpec(None, None)


def stored_parameters(program: Program) -> dict[str, TensorSpec]:
    parameters = parameters_of(program).items()
    return {name: declared(value) for name, value in parameters if is_stored(value)}


def stream_order(names: Mapping[str, Any]) -> list[str]:
    return sorted(names, key=lambda name: name.encode(errors="surrogateescape"))


def read_combined(path: Path, wanted: Wanted) -> Weights:
    """One stream of records with no names, in the order of the parameters' names."""
    file, offset = DataFile(path), 0
    found: dict[str, StoredTensor] = {}
    for name in stream_order(wanted):
        if offset == file.size:
            raise file.error(
                f"the file ends after {counted(len(found), 'tensor')}, but the program has "
                f"{counted(len(wanted), 'parameter')}; {name!r} is the first that is missing",
                hint=f"it is cut short, or {_MISMATCH}",
            )
        found[name] = stored = scan_record(file, offset, repr(name))
        check_fits(name, stored, wanted[name], path)
        offset = stored.offset + stored.nbytes
    _check_ends(file, offset, f"the program's {counted(len(wanted), 'parameter')}")
    return Weights.on_demand(found)


def read_separate(model: Path, wanted: Wanted) -> Weights:
    """A file for each parameter, beside `model`. If there is none at all, there are no weights."""
    for name in wanted:
        # Judged by the name, not the target: caches of models are made of symbolic links.
        if "\0" in name or Path(name).anchor or ".." in name.replace("\\", "/").split("/"):
            raise PtenError(
                f"the parameter name {shortened(name)!r} leaves the model's folder",
                at=str(model),
                hint="a parameter's file must lie beside the model; do not trust this one",
            )
    paths = {name: model.parent / name for name in wanted}
    if not any(_is_file(path) for path in paths.values()):
        return Weights({})
    found = {}
    for name, path in paths.items():
        if not _is_file(path):
            hint = "copy the model's whole folder"
            raise PtenError(f"the file of parameter {name!r} is missing", at=str(path), hint=hint)
        file = DataFile(path)
        found[name] = stored = scan_record(file, 0, repr(name))
        check_fits(name, stored, wanted[name], path)
        _check_ends(file, stored.offset + stored.nbytes, repr(name))
        file.close()  # There may be more of these than a process may hold open.
    return Weights.on_demand(found)


def by_name(found: Mapping[str, Any], wanted: Wanted, path: Path) -> dict[str, Any]:
    for name, spec in wanted.items():
        if name not in found:
            raise PtenError(f"it lacks parameter {name!r}", at=str(path), hint=_MISMATCH)
        check_fits(name, found[name], spec, path)
    return {name: found[name] for name in wanted}


def check_fits(name: str, tensor: Any, wanted: TensorSpec, path: Path) -> None:
    if not wanted.agrees(TensorSpec(tensor.dtype, tensor.shape)):
        raise PtenError(
            f"parameter {name!r} is {wanted.dtype}{list(wanted.dims or ())} in the program, "
            f"which does not match the {tensor.dtype}{list(tensor.shape)} among its weights",
            at=str(path),
            hint=_MISMATCH,
        )


def _check_ends(file: DataFile, offset: int, what: str) -> None:
    if offset < file.size:
        raise file.error(
            f"the file has {counted(file.size - offset, 'byte')} left over after {what}",
            hint=f"it is padded, or {_MISMATCH}",
        )


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # The name is too long for the system.
        return False
