"""TableGen's types and values.

A value is `None` (unset, `?`), a `bool` (a bit), an `int`, a `str`, a `Record`, a `List`, a
`Bits` or a `Dag`. While it still waits for a variable, it is an `Expr`.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from pten_repl.ir.diagnostics import MAX_NESTING, PtenError
from pten_repl.ir.source import Span

MAX_EXPANSION = 1_000_000

BIT, INT, STRING, DAG = "bit", "int", "string", "dag"


class ListOf(NamedTuple):
    element: "Type"


class BitsOf(NamedTuple):
    width: int


# A record's type is the set of all its classes. `None`, the type of `?`, fits every type.
Type: TypeAlias = "str | ListOf | BitsOf | frozenset[Record] | None"
Value: TypeAlias = "int | str | Record | List | Bits | Dag | Expr | None"


class Code(str):
    """A string that was written `[{ like this }]`."""

    __slots__ = ()


class Env:
    """What a pass of substitution knows. It leaves the variables that it does not know."""

    __slots__ = ("bindings",)

    def __init__(self, bindings: "dict[Variable, Value]") -> None:
        self.bindings = bindings

    def variable(self, variable: "Variable") -> Value:
        return self.bindings.get(variable, variable)

    def field(self, reference: "FieldRef") -> Value:
        return reference

    def finishing(self) -> "Record | None":
        """The record, if this is its last pass: what is missing now will stay missing."""
        return None


class Expr:
    """A value that waits for a variable, a field or a record."""

    __slots__ = ()
    type: Type
    size: int = 0
    """How many values are below it. One that is shared counts each time, as resolving it does."""

    def resolve(self, env: Env) -> Value:
        raise NotImplementedError

    def is_waiting(self, bound: "frozenset[Variable]" = frozenset()) -> bool:
        """Whether a later pass may still change it. `"a" # ?` is stuck, not waiting."""
        return True


def resolve(value: Value, env: Env) -> Value:
    return value.resolve(env) if isinstance(value, Expr) else value


def resolve_all(values: Iterable[Value], env: Env) -> list[Value]:
    return [value.resolve(env) if isinstance(value, Expr) else value for value in values]


def any_waiting(values: Iterable[Value], bound: "frozenset[Variable]" = frozenset()) -> bool:
    for value in values:  # noqa: SIM110 (a generator costs twice as much)
        if isinstance(value, Expr) and value.is_waiting(bound):
            return True
    return False


class Variable(Expr):
    """A template argument or an iterator. Variables differ by identity, so none is captured."""

    __slots__ = ("name", "type")

    def __init__(self, name: str, type: Type) -> None:
        self.name = name
        self.type = type

    def resolve(self, env: Env) -> Value:
        return env.variable(self)

    def is_waiting(self, bound: "frozenset[Variable]" = frozenset()) -> bool:
        return self not in bound

    def __str__(self) -> str:
        return self.name


class FieldRef(Expr):
    """A field of the record being defined. It is read last, after every `let`."""

    __slots__ = ("name", "type")

    def __init__(self, name: str, type: Type) -> None:
        self.name = name
        self.type = type

    def resolve(self, env: Env) -> Value:
        return env.field(self)

    def __str__(self) -> str:
        return self.name


class Compound:
    """A list, bits or a dag. Those that hold an `Expr` are of a subclass that is one too."""

    __slots__ = ("depth", "items", "size", "type")

    def __init__(self, items: Sequence[Value], type: Type) -> None:
        self.items = tuple(items)
        self.type = type
        self.size = size_of(items)
        self.depth: int = 1
        if self.size > len(items):
            self.depth += max(
                (each.depth for each in items if isinstance(each, Compound)), default=0
            )
        if self.depth > MAX_NESTING:
            raise PtenError(f"values nest deeper than {MAX_NESTING}")

    def __iter__(self) -> Iterator[Value]:
        return iter(self.items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Compound) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self.items)

    def _key(self) -> tuple[object, ...]:
        return self.type, self.items

    def is_waiting(self, bound: frozenset[Variable] = frozenset()) -> bool:
        return any_waiting(self.items, bound)


_NESTED = Compound, Expr


def size_of(values: Collection[Value]) -> int:
    size = len(values)
    for value in values:
        if isinstance(value, _NESTED):
            size += value.size
    check_size(size)
    return size


class List(Compound):
    __slots__ = ()

    @property
    def element(self) -> Type:
        assert isinstance(self.type, ListOf)
        return self.type.element

    def __str__(self) -> str:
        return f"[{', '.join(map(show, self.items))}]"


class Bits(Compound):
    """Its items run from the lowest bit."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"{{ {', '.join(map(show, reversed(self.items)))} }}"


