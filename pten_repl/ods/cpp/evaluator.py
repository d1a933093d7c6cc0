"""C++ expressions as Python closures.

Logic has three values: a part that we cannot evaluate is undecided, is listed, and never makes a
predicate fail. The parts around it are still checked.
"""

import functools
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.uniqued import Uniqued
from pten_repl.ods.cpp.classes import BUILTIN_TESTS, HANDWRITTEN, OPAQUE, Test, spelling
from pten_repl.ods.cpp.dialect_functions import dialect_function
from pten_repl.ods.cpp.functions import (
    CONSTANTS,
    FUNCTIONS,
    METHODS,
    Undecided,
    items,
)
from pten_repl.ods.cpp.syntax import Node, parse, plain_name
from pten_repl.text.formats.class_format import VERBATIM

Bindings = Mapping[str, Any]
Thunk = Callable[[Bindings], Any]

# Where C++ would assert, as on a cast to the wrong class, the predicate is false.
MISUSE = AttributeError, TypeError, IndexError, ValueError, ArithmeticError, PtenError

_UNARY: dict[str, Callable[[Any], Any]] = {
    "!": operator.not_,
    "-": operator.neg,
    "~": operator.inv,
    "+": operator.pos,
}
_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    ">>": operator.rshift,
    "*": lambda a, b: +a * +b,
    "<<": lambda a, b: a << b % 64,
    "/": lambda a, b: a / b if float in (type(a), type(b)) else _quotient(a, b),
    "%": lambda a, b: a - b * _quotient(a, b),
    "[]": lambda each, index: items(each)[index],
}
_CONTEXTS = ("$_ctxt", "$_builder", "$_builder.getContext()")
_CASTS = ("cast", "dyn_cast", "dyn_cast_or_null", "dyn_cast_if_present", "cast_or_null")
_TESTS = (
    "isa",
    "isa_and_nonnull",
    "isa_and_present",
    "hasTrait",
    "hasPromiseOrImplementsInterface",
)


class Scope(Protocol):
    """What the records beside an expression add to C++'s own names."""

    def class_test(self, name: str) -> Test | None: ...
    def find_class(self, name: str) -> type[Uniqued] | None: ...
    def enum_case(self, name: str) -> int | None: ...


class Expression(NamedTuple):
    evaluate: Thunk
    unchecked: tuple[str, ...]

    def holds(self, bindings: Bindings) -> bool:
        return _truth(self.evaluate, bindings) is not False


def compile_expression(text: str, scope: Scope, variables: Iterable[str]) -> Expression:
    compiler = _Compiler(scope, set(variables))
    return Expression(compiler.part(parse(text)), tuple(compiler.unchecked))


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _truth(thunk: Thunk, bindings: Bindings) -> bool | None:
    try:
        value = thunk(bindings)
    except Undecided:
        return None
    except MISUSE:
        return False
    return value is not None and value != 0


def _undecided(bindings: Bindings) -> Any:
    raise Undecided


def _split(name: str) -> tuple[str, list[str]]:
    """`isa<A, B>` as its plain name and its template arguments."""
    head, _, rest = name.partition("<")
    arguments, _, tail = rest.rpartition(">")
    return plain_name(head + tail), [each.strip() for each in arguments.split(",") if arguments]


def _parameter_read_by(cls: type[Uniqued], getter: str) -> str | None:
    names = (parameter.name for parameter in cls.parameters)
    return next(
        (name for name in names if f"get{name}".replace("_", "").lower() == getter.lower()), None
    )


class _Unknown(Exception):
    """The expression uses a name that we do not know."""


