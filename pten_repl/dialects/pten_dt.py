"""`pten_dt`: dense tensors as buffers that ops create, fill and print."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_repl.define.constraints import attribute_constraint
from pten_repl.define.spec import DialectSpec
from pten_repl.dialects.infrt import PRECISIONS, RuntimeTensorType
from pten_repl.ir.attributes import ArrayAttr, DictionaryAttr, FloatAttr, IntegerAttr
from pten_repl.ir.constraints import AttributeConstraint, TypeConstraint
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.definitions import AttributeDef, OpDef, Trait, ValueDef
from pten_repl.ir.diagnostics import PtenError, counted, shortened
from pten_repl.ir.elements import element_type
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.rules import TypeRule
from pten_repl.ir.types import TensorType, shapes_agree
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.tensors.dense_tensor import DenseTensor, tensor
from pten_repl.tensors.dtypes import DType, as_dtype
from pten_repl.tensors.ir_types import spec_of
from pten_repl.tensors.kernels import Frame
from pten_repl.tensors.meta import DataLayout, Dims

pten_dt = DialectSpec(
    "pten_dt",
    "Dense tensors as buffers: create, fill and print them.",
    "An op's suffix names its dtype. Its tensor is an `!infrt.tensor<...>` or a builtin tensor.",
)

_PRINTED_ELEMENTS = 1000
_TENSOR = TypeConstraint(
    "an !infrt.tensor or a builtin tensor", lambda t: isinstance(t, RuntimeTensorType | TensorType)
)
_SHAPE = AttributeDef("shape", attribute_constraint(tuple[int, ...]))
_CREATES: dict[str, Any] = {
    "results": (ValueDef("output", _TENSOR),),
    # Not Pure: two equal ops make two buffers, which later ops fill apart.
    "traits": (Trait("Allocates", summary="each run of it makes a new buffer"),),
}
_READS: dict[str, Any] = {
    "operands": (ValueDef("input", _TENSOR),),
    "assembly_format": "`(` $input `:` type($input) `)` attr-dict",
}


def _checked_shape(shape: Sequence[int]) -> Dims:
    if min(shape, default=0) < 0:
        hint = "a buffer needs every size: none may be negative or unknown"
        raise PtenError(f"shape {list(shape)} has the negative dim {min(shape)}", hint=hint)
    return tuple(shape)


def _held(values: Sequence[Any], dtype: DType) -> NDArray[Any]:
    """`values` in `dtype`. A float may round, but no number may overflow or lose a fraction."""
    is_float = dtype.kind == "f"
    limits: Any = np.finfo(dtype) if is_float else np.iinfo(dtype)
    largest = float(limits.max)
    for value in values:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise PtenError(f"{shortened(repr(value), 40)} is not a number", hint="give a number")
        special = isinstance(value, float) and not math.isfinite(value)
        if is_float:
            fits = special or abs(value) <= largest or _rounds_to_finite(value, dtype)
        else:
            fits = not special and value == int(value) and limits.min <= value <= limits.max
        if not fits:
            kind = "numbers" if is_float else "whole numbers"
            hint = f"{dtype} holds {kind} from {limits.min} to {limits.max}"
            raise PtenError(
                f"{dtype} cannot hold the value {shortened(repr(value), 40)}", hint=hint
            )
    return np.array(values if is_float else [int(value) for value in values], dtype)


def _rounds_to_finite(value: float, dtype: DType) -> bool:
    with np.errstate(over="ignore"):
        return abs(value) < 2**1024 and bool(np.isfinite(dtype.type(value)))


def _shaped(values: Sequence[Any], shape: Sequence[int], dtype: DType) -> NDArray[Any]:
    if len(values) != (count := math.prod(shape)):
        raise PtenError(
            f"shape {list(shape)} holds {counted(count, 'value')}, but {len(values):,} are given",
            hint="list one value for each element, in row-major order",
        )
    return _held(values, dtype).reshape(shape)


def _number(dtype: DType) -> AttributeConstraint:
    def wrap(context: IrContext, value: Any) -> Attribute:
        plain = value.item() if isinstance(value, np.generic) else value
        return to_attribute(context, _held([plain], dtype)[0])

    return AttributeConstraint(
        "a number", lambda a: isinstance(a, IntegerAttr | FloatAttr), wrap=wrap
    )


def _numbers(dtype: DType) -> AttributeConstraint:
    def accepts(attribute: Attribute) -> bool:
        return isinstance(attribute, ArrayAttr) and all(map(each.accepts, attribute.elements))

    def wrap(context: IrContext, values: Any) -> Attribute:
        flat = np.asarray(values, object).ravel().tolist()
        if all(type(value) in (int, float) for value in flat):  # Checked at once, not one by one.
            return to_attribute(context, list(_held(flat, dtype)))
        return ArrayAttr.get(context, [to_attribute(context, value, each) for value in flat])

    each = _number(dtype)
    return AttributeConstraint("a list of numbers", accepts, wrap=wrap)


def _known_shape(buffer: Value) -> Dims | None:
    if buffer.op and buffer.op.definition.rule(_CreatedType):
        return tuple(buffer.op.attrs["shape"])
    type_ = buffer.type
    return (
        type_.shape if isinstance(type_, TensorType) and type_.element_count is not None else None
    )


def _check_buffer(op: Operation, suffix: str, dtype: DType) -> None:
    """The suffix, the type and the shape agree."""
    type_ = (op.results or op.operands)[0].type
    spec = spec_of(type_)
    if spec is None or spec.dtype is None or spec.dtype != dtype:
        hint = f"use tensor<...x{suffix}> or !infrt.tensor<X86, NCHW, {suffix.upper()}>"
        raise PtenError(f"it works on {dtype}, but its tensor is '{type_}'", hint=hint)
    if op.results and not shapes_agree(spec.dims, shape := _checked_shape(op.attrs["shape"])):
        hint = "make the type and the shape agree, or write ? for a dim"
        raise PtenError(f"shape {list(shape)} does not fit '{type_}'", hint=hint)


class _CreatedType(TypeRule):
    """A builtin tensor, which says more; or an `!infrt.tensor`, if the op is declared so."""

    def result_types(
        self, definition: OpDef, operands: Sequence[Value], attributes: DictionaryAttr
    ) -> list[Type]:
        context, precision = definition.context, definition.name.rpartition(".")[2].upper()
        if "shape" not in attributes:
            raise PtenError(f"'{self.name}' op requires attribute 'shape'", hint="try shape=[2, 3]")
        element = element_type(context, as_dtype(PRECISIONS[precision]))
        builtin = TensorType.get(context, self.function(attributes["shape"].to_python()), element)
        if definition.results[0].constraint.accepts(builtin):
            return [builtin]
        return [RuntimeTensorType.get(context, "X86", "NCHW", precision)]

    def misfit(self, definition: OpDef) -> str | None:
        fits = len(definition.results) == 1 and "shape" in definition.attribute_defs
        return None if fits else "it needs a shape and one result"

    def check(self, op: Operation) -> None:
        """Either kind of type will do; the op's verifier holds it to the shape."""


