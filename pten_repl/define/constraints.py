"""The constraints that Python's annotations stand for."""

import collections.abc
import dataclasses
import functools
import inspect
import operator
import typing
from collections.abc import Callable
from typing import Any

import numpy as np

from pten_repl.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, StringAttr, TypeAttr
from pten_repl.ir.constraints import ANY_ATTRIBUTE, AttributeConstraint, TypeConstraint
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.elements import DenseArrayAttr, DenseElementsAttr
from pten_repl.ir.types import FloatType, IntegerType, TensorType
from pten_repl.ir.uniqued import Attribute, Type

ANY_TENSOR = TypeConstraint("a tensor", lambda type_: isinstance(type_, TensorType))


def instance_of(cls: type[Type]) -> TypeConstraint:
    build = None if cls.parameters else cls.get
    return TypeConstraint(cls.full_name(), lambda t: isinstance(t, cls), build=build, cls=cls)


def _is(cls: type[Attribute]) -> Callable[[Attribute], bool]:
    return lambda attribute: isinstance(attribute, cls)


def _wrap_bool(context: IrContext, value: Any) -> Attribute:
    if value not in (False, True):
        raise ValueError("it is neither true nor false")
    return to_attribute(context, bool(value))


def _wrap_float(context: IrContext, value: Any) -> Attribute:
    if isinstance(value, str):
        raise TypeError("it is not a number")
    return to_attribute(context, float(value))


# Widths are left open, as files from different versions of one framework disagree on them.
_SIMPLE: dict[Any, AttributeConstraint] = {
    Any: ANY_ATTRIBUTE,
    object: ANY_ATTRIBUTE,
    Attribute: ANY_ATTRIBUTE,
    bool: AttributeConstraint(
        "a bool", lambda a: type(a.to_python()) is bool and _is(IntegerAttr)(a), wrap=_wrap_bool
    ),
    int: AttributeConstraint(
        "an integer",
        _is(IntegerAttr),
        wrap=lambda context, value: to_attribute(context, operator.index(value)),
        value_type=lambda context: IntegerType.get(context, 64),
    ),
    float: AttributeConstraint(
        "a float",
        _is(FloatAttr),
        wrap=_wrap_float,
        value_type=lambda context: FloatType.get(context, "f64"),
    ),
    str: AttributeConstraint("a string", _is(StringAttr)),
    Type: AttributeConstraint("a type", _is(TypeAttr)),
    np.ndarray: AttributeConstraint(
        "a dense array",
        _is(DenseElementsAttr),
        wrap=lambda context, value: to_attribute(context, np.asarray(value)),
    ),
}


@functools.lru_cache(maxsize=256)
def attribute_constraint(annotation: Any) -> AttributeConstraint:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if simple := _SIMPLE.get(annotation) or _SIMPLE.get(origin):
        return simple
    if origin is typing.Literal:
        return one_of(*arguments)
    if (origin or annotation) in (tuple, list, collections.abc.Sequence):
        elements = set(arguments) - {...} or {Any}
        if len(elements) == 1:
            listed = array_of(attribute_constraint(*elements))
            is_fixed = origin is tuple and arguments and ... not in arguments
            return _of_length(listed, len(arguments)) if is_fixed else listed
    if isinstance(annotation, type) and issubclass(annotation, Attribute):
        return AttributeConstraint(annotation.full_name(), _is(annotation), cls=annotation)
    raise PtenError(
        f"is annotated {inspect.formatannotation(annotation)}, which is no kind of attribute",
        hint="use bool, int, float, str, Literal[...], tuple[X, ...], Type or an Attribute class",
    )


def one_of(*choices: Any) -> AttributeConstraint:
    summary = f"one of {', '.join(map(repr, choices))}"

    def wrap(context: IrContext, value: Any) -> Attribute:
        if value not in choices:
            hint = did_you_mean(str(value), map(str, choices))
            raise PtenError(f"it is not {summary}", hint=hint)
        return to_attribute(context, value)

    def accepts(attribute: Attribute) -> bool:
        return isinstance(attribute, StringAttr | IntegerAttr) and attribute.to_python() in choices

    return AttributeConstraint(summary, accepts, wrap=wrap)


def array_of(element: AttributeConstraint) -> AttributeConstraint:
    def accepts(attribute: Attribute) -> bool:
        if isinstance(attribute, DenseArrayAttr):
            first = attribute.to_python()[:1]
            return all(element.accepts(to_attribute(attribute.context, item)) for item in first)
        return isinstance(attribute, ArrayAttr) and all(map(element.accepts, attribute.elements))

    def wrap(context: IrContext, values: Any) -> Attribute:
        if isinstance(values, str | int | float):
            raise TypeError("it is not a list")
        return ArrayAttr.get(context, [to_attribute(context, value, element) for value in values])

    return AttributeConstraint(f"a list, each {element.summary}", accepts, element, wrap=wrap)


def _of_length(listed: AttributeConstraint, length: int) -> AttributeConstraint:
    return dataclasses.replace(
        listed,
        summary=listed.summary.replace("a list", f"a list of {length}", 1),
        accepts=lambda each: listed.accepts(each) and len(each.to_python()) == length,
    )