class Dag(Compound):
    """`items` and `labels` hold the operator first, then the arguments."""

    __slots__ = ("labels",)

    def __init__(self, items: Sequence[Value], labels: Sequence[str | None]) -> None:
        super().__init__(items, DAG)
        self.labels = tuple(labels)

    @property
    def operator(self) -> Value:
        return self.items[0]

    @property
    def arguments(self) -> list[tuple[Value, str | None]]:
        return list(zip(self.items[1:], self.labels[1:], strict=True))

    def _key(self) -> tuple[object, ...]:
        return self.items, self.labels

    def __str__(self) -> str:
        head = show(self.operator) + (f":{self.labels[0]}" if self.labels[0] else "")
        rest = ", ".join(
            show(item) + (f":${name}" if name else "") for item, name in self.arguments
        )
        return f"({head} {rest})" if rest else f"({head})"


class _OpenList(List, Expr):
    __slots__ = ()

    def resolve(self, env: Env) -> Value:
        return make_list(resolve_all(self.items, env), self.element)


class _OpenBits(Bits, Expr):
    __slots__ = ()

    def resolve(self, env: Env) -> Value:
        bits = resolve_all(self.items, env)
        if env.finishing():  # A bit of an unset field goes on naming that field.
            bits = [old if new is None else new for old, new in zip(self.items, bits, strict=True)]
        return make_bits(bits)


class _OpenDag(Dag, Expr):
    __slots__ = ()

    def resolve(self, env: Env) -> Value:
        return make_dag(resolve_all(self.items, env), self.labels)


def _is_open(items: Sequence[Value]) -> bool:
    for item in items:  # noqa: SIM110
        if isinstance(item, Expr):
            return True
    return False


def make_list(items: Sequence[Value], element: Type) -> List:
    return (_OpenList if _is_open(items) else List)(items, ListOf(element))


def make_bits(items: Sequence[Value]) -> Bits:
    return (_OpenBits if _is_open(items) else Bits)(items, BitsOf(len(items)))


def make_dag(items: Sequence[Value], labels: Sequence[str | None]) -> Dag:
    return (_OpenDag if _is_open(items) else Dag)(items, labels)


def check_size(count: int) -> None:
    if count > MAX_EXPANSION:
        raise PtenError(f"this expands past the limit of {MAX_EXPANSION:,} records or elements")


class Check(NamedTuple):
    """An `assert`, or with no condition a `dump`."""

    condition: Value
    message: Value
    span: Span


class Record:
    """A class, a def, or the pattern of a def inside a loop or a multiclass."""

    def __init__(self, name: Value, span: Span, *, anonymous: bool = False) -> None:
        self.pending_name = name
        self.anonymous = anonymous
        self.spans = [span]  # The def, then each defm that led to it.
        self.fields: dict[str, Value] = {}
        self.field_types: dict[str, Type] = {}
        self.field_spans: dict[str, Span] = {}
        self.loose_fields: frozenset[str] = frozenset()  # Marked `field`: may stay unresolved.
        self.classes: dict[str, Record] = {}  # Every ancestor, the most basic first.
        self.type: frozenset[Record] = frozenset()
        self.checks: list[Check] = []

    @property
    def name(self) -> str:
        name = self.pending_name
        return name if isinstance(name, str) else show(name)

    @property
    def span(self) -> Span:
        return self.spans[-1]

    def is_a(self, class_name: str) -> bool:
        return class_name in self.classes

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<record {self.name}>"


def type_of(value: Value) -> Type:
    if isinstance(value, str):
        return STRING
    if isinstance(value, int):
        return BIT if isinstance(value, bool) else INT
    return None if value is None else value.type


def show(value: Value) -> str:
    """`value` as LLVM prints it."""
    if isinstance(value, str):
        return f"[{{{value}}}]" if isinstance(value, Code) else f'"{value}"'
    if isinstance(value, int):
        return str(int(value))
    return "?" if value is None else str(value)


def show_type(type: Type) -> str:
    if isinstance(type, ListOf):
        return f"list<{show_type(type.element)}>"
    if isinstance(type, BitsOf):
        return f"bits<{type.width}>"
    if isinstance(type, frozenset):
        inherited = {name for each in type for name in each.classes}
        names = sorted(each.name for each in type if each.name not in inherited)
        return names[0] if len(names) == 1 else f"{{{', '.join(names)}}}"
    return type or "?"