def _layout(frame: Frame) -> DataLayout:
    spec = spec_of(frame.op.results[0].type)
    return DataLayout((spec and spec.layout) or "NCHW")


def _define_for(suffix: str, dtype: DType) -> None:
    def define(
        stem: str, summary: str, *attributes: AttributeDef, check: Callable[[Operation], object]
    ) -> Callable[[Callable[..., Any]], object]:
        def verify(op: Operation) -> None:
            try:
                _check_buffer(op, suffix, dtype)
                check(op)
            except PtenError as error:
                raise op.error(f"is invalid: {error.message}", error.hint) from None

        creates = stem.startswith("create")
        schema = OpDef(f"pten_dt.{stem}.{suffix}", attributes=attributes, summary=summary)
        op = pten_dt.add_op(dataclasses.replace(schema, **(_CREATES if creates else _READS)))
        op.verifier(verify)
        if creates:
            op.attach(_CreatedType(op.name, _checked_shape))
        return op.kernel(writes=() if creates else "input")

    def check_fill(op: Operation) -> None:
        values, shape = op.attrs["value"], _known_shape(op.operands[0])
        _shaped(values, [len(values)] if shape is None else shape, dtype)

    @define(
        "create_uninit_tensor",
        f"Allocate a {dtype} tensor that holds nothing yet.",
        _SHAPE,
        check=lambda op: None,
    )
    def create_uninit(xp: Any, *, shape: Dims, frame: Frame) -> DenseTensor:
        dims = _checked_shape(shape)
        return DenseTensor.uninitialized(dims, dtype, frame.backend, _layout(frame))

    @define(
        "create_inited_tensor",
        f"Allocate a {dtype} tensor, and store `values` in it in row-major order.",
        _SHAPE,
        AttributeDef("values", _numbers(dtype)),
        check=lambda op: _shaped(op.attrs["values"], op.attrs["shape"], dtype),
    )
    def create_inited(xp: Any, *, shape: Dims, values: Sequence[Any], frame: Frame) -> DenseTensor:
        array = _shaped(values, _checked_shape(shape), dtype)
        return tensor(xp.asarray(array), layout=_layout(frame))

    @define(
        "fill_tensor",
        f"Overwrite a {dtype} tensor with the list `value`, in row-major order.",
        AttributeDef("value", _numbers(dtype)),
        check=check_fill,
    )
    def fill(xp: Any, input: Any, *, value: Sequence[Any]) -> None:
        input[...] = xp.asarray(_shaped(value, input.shape, dtype))

    @define(
        "fill_tensor_with_constant",
        f"Overwrite every element of a {dtype} tensor with `value`.",
        AttributeDef("value", _number(dtype)),
        check=lambda op: _held([op.attrs["value"]], dtype),
    )
    def fill_constant(xp: Any, input: Any, *, value: Any) -> None:
        input[...] = _held([value], dtype)[0]


for _precision, _dtype in PRECISIONS.items():
    _define_for(_precision.lower(), as_dtype(_dtype))

print_tensor = pten_dt.add_op(
    OpDef(
        "pten_dt.print_tensor",
        **_READS,
        summary="Print a tensor's shape and its values, flat.",
        description=f"Past {_PRINTED_ELEMENTS:,} elements it says how many it leaves out.",
    )
)


@print_tensor.kernel
def _(xp: Any, input: DenseTensor, *, frame: Frame) -> None:
    values = "<uninitialized>"
    if input.initialized:
        shown = input.backend.to_numpy(input.array.ravel()[:_PRINTED_ELEMENTS])
        texts = [str(value).removesuffix(".0") for value in shown]
        rest = [f"... {input.numel - len(texts):,} more"] if input.numel > len(texts) else []
        values = f"[{', '.join(texts + rest)}]"
    frame.print(f"tensor: shape=shape[{','.join(map(str, input.shape))}], values={values}")
