"""Matching what the user gave to the inputs that a program declares."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pten_repl.ir.diagnostics import PtenError, counted, did_you_mean
from pten_repl.ir.operation import Value
from pten_repl.ir.types import shapes_agree
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.dense_tensor import as_tensor, tensor
from pten_repl.tensors.ir_types import brief, spec_of
from pten_repl.tensors.lod import take_lod_levels
from pten_repl.tensors.operands import faithfully


def bind_inputs(declared: Mapping[str, Value], given: Any) -> dict[str, Any]:
    """`given` is a mapping by name, a sequence in order, or the one array of a lone input."""
    listed = ", ".join(f"{name}: {value.type}" for name, value in declared.items())
    usage = f"the program takes {listed or 'no inputs'}"
    if given is None:
        given = {}
    elif not isinstance(given, Mapping):
        is_listed = isinstance(given, list | tuple) and not _spells_lone_input(given, declared)
        items = given if is_listed else [given]
        if len(items) != len(declared):
            raise PtenError(f"{counted(len(items), 'input')} for {len(declared)}", hint=usage)
        given = dict(zip(declared, items, strict=True))
    given = _with_lods({str(name).removeprefix("%"): item for name, item in given.items()})
    # Function arguments answer to their positions too, as the generic form would name them.
    aliases = {f"arg{value.index}": name for name, value in declared.items() if value.op is None}
    for alias in (given.keys() & aliases.keys()) - declared.keys():
        if aliases[alias] in given:
            raise PtenError(
                f"input {aliases[alias]!r} is given twice, once as {alias!r}", hint=usage
            )
        given[aliases[alias]] = given.pop(alias)
    for name in given.keys() - declared.keys():
        hint = did_you_mean(name, declared.keys() - given.keys(), usage)
        raise PtenError(f"the program has no input {name!r}", hint=hint)
    if missing := [name for name in declared if name not in given]:
        raise PtenError(f"no value was given for {', '.join(map(repr, missing))}", hint=usage)
    return {name: _conformed(name, given[name], value.type) for name, value in declared.items()}


def _spells_lone_input(items: Any, declared: Mapping[str, Value]) -> bool:
    """Whether nested lists of numbers have just the rank of the program's only input."""
    specs = [spec_of(value.type) for value in declared.values()]
    if len(specs) != 1 or specs[0] is None or not specs[0].dims:
        return False
    for _ in specs[0].dims:
        if not (isinstance(items, list | tuple) and items):
            return False
        items = items[0]
    return isinstance(items, int | float | complex)


def _with_lods(given: dict[str, Any]) -> dict[str, Any]:
    for name, levels in take_lod_levels(given).items():
        given[name] = tensor(given[name], lod=[np.asarray(level).tolist() for level in levels])
    return given


def _conformed(name: str, item: Any, type_: Type) -> Any:
    spec = spec_of(type_)
    if spec is None:
        return item
    try:
        given = as_tensor(item)
    except PtenError as error:
        raise PtenError(f"input {name!r}: {error.message}", hint=error.hint) from None
    if not shapes_agree(spec.dims, given.shape):
        raise PtenError(
            f"input {name!r} must be {type_}, but got {brief(given)}",
            hint="reshape it; only a dim shown as ? may have any size",
        )
    if spec.dtype is None or given.dtype == spec.dtype:
        return given
    converted = faithfully(given, spec.dtype)
    if converted is None:
        raise PtenError(
            f"input {name!r} must be {type_}, and its {given.dtype} values do not fit that",
            hint=f"if losing them is meant, convert it with .astype('{spec.dtype}')",
        )
    return converted
