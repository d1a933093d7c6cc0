"""Reading an op's schema from the signature of a Python function."""

import dataclasses
import inspect
import re
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from pten_repl.define.constraints import ANY_TENSOR, attribute_constraint, instance_of
from pten_repl.ir import traits
from pten_repl.ir.callers import is_users
from pten_repl.ir.classes import fingerprint
from pten_repl.ir.constraints import ANY_TYPE, AttributeConstraint, TypeConstraint
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.definitions import Arity, AttributeDef, OpDef, RegionDef, Trait, ValueDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Value
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.meta import DenseTensorMeta

Tensor: TypeAlias = TensorBase

_UNSAID = inspect.Parameter.empty


def schema_of(
    name: str,
    function: Callable[..., Any],
    op_traits: Sequence[Trait] = (),
    result_names: Sequence[str] = (),
    regions: Sequence[str] = (),
    assembly_format: str | None = None,
) -> OpDef:
    """Positional parameters are operands, keyword-only ones attributes, and it returns results."""
    if not re.fullmatch(r"[\w$.]+", name, re.ASCII):
        raise PtenError(f"{name!r} cannot name an op", hint="use letters, digits, _ and dots")
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError as error:
        raise PtenError(f"an annotation of '{name}' is unknown: {error}") from None
    operands, attributes = [], []
    for parameter in signature.parameters.values():
        try:
            if parameter.kind is parameter.KEYWORD_ONLY:
                attributes.append(_attribute(parameter))
            elif parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise PtenError("is starred", hint="annotate a variadic operand as list[Tensor]")
            else:
                operands.append(_value(parameter.name, parameter.annotation, parameter.default))
        except PtenError as error:
            message = f"parameter {parameter.name!r} of '{name}' {error.message}"
            raise PtenError(message, hint=error.hint) from None
    if sum(operand.arity is not Arity.ONE for operand in operands) > 1:
        op_traits = [*op_traits, traits.AttrSizedOperandSegments]
    summary, _, description = inspect.cleandoc(function.__doc__ or "").partition("\n\n")
    return OpDef(
        name,
        tuple(operands),
        _results(name, signature.return_annotation, result_names),
        tuple(attributes),
        tuple(map(RegionDef, regions)),
        traits=tuple(map(_keyed, op_traits)),
        assembly_format=assembly_format,
        summary=" ".join(summary.split()),
        description=description,
    )


def _keyed(trait: Trait) -> Trait:
    """An op changes when the user edits a check of one of its traits."""
    checks = [each for each in (trait.check, trait.check_structure) if each and is_users(each)]
    return dataclasses.replace(trait, key=fingerprint(checks)) if checks else trait


def without_none(annotation: Any) -> tuple[Any, bool]:
    options = typing.get_args(annotation)
    is_union = typing.get_origin(annotation) in (types.UnionType, typing.Union)
    if not is_union or type(None) not in options:
        return annotation, False
    rest = tuple(option for option in options if option is not type(None))
    return typing.Union[rest], True  # noqa: UP007


def _marked(annotation: Any, kind: type[Any]) -> Any:
    """The constraint in `Annotated[..., constraint]`, if there is one."""
    return next((m for m in getattr(annotation, "__metadata__", ()) if isinstance(m, kind)), None)


def _value(name: str, annotation: Any, default: Any = _UNSAID) -> ValueDef:
    annotation, optional = without_none(annotation)
    if typing.get_origin(annotation) is list:
        return ValueDef(name, _type_constraint(typing.get_args(annotation)[0]), Arity.VARIADIC)
    arity = Arity.OPTIONAL if optional or default is None else Arity.ONE
    return ValueDef(name, _type_constraint(annotation), arity)


def _type_constraint(annotation: Any) -> TypeConstraint:
    marked: TypeConstraint | None = _marked(annotation, TypeConstraint)
    if marked:
        return marked
    if annotation in (Value, Type, Any):
        return ANY_TYPE
    if annotation in (_UNSAID, DenseTensorMeta, np.ndarray) or _is_subclass(annotation, TensorBase):
        return ANY_TENSOR
    if _is_subclass(annotation, Type):
        return instance_of(annotation)
    raise PtenError(
        f"is annotated {inspect.formatannotation(annotation)}, which is no kind of value",
        hint="use Tensor, Value or a class of types; an attribute goes after a `*`",
    )


def _is_subclass(annotation: Any, base: type) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, base)


def _results(op_name: str, annotation: Any, names: Sequence[str]) -> tuple[ValueDef, ...]:
    is_several = typing.get_origin(annotation) is tuple
    each = typing.get_args(annotation) if is_several else () if annotation is None else [annotation]
    names = names or (["out"] if len(each) == 1 else [f"out{i}" for i in range(len(each))])
    if len(names) != len(each):
        raise PtenError(f"'{op_name}' returns {len(each)} results, but names {len(names)}")
    results = []
    for name, one in zip(names, each, strict=True):
        try:
            result = _value(name, one)
        except PtenError as error:
            raise PtenError(f"a result of '{op_name}' {error.message}", hint=error.hint) from None
        # A result that is not produced keeps its place, with the type `none`.
        results.append(ValueDef(name) if result.arity is Arity.OPTIONAL else result)
    return tuple(results)


def _attribute(parameter: inspect.Parameter) -> AttributeDef:
    annotation, optional = without_none(parameter.annotation)
    default = parameter.default
    constraint = _marked(annotation, AttributeConstraint)
    constraint = constraint or attribute_constraint(Any if annotation is _UNSAID else annotation)
    if default is _UNSAID or default is None:
        return AttributeDef(parameter.name, constraint, optional or default is None)
    return AttributeDef(
        parameter.name,
        constraint,
        optional=True,
        default=lambda context: to_attribute(context, default, constraint),
        default_text=repr(default),
    )
