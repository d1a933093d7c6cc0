"""The views of what runs and sittings give back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import RenderableType

from pten_repl.execute.running import Outputs
from pten_repl.execute.sitting import Built, Result
from pten_repl.ir.uniqued import Uniqued
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.interop import is_array
from pten_repl.views.describing import describe
from pten_repl.views.parts import faint, fields, first_of, section, stack, table
from pten_repl.views.programs import op_listing
from pten_repl.views.tensors.summary import compact

_ROWS_BY_DEPTH = 20, 20, 4


def named_values(values: Mapping[Any, Any], depth: int = 0) -> RenderableType:
    if depth == len(_ROWS_BY_DEPTH):
        return faint("…")
    names, rest = first_of(list(values), _ROWS_BY_DEPTH[depth])  # Weights are read on demand.
    return stack(fields((name, _brief(values[name], depth + 1)) for name in names), rest)


def _brief(value: Any, depth: int) -> RenderableType:
    if isinstance(value, list | tuple):
        return named_values(dict(enumerate(value)), depth)
    if isinstance(value, Mapping) and not isinstance(value, Uniqued):
        return named_values(value, depth)
    is_tensor = isinstance(value, DenseTensor) or is_array(value)
    return compact(value) if is_tensor else describe(value)


@describe.register
def _(outputs: Outputs) -> RenderableType:
    named = {f"out{index}": output for index, output in enumerate(outputs)}
    counts = Counter(
        (each.op.name, each.operand, each.source, each.target) for each in outputs.reorders
    )
    reorders = table(
        ("for", "operand", "from", "to", "times"), [(*key, n) for key, n in counts.items()]
    )
    return stack(
        named_values(named) if named else faint("the program has no outputs"),
        section("reorders", reorders) if counts else None,
    )


def _held(results: Sequence[Result]) -> dict[str, Any]:
    held = ((result.value, result.sitting.values.get(result.value)) for result in results)
    return {
        f"%{value.name}" if value.name else f"#{value.index}": data
        for value, data in held
        if data is not None
    }


@describe.register
def _(built: Built) -> RenderableType:
    if built.op.erased:
        return describe(built.op)
    held = _held(built.results + built.written)
    return stack(
        *map(op_listing, built.ops),
        named_values(held) if held else None,
        faint(f"not evaluated: {built.why_not}") if built.why_not else None,
    )


@describe.register
def _(result: Result) -> RenderableType:
    if result.op.erased:
        return describe(result.op)
    data = result.sitting.values.get(result.value)
    return stack(op_listing(result.op), faint("not evaluated") if data is None else describe(data))
