"""Calling an op as a function: on data it computes, and on descriptions it appends IR."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pten_repl.define.sketch import builder_for, value_of
from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.builder import Builder, wrap_attributes
from pten_repl.ir.callers import caller
from pten_repl.ir.context import current_context
from pten_repl.ir.definitions import Arity, OpDef, ValueDef
from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.source import Span
from pten_repl.ir.types import NoneType, TupleType
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.backends import NUMPY
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.desc_tensor import DescTensor
from pten_repl.tensors.dtypes import DType, is_float
from pten_repl.tensors.inference import ShapeRule, inferring
from pten_repl.tensors.invocation import choose_kernel, invoke, tensors_in
from pten_repl.tensors.ir_types import brief, spec_of, type_for
from pten_repl.tensors.operands import HostOperand, faithfully, per_operand

_FALLBACK_DTYPES = tuple(map(np.dtype, ("int32", "float32", "float64")))


def call_op(name: str, operands: Sequence[Any], attributes: Mapping[str, Any]) -> Any:
    """`operands` has one entry for each of the op's definitions of an operand."""
    described = _descriptions_in(operands)
    try:
        if not described and Builder.active() is None:
            return _compute(current_context().find_op(name), operands, attributes)
        if inferring.get():
            raise PtenError(
                f"shape inference describes results, so it cannot build '{name}'",
                hint="return metadata such as x.meta, and compute in a kernel",
            )
        builder, at = builder_for(described), caller()
        op = append_op(builder, builder.context.find_op(name), operands, attributes, at=at)
        return _returned(op.definition, [_described(builder, each, at) for each in op.results])
    except PtenError as error:
        raise error.located(caller()) from error.__cause__


def _descriptions_in(operands: Sequence[Any]) -> list[DescTensor]:
    found = []
    for operand in operands:
        if isinstance(operand, DescTensor | Value):
            found.append(DescTensor(operand) if isinstance(operand, Value) else operand)
        elif isinstance(operand, list | tuple):
            found += _descriptions_in(operand)
    return found


def _groups(definition: OpDef, operands: Sequence[Any]) -> list[list[Any]]:
    """Each operand as a list of tensors, where a tensor may itself be a list: a tuple value."""
    return [
        [_as_operand(definition, defined, item, operands) for item in _members(defined, operand)]
        for defined, operand in zip(definition.operands, operands, strict=True)
    ]


def _members(defined: ValueDef, operand: Any) -> Sequence[Any]:
    if operand is None and defined.arity is not Arity.ONE:
        return []
    is_list = defined.arity is Arity.VARIADIC and isinstance(operand, list | tuple)
    return operand if is_list else [operand]


def _as_operand(definition: OpDef, defined: ValueDef, item: Any, beside: Sequence[Any]) -> Any:
    if isinstance(item, TensorBase | Value):
        return item
    if isinstance(defined.constraint, HostOperand):
        return defined.constraint.make(item)
    if isinstance(item, list | tuple) and defined.constraint.cls is TupleType:
        return [_as_operand(definition, ValueDef(defined.name), member, ()) for member in item]
    natural = as_tensor(item)
    if type(item) not in (int, float, list, tuple):
        return natural
    # Python's own numbers have no dtype: they take a neighbour's, or one that the op accepts.
    preferred = _float_dtypes(beside) if type(item) is float else []
    for dtype in (*preferred, natural.dtype, *_FALLBACK_DTYPES):
        converted = natural if dtype == natural.dtype else faithfully(natural, dtype)
        if converted is None:
            continue
        if defined.constraint.accepts(type_for(definition.context, converted)):
            return converted
    return natural


def _float_dtypes(operands: Sequence[Any]) -> list[DType]:
    """Widest first."""
    holders = (spec_of(each.type) if isinstance(each, Value) else each for each in operands)
    dtypes = (getattr(holder, "dtype", None) for holder in holders)
    floats = [dtype for dtype in dtypes if isinstance(dtype, np.dtype) and is_float(dtype)]
    return sorted(floats, key=lambda dtype: -dtype.itemsize)


def _compute(definition: OpDef, operands: Sequence[Any], attributes: Mapping[str, Any]) -> Any:
    context = definition.context
    groups = _groups(definition, operands)
    wrapped = wrap_attributes(definition, attributes)
    for defined, group in zip(definition.operands, groups, strict=True):
        for item in group:
            if not defined.constraint.accepts(type_for(context, item)):
                wanted = f"must be {defined.constraint.summary}, but got {brief(item)}"
                raise PtenError(f"'{definition.name}' op operand ${defined.name} {wanted}")
    for name, attribute in wrapped.items():
        wants = definition.attribute_defs.get(name)
        if wants and not wants.constraint.accepts(attribute):
            wanted = f"must be {wants.constraint.summary}, but got {shortened(str(attribute))}"
            raise PtenError(f"'{definition.name}' op attribute {name!r} {wanted}")
    attrs = definition.python_attributes(DictionaryAttr.get(context, wrapped))
    rule = definition.rule(ShapeRule)
    inferred = rule.on_tensors(definition, groups, attrs) if rule else []
    backends = (tensor.backend for tensor in tensors_in(groups))
    backend = next((each for each in backends if each is not NUMPY), NUMPY)
    dtype = getattr(inferred[0], "dtype", None) if inferred else None
    kernel = choose_kernel(definition, groups, backend, dtype)
    if kernel.takes_frame:
        raise PtenError(f"'{definition.name}' runs only in a program", hint="try %pten op")
    with np.errstate(all="ignore"):
        results = invoke(kernel, definition, groups, attrs, backend)
    for result, wanted in zip(results, inferred, strict=False):
        spec = spec_of(type_for(context, wanted))
        if spec and isinstance(result, DenseTensor) and not spec.admits(result):
            message = f"gave {brief(result)}, but shape inference says {brief(wanted)}"
            raise PtenError(f"the kernel of '{definition.name}' {message}")
    return _returned(definition, results)


def append_op(
    builder: Builder,
    definition: OpDef,
    operands: Sequence[Any],
    attributes: Mapping[str, Any],
    result_types: Sequence[Type] | None = None,
    *,
    at: Span | None,
) -> Operation:
    """Build an op, after the ops that make values of its Python and tensor operands."""

    def value(item: Any) -> Value:
        if isinstance(item, list):
            return builder.create("builtin.combine", [list(map(value, item))], at=at).result
        return item if isinstance(item, Value) else value_of(item, builder)

    bare = [each.desc for each in _descriptions_in(operands) if each.value is None]
    with builder, builder.all_or_nothing():
        try:
            values = [list(map(value, group)) for group in _groups(definition, operands)]
            return builder.create(definition, values, attributes, result_types, at=at)
        except BaseException:
            for desc in bare:
                desc.value = None
            raise


def _described(builder: Builder, result: Value, at: Span) -> Any:
    if isinstance(result.type, TupleType):
        members = builder.create("builtin.split", [result], None, result.type.types, at=at)
        return [_described(builder, member, at) for member in members.results]
    if isinstance(result.type, NoneType):
        return None
    return DescTensor(result) if spec_of(result.type) else result


def _returned(definition: OpDef, results: list[Any]) -> Any:
    groups = definition.split("result", results, DictionaryAttr.get(definition.context))
    values = per_operand(definition.results, groups, lambda _, result: result)
    return values[0] if len(values) == 1 else tuple(values) or None
