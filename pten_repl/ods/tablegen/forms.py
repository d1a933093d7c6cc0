"""The operators that choose, bind a variable or look up a record, and so cannot be plain calls."""

import functools
from collections.abc import Callable, Sequence

from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ods.tablegen.calls import Operator
from pten_repl.ods.tablegen.conversion import common_type, convert, is_convertible
from pten_repl.ods.tablegen.operators import element_type, to_string
from pten_repl.ods.tablegen.records import Records
from pten_repl.ods.tablegen.values import (
    INT,
    STRING,
    Dag,
    Env,
    Expr,
    FieldRef,
    List,
    Record,
    Type,
    Value,
    Variable,
    any_waiting,
    make_dag,
    make_list,
    resolve,
    resolve_all,
    show,
    show_type,
    size_of,
    type_of,
)


class _Choice(Expr):
    """`!if` and `!cond`. Only the chosen value is evaluated, which lets a class recurse."""

    __slots__ = ("conditions", "size", "type", "values")

    def __init__(self, conditions: Sequence[Value], values: Sequence[Value], type: Type) -> None:
        self.conditions = conditions
        self.values = values
        self.size = size_of([*conditions, *values])
        self.type = type

    def resolve(self, env: Env) -> Value:
        for index, condition in enumerate(self.conditions):
            condition = resolve(condition, env)
            if not isinstance(condition, int):
                conditions = [condition, *resolve_all(self.conditions[index + 1 :], env)]
                return _Choice(conditions, resolve_all(self.values[index:], env), self.type)
            if condition:
                return resolve(self.values[index], env)
        raise PtenError("no condition of !cond holds", hint="end it with `true: ...`")

    def is_waiting(self, bound: frozenset[Variable] = frozenset()) -> bool:
        return any_waiting([*self.conditions, *self.values], bound)

    def __str__(self) -> str:
        if self.conditions[1:] == [True]:
            return f"!if({', '.join(map(show, [self.conditions[0], *self.values]))})"
        cases = zip(self.conditions, self.values, strict=True)
        return f"!cond({', '.join(f'{show(test)}: {show(value)}' for test, value in cases)})"


def choose(conditions: Sequence[Value], values: Sequence[Value]) -> Value:
    type = functools.reduce(common_type, map(type_of, values))
    tests = [each if isinstance(each, int) else convert(each, INT) for each in conditions]
    choice = _Choice(tests, [convert(value, type) for value in values], type)
    return choice if isinstance(tests[0], Expr) else choice.resolve(Env({}))


class _Hiding(Env):
    """An environment inside a loop's body, whose own variables it must leave alone."""

    __slots__ = ("_hidden", "_outer")

    def __init__(self, outer: Env, hidden: Sequence[Variable]) -> None:
        self._outer = outer
        self._hidden = hidden

    def variable(self, variable: Variable) -> Value:
        return variable if variable in self._hidden else self._outer.variable(variable)

    def field(self, reference: FieldRef) -> Value:
        return self._outer.field(reference)

    def finishing(self) -> Record | None:
        return self._outer.finishing()


class _Turn(Env):
    """One turn of a loop."""

    __slots__ = ("_outer",)

    def __init__(self, outer: Env, bindings: dict[Variable, Value]) -> None:
        self._outer = outer
        self.bindings = bindings

    def finishing(self) -> Record | None:
        return self._outer.finishing()


