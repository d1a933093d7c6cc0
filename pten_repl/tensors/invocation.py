"""One call of a kernel: choosing it, handing it its operands, and taking its results."""

import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from pten_repl.ir import services
from pten_repl.ir.definitions import OpDef, ValueDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.rules import reason
from pten_repl.tensors.backends import NUMPY, Backend
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.dtypes import DType
from pten_repl.tensors.inference import ShapeRule
from pten_repl.tensors.ir_types import brief
from pten_repl.tensors.kernels import Frame, Kernel, KernelKey, SharesLoD, select_kernel
from pten_repl.tensors.operands import HostOperand, as_groups, per_operand

Groups = Sequence[Sequence[Any]]
OnReorder = Callable[[str, str, str], None]
"""Told the operand's name, its format, and the format that the kernel takes."""

_KEEPS_ROWS = {SharesLoD.name, "SameOperandsAndResultType", "SameOperandsAndResultShape"}


def choose_kernel(
    definition: OpDef, groups: Groups, backend: Backend, result_dtype: DType | None = None
) -> Kernel:
    """The first tensor among the operands gives the layout and dtype; failing that, the result."""
    kernels = definition.rules(Kernel)
    if len(kernels) == 1 and kernels[0].selector.count(None) == 3:
        return kernels[0]
    first = next(iter(tensors_in(groups)), None)
    if first is None:
        return select_kernel(definition, KernelKey(backend.name, None, result_dtype))
    return select_kernel(definition, KernelKey(backend.name, first.format, first.dtype))


def invoke(
    kernel: Kernel,
    definition: OpDef,
    groups: Groups,
    attrs: Mapping[str, Any],
    backend: Backend,
    frame: Frame | None = None,
    on_reorder: OnReorder | None = None,
) -> list[Any]:
    """Run `kernel`, and return a value for each result: arrays come back as tensors."""
    as_tensor = _whole_operands(kernel, definition)
    layout = kernel.selector.layout
    formatted: list[DenseTensor] = []

    def hand_over(operand: ValueDef, value: Any) -> Any:
        if isinstance(operand.constraint, HostOperand):
            return operand.constraint.read(value)
        if isinstance(value, list):
            return [hand_over(operand, item) for item in value]
        if not isinstance(value, DenseTensor):
            return value
        if operand.name in kernel.writes:
            return value if operand.name in as_tensor else value.array
        if type(value.physical()) is not backend.xp.ndarray:
            value = value.to_backend(backend)
        if (layout or not value.is_plain) and _needs_reorder(value, layout, formatted):
            reordered = value.to_format(layout) if layout else value.to_plain()
            if on_reorder:
                on_reorder(operand.name, value.format, reordered.format)
            value = reordered
        if layout and value.format == layout:
            formatted.append(value)
        if kernel.is_guarded and backend is NUMPY:  # CuPy has no read-only arrays.
            value = read_only(value)
        if operand.name in as_tensor:
            return value
        if not value.initialized:
            raise PtenError(
                f"operand ${operand.name} is uninitialised",
                hint=f'fill it first; a kernel that fills it says writes="{operand.name}"',
            )
        return value.physical()

    try:
        arguments = per_operand(definition.operands, groups, hand_over)
        keywords = {**attrs, "frame": frame} if kernel.takes_frame else attrs
        returned = as_groups(
            definition.results, kernel.function(backend.xp, *arguments, **keywords)
        )
    except Exception as error:
        raise _failure(kernel, definition, groups, attrs, error) from error
    results = [as_value(item, backend) for group in returned for item in group]
    for operand, group in zip(definition.operands, groups, strict=True) if kernel.writes else ():
        for written in tensors_in(group) if operand.name in kernel.writes else ():
            written.mark_initialized()
    if results and isinstance(results[0], DenseTensor):
        results[0] = _inheriting(results[0], definition, groups, formatted)
    return results


def _whole_operands(kernel: Kernel, definition: OpDef) -> Collection[str]:
    """The operands that the kernel takes as tensors, not arrays."""
    if True not in kernel.takes_tensor:
        return ()
    pairs = zip(definition.operands, kernel.takes_tensor, strict=False)
    return [operand.name for operand, is_whole in pairs if is_whole]


def read_only(tensor: DenseTensor) -> DenseTensor:
    """A view of a NumPy tensor through which it cannot be changed."""
    view = tensor.physical().view()
    view.flags.writeable = False
    return tensor.with_physical(view)


def as_value(thing: Any, backend: Backend) -> Any:
    """`thing` with its arrays wrapped as tensors."""
    if isinstance(thing, (np.ndarray, np.generic, backend.xp.ndarray)):
        return DenseTensor.wrap(thing)
    if isinstance(thing, list):
        return [as_value(item, backend) for item in thing]
    return thing


def tensors_in(values: Sequence[Any]) -> list[DenseTensor]:
    found = []
    for value in values:
        if isinstance(value, DenseTensor):
            found.append(value)
        elif isinstance(value, list | tuple):
            found += tensors_in(value)
    return found


def _needs_reorder(value: DenseTensor, layout: str | None, formatted: list[DenseTensor]) -> bool:
    if layout is None:
        return True
    # A format has one rank: a bias beside an image stays as it is.
    return value.format != layout and (not formatted or value.ndim == formatted[0].ndim)


def _inheriting(
    result: DenseTensor, definition: OpDef, groups: Groups, formatted: list[DenseTensor]
) -> DenseTensor:
    """A first result, with the format, layout and LoD that it takes over from the operands."""
    if formatted and not formatted[0].is_plain and result.shape == formatted[0].physical().shape:
        return formatted[0].with_physical(result.physical())
    if _KEEPS_ROWS.isdisjoint(definition.trait_names) or result.lod or not result.is_plain:
        return result
    operands = tensors_in(groups)
    if not any(x.lod or x.layout is not result.layout for x in operands):
        return result
    lod = next((x.lod for x in operands if x.lod and x.shape[:1] == result.shape[:1]), ())
    layout = next((x.layout for x in operands if x.shape == result.shape), result.layout)
    return DenseTensor.wrap(result.array, lod, layout)


def _failure(
    kernel: Kernel, definition: OpDef, groups: Groups, attrs: Mapping[str, Any], error: Exception
) -> PtenError:
    if isinstance(error, PtenError) and error.at:  # It is about an op inside this one.
        return error
    if not isinstance(error, PtenError) and (rule := definition.rule(ShapeRule)):
        try:  # Inference says what is wrong in the op's own terms, and alike on both backends.
            rule.on_tensors(definition, groups, attrs)
        except PtenError as explained:
            return explained
    named = zip(definition.operands, groups, strict=True)
    shown = [f"{operand.name}: {brief(value)}" for operand, group in named for value in group]
    notes = [f"its operands are {', '.join(shown[:8])}"] if shown else []
    filename = getattr(getattr(kernel.function, "__code__", None), "co_filename", None)
    own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == filename]
    if own and kernel.is_guarded and not isinstance(error, PtenError):
        place = f"{services.cell_name(own[-1].filename)}:{own[-1].lineno}"
        notes.append(f"its kernel was at {place}: {own[-1].line}")
    hint = getattr(error, "hint", None)
    if "read-only" in str(error):
        hint = 'a kernel that changes an operand in place must say so, as in writes="x"'
    return PtenError(f"'{definition.name}' op failed: {reason(error)}", notes=notes, hint=hint)
