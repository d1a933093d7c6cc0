"""The views of what runs and sittings give back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import RenderableType

from pten_repl.execute.running import Outputs
from pten_repl.execute.sitting import Built, Result
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.views.describing import describe
from pten_repl.views.parts import faint, fields, first_of, section, stack, table
from pten_repl.views.programs import op_listing
from pten_repl.views.tensors.summary import compact


def named_values(values: Mapping[Any, Any]) -> RenderableType:
    shown, rest = first_of(list(values.items()), 20)
    return stack(fields((name, _brief(value)) for name, value in shown), rest)


def _brief(value: Any) -> RenderableType:
    if isinstance(value, list | tuple):
        return named_values(dict(enumerate(value)))
    if isinstance(value, dict):
        return named_values(value)
    return compact(value) if isinstance(value, DenseTensor) else describe(value)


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
