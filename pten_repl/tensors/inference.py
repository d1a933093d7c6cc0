"""Shape inference: from descriptions of an op's operands to descriptions of its results."""

import contextvars
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.definitions import OpDef, ValueDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.rules import Rule, TypeRule, reason
from pten_repl.ir.types import NoneType, TupleType
from pten_repl.ir.uniqued import Type, Uniqued
from pten_repl.tensors.desc_tensor import DescTensor, VarDesc
from pten_repl.tensors.ir_types import brief, spec_of, type_for
from pten_repl.tensors.operands import HostOperand, as_groups, call_misfit, per_operand

inferring = contextvars.ContextVar("pten_inferring", default=False)
"""True while a rule runs. Its operands are views of a program that it must not add ops to."""


class ShapeRule(TypeRule):
    """`function(*operands, **attributes)` returns a `DenseTensorMeta` or a type for each result.

    An operand arrives as a tensor if its type gives a shape, as a list if it is a tuple of
    tensors, and otherwise as its `Value`. A result that is None is not produced, or not checked.
    """

    noun = "shape inference"

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        super().__init__(name, function)
        self.signature = inspect.signature(function)
        self.key = tuple(self.signature.parameters)

    def misfit(self, definition: OpDef) -> str | None:
        return call_misfit(self.signature, definition)

    def result_types(
        self, definition: OpDef, operands: Sequence[Value], attributes: DictionaryAttr
    ) -> list[Type]:
        try:
            inferred = self._on_values(definition, operands, attributes)
        except PtenError:
            _refuse_shapeless(definition, operands, attributes)
            raise
        return [type_for(definition.context, result) for result in inferred]

    def check(self, op: Operation) -> None:
        specs = (spec_of(operand.type) for operand in op.operands)
        if any(spec and spec.dims is None for spec in specs):  # No rank, so nothing follows.
            return
        # A rule speaks of the present classes of types, and this op was checked against its own.
        if op.context.has_redeclared and not all(map(_is_current, op.operands + op.results)):
            return
        try:
            inferred = self._on_values(op.definition, op.operands, op.attributes)
        except PtenError as error:
            raise error.located(op.where) from None
        if len(inferred) != len(op.results):
            raise op.error(f"has {len(op.results)} results, but {len(inferred)} follow from it")
        for result, wanted in zip(op.results, inferred, strict=True):
            if not _agrees(result.type, wanted):
                raise op.error(
                    f"result #{result.index} is declared as '{result.type}', but its operands "
                    f"and attributes give '{type_for(op.context, wanted)}'",
                    hint="correct the type, or the operands",
                )

    def on_tensors(
        self, definition: OpDef, groups: Sequence[Sequence[Any]], attrs: Mapping[str, Any]
    ) -> list[Any]:
        """Infer from operands that have data, which checks more than their types can."""
        return self._call(definition, per_operand(definition.operands, groups, _read), attrs)

    def _on_values(
        self, definition: OpDef, operands: Sequence[Value], attributes: DictionaryAttr
    ) -> list[Any]:
        groups = definition.split("operand", operands, attributes)
        arguments = per_operand(definition.operands, groups, _foresee)
        return self._call(definition, arguments, definition.python_attributes(attributes))

    def _call(self, definition: OpDef, arguments: list[Any], attrs: Mapping[str, Any]) -> list[Any]:
        token = inferring.set(True)
        try:
            groups = as_groups(definition.results, self.function(*arguments, **attrs))
        except Exception as error:
            tensors = zip(definition.operands, arguments, strict=True)
            shown = [f"{d.name}: {brief(a)}" for d, a in tensors if hasattr(a, "meta")]
            raise PtenError(
                f"'{definition.name}' op: {reason(error)}",
                hint=getattr(error, "hint", None) or f"see %pten doc {definition.name}",
                notes=[f"its operands are {', '.join(shown)}"] if shown else [],
            ) from error
        finally:
            inferring.reset(token)
        return [result for group in groups for result in group]


def _refuse_shapeless(
    definition: OpDef, operands: Sequence[Value], attributes: DictionaryAttr
) -> None:
    """Blame the operand, not the rule, where it has no shape for the rule to start from."""
    groups = definition.split("operand", operands, attributes)
    for defined, group in zip(definition.operands, groups, strict=True):
        for type_ in (value.type for value in group):
            subject = f"'{definition.name}' op operand ${defined.name}"
            if not defined.constraint.accepts(type_):
                message = f"{subject} must be {defined.constraint.summary}, but got '{type_}'"
                raise PtenError(message, hint=f"see %pten doc {definition.name}") from None
            if (spec := spec_of(type_)) and spec.dims is None:
                message = f"{subject} is '{type_}', so no result type follows from it"
                raise PtenError(message, hint="give the result types") from None


def _is_current(value: Value) -> bool:
    pending: list[Uniqued] = [value.type]
    for part in pending:
        pending += part.parts()
    return all(part.storage.abstract.is_current for part in pending)


def _read(operand: ValueDef, tensor: Any) -> Any:
    host = operand.constraint
    return host.read(tensor) if isinstance(host, HostOperand) else tensor


def _foresee(operand: ValueDef, value: Value) -> Any:
    if isinstance(operand.constraint, HostOperand):
        return operand.constraint.foresee(value)
    if isinstance(value.type, TupleType):
        specs = [spec_of(member) for member in value.type.types]
        known = [
            (s.dims, s.dtype) for s in specs if s and s.dims is not None and s.dtype is not None
        ]
        if len(known) == len(specs):
            return [DescTensor(VarDesc("", dims, dtype)) for dims, dtype in known]
    spec = spec_of(value.type)
    return DescTensor(value) if spec and spec.dims is not None else value


def _agrees(declared: Type, inferred: Any) -> bool:
    if inferred is None or declared is inferred or isinstance(declared, NoneType):
        return True
    if isinstance(inferred, list | tuple):
        members = declared.types if isinstance(declared, TupleType) else None
        same_count = members is not None and len(members) == len(inferred)
        return same_count and all(map(_agrees, members or (), inferred))
    spec, other = spec_of(declared), spec_of(type_for(declared.context, inferred))
    return spec is not None and other is not None and spec.agrees(other)


class CostRule(Rule):
    """`function(out, *operands, **attributes)` counts FLOPs from shapes; a multiply-add is two."""

    noun = "cost"
