"""Which types fit which, and the implicit conversions between bits, bit and int."""

from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ods.tablegen.values import (
    BIT,
    INT,
    Bits,
    BitsOf,
    Env,
    Expr,
    List,
    ListOf,
    Record,
    Type,
    Value,
    Variable,
    make_bits,
    make_list,
    show,
    show_type,
    type_of,
)


def is_a(source: Type, target: Type) -> bool:
    """Whether a value of type `source` is one of type `target` as it stands."""
    if source is target or target is None:
        return True
    if isinstance(source, frozenset) and isinstance(target, frozenset):
        # A type that was named before its class was complete lacks that class's ancestors.
        return source >= target or source.union(*(each.type for each in source)) >= target
    if isinstance(source, ListOf) and isinstance(target, ListOf):
        return is_a(source.element, target.element)
    return source == target


def is_convertible(source: Type, target: Type) -> bool:
    if source is None or is_a(source, target):
        return True
    if isinstance(source, ListOf) and isinstance(target, ListOf):
        return is_convertible(source.element, target.element)
    pair = (source, target)
    if INT in pair:
        return BIT in pair or isinstance(source, BitsOf) or isinstance(target, BitsOf)
    return BIT in pair and BitsOf(1) in pair


def common_type(first: Type, second: Type) -> Type:
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, frozenset) and isinstance(second, frozenset):
        return first & second
    if isinstance(first, ListOf) and isinstance(second, ListOf):
        return ListOf(common_type(first.element, second.element))
    if not is_convertible(first, second):
        raise PtenError(f"cannot mix {show_type(first)} with {show_type(second)}")
    return second


def convert(value: Value, target: Type) -> Value:
    source = type_of(value)
    if value is None or is_a(source, target):
        return value
    if isinstance(value, List) and isinstance(target, ListOf):
        return make_list([convert(item, target.element) for item in value], target.element)
    if is_convertible(source, target):
        if isinstance(value, Bits) and target == BIT:
            return value.items[0]
        if isinstance(value, Expr):
            return _Conversion(value, target)
        if isinstance(value, Bits) and None not in value.items:
            return wrapped(sum(1 << index for index, bit in enumerate(value) if bit))
        if isinstance(value, int):
            return _convert_integer(value, target)
    raise PtenError(f"expected {show_type(target)}, but {describe(value)}")


def _convert_integer(value: int, target: Type) -> Value:
    if target == INT:
        return int(value)
    if isinstance(target, BitsOf):
        if value >> target.width == 0 or (target.width and value >> (target.width - 1) == -1):
            return make_bits([bool(value >> index & 1) for index in range(target.width)])
    elif value in (0, 1):
        return bool(value)
    raise PtenError(f"{value} does not fit in {show_type(target)}")


def wrapped(number: int) -> int:
    """`number` in 64 signed bits, where TableGen does its sums."""
    return (number + 2**63) % 2**64 - 2**63


def describe(value: Value) -> str:
    if isinstance(value, Record) and value.anonymous:
        return f"this is of type {show_type(value.type)}"
    return f"{shortened(show(value), 60)} is of type {show_type(type_of(value))}"


class _Conversion(Expr):
    __slots__ = ("operand", "size", "type")

    def __init__(self, operand: Expr, type: Type) -> None:
        self.operand = operand
        self.size = operand.size
        self.type = type

    def resolve(self, env: Env) -> Value:
        return convert(self.operand.resolve(env), self.type)

    def is_waiting(self, bound: frozenset[Variable] = frozenset()) -> bool:
        return self.operand.is_waiting(bound)

    def __str__(self) -> str:
        return f"!cast<{show_type(self.type)}>({self.operand})"