class _Compiler:
    def __init__(self, scope: Scope, variables: set[str]) -> None:
        self._scope = scope
        self._variables = variables
        self.unchecked: dict[str, None] = {}

    def part(self, node: Node) -> Thunk:
        """`node`, or where it cannot be compiled, a part that is undecided."""
        try:
            return self._compile(node)
        except _Unknown:
            self._leave_unchecked(node)
            return _undecided

    def _leave_unchecked(self, node: Node) -> None:
        self.unchecked[" ".join(node.text.split())] = None

    def _compile(self, node: Node) -> Thunk:
        thunk: Thunk = getattr(self, f"_{node.kind}")(node)
        return thunk

    def _apply_to(self, function: Callable[..., Any], nodes: Sequence[Node]) -> Thunk:
        thunks = [self._compile(node) for node in nodes]
        return lambda bindings: function(*[thunk(bindings) for thunk in thunks])

    def _unknown(self, node: Node) -> Thunk:
        raise _Unknown

    def _literal(self, node: Node) -> Thunk:
        return lambda bindings: node.value

    def _list(self, node: Node) -> Thunk:
        return self._apply_to(lambda *values: values, node.children)

    def _name(self, node: Node) -> Thunk:
        if node.value in self._variables:
            return operator.itemgetter(node.value)
        name, classes = _split(node.value)
        value: Any
        if name in CONSTANTS:
            value = CONSTANTS[name]
        elif name == "IsaPred":
            value = self._instance_test(classes, node)
        elif (value := self._scope.enum_case(name)) is None:
            raise _Unknown
        return lambda bindings: value

    def _unary(self, node: Node) -> Thunk:
        return self._apply_to(_UNARY.get(node.value, lambda pointer: pointer), node.children)

    def _binary(self, node: Node) -> Thunk:
        if node.value not in ("&&", "||"):
            combine = _BINARY[node.value]
            return self._apply_to(lambda *values: functools.reduce(combine, values), node.children)
        parts, decisive = [self.part(child) for child in node.children], node.value == "||"

        def evaluate(bindings: Bindings) -> Any:
            is_open = False
            for part in parts:
                if (truth := _truth(part, bindings)) is decisive:
                    return decisive
                is_open |= truth is None
            return _undecided(bindings) if is_open else not decisive

        return evaluate

    def _choice(self, node: Node) -> Thunk:
        test, then, otherwise = map(self._compile, node.children)
        return lambda bindings: (then if test(bindings) else otherwise)(bindings)

    def _apply(self, node: Node) -> Thunk:
        return self._apply_to(operator.call, node.children)

    def _lambda(self, node: Node) -> Thunk:
        (parameters, names), outer = node.value, self._variables
        self._variables = outer.union(parameters, names)
        try:
            *values, result = map(self._compile, node.children)
        finally:
            self._variables = outer

        def call(bindings: Bindings, *arguments: Any) -> Any:
            inner = {**bindings, **dict(zip(parameters, arguments, strict=True))}
            for name, value in zip(names, values, strict=True):
                inner[name] = value(inner)
            return result(inner)

        return lambda bindings: functools.partial(call, bindings)

    def _call(self, node: Node) -> Thunk:
        name, classes = _split(node.value)
        if name in _TESTS or name in _CASTS:
            return self._class_operation(name, classes, node)
        if name == "static_cast" or re.fullmatch(r"u?int\d*(_t)?|unsigned|float|double", name):
            return self._apply_to(lambda value=0: value, node.children)
        if name.endswith("::get") and not node.children:
            raise _Unknown  # Even a context is missing: the record leaves this call unfinished.
        if function := FUNCTIONS.get(name) or dialect_function(name):
            return self._apply_to(function, node.children)
        if name.endswith("::get") and (cls := self._scope.find_class(name[:-5])):
            return self._construct(cls, node)
        raise _Unknown

    def _method(self, node: Node) -> Thunk:
        name, classes = _split(node.value)
        if name in _TESTS or name in _CASTS:
            return self._class_operation(name, classes, node)
        if name in ("getType", "getAttr") and classes:
            if cls := self._scope.find_class(classes[0]):
                return self._construct(cls, node)
            if build := FUNCTIONS.get(f"{plain_name(classes[0])}::get"):
                return self._apply_to(build, node.children)
            raise _Unknown
        known = METHODS.get(name)
        if (owner := self._cast_target(node.children[0])) is not None:
            cls = self._scope.find_class(owner)
            known = dialect_function(f"{plain_name(owner)}::{name}")
            if not known and not (cls and _parameter_read_by(cls, name)):
                raise _Unknown
        elif known is None:
            raise _Unknown

        def call(receiver: Any, *arguments: Any) -> Any:
            is_foreign = isinstance(receiver, Uniqued) and receiver.dialect_name != "builtin"
            if is_foreign and (parameter := _parameter_read_by(type(receiver), name)):
                return getattr(receiver, parameter)
            if known is None:
                raise Undecided
            try:
                return known(receiver, *arguments)
            except AttributeError:
                if is_foreign or receiver is None or isinstance(receiver, OPAQUE):
                    raise Undecided from None
                raise

        return self._apply_to(call, node.children)

    def _construct(self, cls: type[Uniqued], node: Node) -> Thunk:
        given = [child.text.strip() for child in node.children]
        if cls.assembly_format == VERBATIM and (given[1:] or given[0] not in _CONTEXTS):
            raise _Unknown
        return self._apply_to(functools.partial(_instance, cls), node.children)

    def _cast_target(self, node: Node) -> str | None:
        """The class of a dialect that `node` casts to, if it is such a cast."""
        name, classes = _split(node.value) if node.kind in ("call", "method") else ("", [])
        if name in _CASTS and classes and plain_name(classes[0]) not in BUILTIN_TESTS:
            is_enum = self._scope.class_test(classes[0]) and not self._scope.find_class(classes[0])
            return None if is_enum and classes[0].endswith("Attr") else classes[0]
        return None

    def _class_operation(self, name: str, classes: list[str], node: Node) -> Thunk:
        test = self._instance_test(classes, node)
        if name in _TESTS:
            return self._apply_to(test, node.children)

        def cast(thing: Any) -> Any:
            if test(thing):
                return thing
            if name == "cast":
                raise TypeError
            return None

        return self._apply_to(cast, node.children)

    def _instance_test(self, classes: list[str], node: Node) -> Test:
        tests = [self._class_test(name, node) for name in classes]
        return tests[0] if len(tests) == 1 else lambda thing: any(test(thing) for test in tests)

    def _class_test(self, name: str, node: Node) -> Test:
        plain = plain_name(name)
        if test := self._scope.class_test(name):
            return test
        if start := HANDWRITTEN.get(plain):
            return lambda thing: spelling(thing).startswith(start)
        self._leave_unchecked(node)

        def guess(thing: Any) -> bool:
            """No builtin type is of a dialect's class, though it may have any interface."""
            is_builtin = thing.dialect_name == "builtin" and not isinstance(thing, OPAQUE)
            return False if is_builtin and plain.endswith("Type") else bool(_undecided({}))

        return guess


def _instance(cls: Any, first: Any, *rest: Any) -> Any:
    """`Cls::get(...)`, whose first argument is the context unless that follows from the rest."""
    return cls(first, *rest) if isinstance(first, Uniqued) else cls(*rest, context=first)