class Comprehension(Expr):
    """`!foreach`, `!filter` or `!foldl`. The operands are the sequence, after a fold's start."""

    __slots__ = ("body", "name", "operands", "records", "size", "type", "variables")

    def __init__(
        self,
        records: Records,
        name: str,
        variables: Sequence[Variable],
        operands: Sequence[Value],
        body: Value,
        type: Type,
    ) -> None:
        self.records = records
        self.name = name
        self.variables = variables
        self.operands = operands
        self.body = body
        self.size = size_of([*operands, body])
        self.type = type

    def resolve(self, env: Env) -> Value:
        operands = resolve_all(self.operands, env)
        body = resolve(self.body, _Hiding(env, self.variables))
        loop = Comprehension(self.records, self.name, self.variables, operands, body, self.type)
        return loop.run(env)

    def run(self, env: Env) -> Value:
        sequence = self.operands[-1]
        if isinstance(sequence, Dag):
            return self._map_dag(sequence, env)
        if not isinstance(sequence, List):
            return self
        if self.name == "foldl":
            return functools.reduce(functools.partial(self._turn, env), sequence, self.operands[0])
        results = [self._turn(env, item) for item in sequence]
        if self.name == "filter":
            if not all(isinstance(keep, int) for keep in results):
                return self
            results = [item for item, keep in zip(sequence, results, strict=True) if keep]
        return make_list(results, element_type(self.type))

    def _turn(self, env: Env, *values: Value) -> Value:
        result = resolve(self.body, _Turn(env, dict(zip(self.variables, values, strict=True))))
        self.records.spend(1 + size_of([self.body]) // 8 + _weight(result))
        return result

    def _map_dag(self, dag: Dag, env: Env) -> Dag:
        items = [
            self._map_dag(item, env) if isinstance(item, Dag) else self._turn(env, item)
            for item in dag
        ]
        return make_dag(items, dag.labels)

    def is_waiting(self, bound: frozenset[Variable] = frozenset()) -> bool:
        inner = bound.union(self.variables)
        return any_waiting(self.operands, bound) or any_waiting([self.body], inner)

    def __str__(self) -> str:
        parts = [*self.operands, *self.variables]
        ordered = parts if self.name == "foldl" else parts[::-1]
        return f"!{self.name}({', '.join(map(show, [*ordered, self.body]))})"


def _weight(value: Value) -> int:
    """What building `value` cost, in turns of a loop."""
    if isinstance(value, List | Dag):
        return value.size // 32
    return len(value) // 4096 if isinstance(value, str) else 0


class Lookup(Expr):
    """`!cast<Class>(name)`, or with `test`, `!exists<Class>(name)`. The def may come later."""

    __slots__ = ("classes", "name", "records", "size", "test", "type")

    def __init__(self, records: Records, name: Value, classes: Type, *, test: bool = False) -> None:
        self.records = records
        self.name = name
        self.classes = classes
        self.test = test
        self.size = size_of([name])
        self.type = INT if test else classes

    def resolve(self, env: Env) -> Value:
        name, own = resolve(self.name, env), env.finishing()
        if isinstance(name, str):
            found = own if own and own.name == name else self.records.find_def(name)
            if self.test and (found or own):
                return int(found is not None and is_convertible(found.type, self.classes))
            if found:
                return convert(found, self.classes)
            if own:
                hint = did_you_mean(name, self.records.defs)
                raise PtenError(f"there is no record named {name!r}", hint=hint)
        return Lookup(self.records, name, self.classes, test=self.test)

    def __str__(self) -> str:
        return f"!{'exists' if self.test else 'cast'}<{show_type(self.classes)}>({show(self.name)})"


def cast(records: Records, value: Value, target: Type) -> Value:
    if target == STRING:
        return value if type_of(value) == STRING else to_string(value)
    if isinstance(target, frozenset) and type_of(value) == STRING:
        return Lookup(records, value, target).resolve(Env({}))
    if isinstance(target, frozenset) and isinstance(type_of(value), frozenset):
        # A cast down may fail in the arm of an !if that is then not taken, so it only waits.
        return _typed(
            "cast", lambda v: v if _has_type(v, target) else NotImplemented, target, value
        )
    return convert(value, target)


def is_instance(value: Value, target: Type) -> Value:
    if value is not None and is_convertible(type_of(value), target) and type_of(value) is not None:
        return 1
    return _typed("isa", lambda known: int(_has_type(known, target)), INT, value)


def if_instance(value: Value, target: Type) -> Value:
    """`value` if it is of type `target`, or else unset."""
    return _typed("getdagarg", lambda v: v if _has_type(v, target) else None, target, value)


def _has_type(value: Value, target: Type) -> bool:
    return value is not None and is_convertible(type_of(value), target)


def _typed(name: str, fold: Callable[[Value], object], result: Type, value: Value) -> Value:
    return Operator(name, fold, (None,), result, takes_unset=True)(value)
