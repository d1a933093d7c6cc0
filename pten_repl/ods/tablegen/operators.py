"""The operators that need all their operands: most bang operators, `.field`, `[i]` and `{i}`."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from pten_repl.ir.diagnostics import PtenError, counted, did_you_mean
from pten_repl.ods.tablegen.calls import Operator
from pten_repl.ods.tablegen.conversion import common_type, convert, describe, wrapped
from pten_repl.ods.tablegen.values import (
    BIT,
    DAG,
    INT,
    STRING,
    Bits,
    BitsOf,
    Code,
    Dag,
    Expr,
    List,
    ListOf,
    Record,
    Type,
    Value,
    check_size,
    make_dag,
    make_list,
    show,
    show_type,
    type_of,
)

LIST = ListOf(None)
RECORD: Type = frozenset()


BANG: dict[str, Operator] = {}


def _bang(
    name: str, parameters: tuple[Type, ...], result: "Type | Callable[..., Type]", **options: Any
) -> Callable[[Callable[..., Any]], Operator]:
    return lambda fold: BANG.setdefault(name, Operator(name, fold, parameters, result, **options))


def element_type(type: Type, *_: Type) -> Type:
    return type.element if isinstance(type, ListOf) else None


def _first(type: Type, *_: Type) -> Type:
    return type


# Integers


def _arithmetic(combine: Callable[[int, int], int], *numbers: int) -> int:
    return functools.reduce(lambda a, b: wrapped(combine(a, b)), map(int, numbers))


def _divide(a: int, b: int) -> int:
    if b == 0:
        raise PtenError("division by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


for _name, _combine in {
    "add": operator.add,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "sub": operator.sub,
    "div": _divide,
    "shl": lambda a, b: a << b % 64,
    "sra": lambda a, b: a >> b % 64,
    "srl": lambda a, b: a % 2**64 >> b % 64,
}.items():
    _variadic = _name in ("add", "mul", "and", "or", "xor")
    _bang(_name, (INT, INT), INT, variadic=_variadic)(functools.partial(_arithmetic, _combine))

_bang("not", (INT,), INT)(lambda number: int(not number))


@_bang("logtwo", (INT,), INT)
def _log_two(number: int) -> int:
    if number <= 0:
        raise PtenError(f"!logtwo needs a positive number, not {number}")
    return number.bit_length() - 1


def _comparison_type(first: Type, second: Type) -> Type:
    if isinstance(shared := common_type(first, second), ListOf) or shared == DAG:
        raise PtenError(f"cannot compare values of type {show_type(shared)}")
    return BIT


def _compare(test: Callable[[Any, Any], bool], *pair: Value) -> Any:
    if any(isinstance(each, Expr) for each in pair):
        return NotImplemented
    try:
        return test(*(convert(each, INT) if isinstance(each, Bits) else each for each in pair))
    except TypeError:
        raise PtenError("only numbers and strings have an order") from None


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    _test = functools.partial(_compare, getattr(operator, _name))
    _bang(_name, (None, None), _comparison_type)(_test)


# Strings


def _joined(separator: str, parts: Sequence[str]) -> str:
    check_size((sum(map(len, parts)) + len(separator) * len(parts)) // 16)
    text = separator.join(parts)
    return Code(text) if Code in map(type, parts) else text


@_bang("strconcat", (STRING, STRING), STRING, variadic=True)
def concatenate(*parts: str) -> str:
    return _joined("", parts)


@_bang("interleave", (LIST, STRING), STRING)
def _interleave(items: List, separator: str) -> Any:
    if isinstance(items, Expr) or None in items.items:
        return NotImplemented
    return _joined(separator, [v if isinstance(v, str) else show(convert(v, INT)) for v in items])


@_bang("substr", (STRING, INT, INT), STRING, optional=1)
def _substring(text: str, start: int, length: int = 2**63) -> str:
    if not 0 <= start <= len(text) or length < 0:
        raise PtenError(f"!substr reaches outside a string of length {len(text)}")
    return type(text)(text[start : start + length])


@_bang("find", (STRING, STRING, INT), INT, optional=1)
def _find(text: str, part: str, start: int = 0) -> int:
    if not 0 <= start <= len(text):
        raise PtenError(f"!find starts outside a string of length {len(text)}")
    return text.find(part, start)


@_bang("subst", (None, None, None), lambda old, new, value: value)
def _substitute(old: Value, new: Value, value: Value) -> Any:
    if isinstance(old, str) and isinstance(new, str) and isinstance(value, str):
        return str(_joined(new, value.split(old) if old else [value]))
    if isinstance(old, Record) and isinstance(new, Record) and isinstance(value, Record):
        return new if value is old else value
    raise PtenError("!subst takes three strings or three records")


_bang("tolower", (STRING,), STRING)(str.lower)
_bang("toupper", (STRING,), STRING)(str.upper)
_bang("initialized", (None,), INT, takes_unset=True)(lambda value: int(value is not None))


@_bang("repr", (None,), STRING, takes_unset=True)
def _represent(value: Value) -> Any:
    if not isinstance(value, Record):
        return NotImplemented if isinstance(value, Expr) else show(value)
    lines = [f"{value.name} {{" + ("\t// " + " ".join(value.classes) if value.classes else "")]
    for name, held in sorted(value.fields.items(), key=lambda f: f[0] not in value.loose_fields):
        kind = "code" if isinstance(held, Code) else show_type(value.field_types[name])
        lines.append(f"  {'field ' * (name in value.loose_fields)}{kind} {name} = {show(held)};")
    return "\n".join([*lines, "}\n"])


@functools.partial(
    Operator, "cast", parameters=(None,), result=STRING, spelling="!cast<string>({})"
)
def to_string(value: Value) -> Any:
    if isinstance(value, Expr):
        return NotImplemented
    if isinstance(value, str | Record):
        return value if isinstance(value, str) else value.name
    if isinstance(value, List | Dag):
        raise PtenError(f"cannot make a string of it: {describe(value)}")
    return show(convert(value, INT))


# Lists


@_bang("size", (None,), INT)
def _size(value: Value) -> int:
    if isinstance(value, str):
        return len(value)
    if isinstance(value, List | Dag):
        return len(value.items) - isinstance(value, Dag)
    raise PtenError(f"expected a list, a dag or a string, but {describe(value)}")


_bang("empty", (None,), INT)(lambda value: int(_size.fold(value) == 0))


@_bang("listconcat", (LIST, LIST), lambda *each: functools.reduce(common_type, each), variadic=True)
def concatenate_lists(*lists: List) -> List:
    check_size(sum(each.size for each in lists))
    element = next((each.element for each in lists if each.element is not None), None)
    items = [item for each in lists for item in each.items]
    if not isinstance(element, frozenset):
        items = [convert(item, element) for item in items]
    return make_list(items, element)


@_bang("listsplat", (None, INT), lambda value, count: ListOf(value), takes_unset=True)
def _splat(value: Value, count: int | None) -> List:
    if count is None or count < 0:
        raise PtenError(f"!listsplat cannot repeat a value {show(count)} times")
    check_size(count)
    return make_list([value] * count, type_of(value))


@_bang("listremove", (LIST, LIST), _first)
def _remove(items: List, unwanted: List) -> Any:
    if isinstance(items, Expr) or isinstance(unwanted, Expr):
        return NotImplemented
    dropped = set(unwanted)
    return make_list([item for item in items if item not in dropped], items.element)


@_bang("listflatten", (LIST,), lambda t: e if isinstance(e := element_type(t), ListOf) else t)
def _flatten(items: List) -> Value:
    if not isinstance(inner := items.element, ListOf):
        return items
    return concatenate_lists(make_list([], inner.element), make_list([], inner.element), *items)


@_bang("range", (None, INT, INT), ListOf(INT), optional=2)
def _range(first: Value, *rest: int) -> List:
    start = len(first.items) if isinstance(first, List) and not rest else convert(first, INT)
    if not isinstance(start, int) or rest[1:] == (0,):
        raise PtenError("!range needs numbers, and a step that is not 0")
    numbers = range(start, *rest)
    check_size(len(numbers[: 2**31]))
    return make_list(numbers, INT)


@functools.partial(Operator, "range", parameters=(INT, INT), result=ListOf(INT), spelling="{}...{}")
def closed_range(first: int, last: int) -> Value:
    step = 1 if first <= last else -1
    return _range(first, last + step, step)


@functools.partial(
    Operator, "index", parameters=(LIST, INT), result=element_type, spelling="{}[{}]"
)
def list_item(items: List, index: int) -> Value:
    if not 0 <= index < len(items.items):
        raise PtenError(f"a list of {counted(len(items.items), 'element')} has no element {index}")
    return items.items[index]


@functools.partial(
    Operator, "slice", parameters=(LIST, ListOf(INT)), result=_first, spelling="{}[{}]"
)
def list_slice(items: List, indices: List) -> Any:
    if isinstance(indices, Expr):
        return NotImplemented
    return make_list([list_item(items, index) for index in indices], items.element)


_bang("head", (LIST,), element_type)(lambda items: list_item(items, 0))


@_bang("tail", (LIST,), _first)
def _tail(items: List) -> List:
    if not items.items:
        raise PtenError("an empty list has no tail")
    return make_list(items.items[1:], items.element)


# Bits and records

bit_at = Operator(
    "bit",
    lambda bits, index: bits.items[index] if isinstance(bits, Bits) else bool(bits >> index & 1),
    (None, INT),
    BIT,
    spelling="{}{{{}}}",
)


def bits_of(value: Value, width: int) -> list[Value]:
    return [None if value is None else bit_at(value, index) for index in range(width)]


def width_of(value: Value) -> int:
    type = type_of(value)
    if isinstance(type, BitsOf):
        return type.width
    if type != INT:
        raise PtenError(f"expected bits or int, but {describe(value)}")
    return 64


def _read_field(record: Record, name: str) -> Any:
    value = record.fields.get(name, NotImplemented)
    return NotImplemented if isinstance(value, Expr) else value


_field = Operator("field", _read_field, (RECORD, STRING), None, spelling="{}.{}")


def field_of(value: Value, name: str) -> Value:
    classes = type_of(value)
    if not isinstance(classes, frozenset):
        raise PtenError(f"only records have fields, but {describe(value)}")
    owners = [value] if isinstance(value, Record) else classes
    # Where a class redeclares a field, its first type stands, so any owner will do.
    for owner in owners:
        if name in owner.field_types:
            return _field.apply((value, name), owner.field_types[name])
    hint = did_you_mean(name, (field for owner in owners for field in owner.fields))
    raise PtenError(f"there is no field {name!r}: {describe(value)}", hint=hint)


# Dags


@_bang("con", (DAG, DAG), DAG, variadic=True)
def _concatenate_dags(*dags: Dag) -> Any:
    heads = list(dict.fromkeys(dag.operator for dag in dags if dag.operator is not None))
    if any(isinstance(head, Expr) for head in heads):
        return NotImplemented
    if len(heads) > 1:
        raise PtenError(f"!con needs one operator, not {show(heads[0])} and {show(heads[1])}")
    check_size(sum(dag.size for dag in dags))
    items = [heads[0] if heads else None, *(item for dag in dags for item in dag.items[1:])]
    return make_dag(items, [None, *(label for dag in dags for label in dag.labels[1:])])


@_bang("dag", (None, LIST, ListOf(STRING)), DAG, takes_unset=True)
def _dag(head: Value, items: List | None, labels: List | None) -> Any:
    if isinstance(labels, Expr):
        return NotImplemented
    lengths = {len(each.items) for each in (items, labels) if each is not None}
    if len(lengths) != 1:
        raise PtenError("!dag needs as many names as arguments")
    unset = [None] * lengths.pop()
    names = [label if isinstance(label, str) else None for label in labels or unset]
    return make_dag([head, *(items or unset)], [None, *names])


def _position(dag: Dag, key: Value) -> int:
    if isinstance(key, str) and key in dag.labels[1:]:
        return dag.labels.index(key, 1)
    if isinstance(key, int) and 0 <= key < len(dag.items) - 1:
        return key + 1
    raise PtenError(f"the dag has no argument {show(key)}")


def _replaced(items: Sequence[Any], index: int, new: Value) -> list[Any]:
    return [*items[:index], new, *items[index + 1 :]]


_bang("getdagop", (DAG,), RECORD)(lambda dag: dag.operator)
_bang("getdagarg", (DAG, None), None)(lambda dag, key: dag.items[_position(dag, key)])
_bang("getdagname", (DAG, INT), STRING)(lambda dag, key: dag.labels[_position(dag, key)])
_bang("setdagop", (DAG, RECORD), DAG)(
    lambda dag, head: make_dag(_replaced(dag.items, 0, head), _replaced(dag.labels, 0, None))
)
_bang("setdagarg", (DAG, None, None), DAG, takes_unset=True)(
    lambda dag, key, new: (
        make_dag(_replaced(dag.items, _position(dag, key), new), dag.labels)
        if dag
        else NotImplemented
    )
)
_bang("setdagname", (DAG, None, STRING), DAG)(
    lambda dag, key, name: make_dag(dag.items, _replaced(dag.labels, _position(dag, key), name))
)
BANG |= {"getop": BANG["getdagop"], "setop": BANG["setdagop"]}
