"""Classes, and the making of records from them: inheritance, `let` and late binding."""

from collections.abc import Callable, Sequence

from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, did_you_mean, shortened
from pten_repl.ir.source import Span
from pten_repl.ods.tablegen.conversion import convert
from pten_repl.ods.tablegen.operators import bits_of
from pten_repl.ods.tablegen.values import (
    STRING,
    Bits,
    BitsOf,
    Check,
    Env,
    Expr,
    FieldRef,
    Record,
    Type,
    Value,
    Variable,
    any_waiting,
    check_size,
    make_bits,
    resolve,
    resolve_all,
    show,
    size_of,
)

Arguments = dict[Variable, Value]

# An anonymous def inside a loop learns its name only when it is added.
OWN_NAME = Variable("NAME", STRING)


class Class(Record):
    """A class, or the head of a multiclass."""

    def __init__(self, name: str, span: Span) -> None:
        super().__init__(name, span)
        self.type = frozenset([self])
        self.parameters: dict[str, Variable] = {}
        self.defaults: Arguments = {}
        self.name_variable = Variable(f"{name}:NAME", STRING)


class ArgumentEnv(Env):
    """A class's arguments. A default may use other arguments, and is evaluated only if needed."""

    __slots__ = ("_defaults",)

    def __init__(self, cls: Class, arguments: Arguments) -> None:
        self.bindings = dict(arguments)
        self._defaults = cls.defaults

    def variable(self, variable: Variable) -> Value:
        if variable in self.bindings:
            return self.bindings[variable]
        if variable not in self._defaults:
            return variable
        value = self.bindings[variable] = resolve(self._defaults[variable], self)
        return value


class _FieldEnv(Env):
    """The last pass over a record, in which its fields read each other."""

    __slots__ = ("_record", "_started")

    def __init__(self, record: Record) -> None:
        self.bindings = {OWN_NAME: record.name}
        self._record = record
        self._started: dict[str, bool] = {}  # True once the field is finished.

    def field(self, reference: FieldRef) -> Value:
        self.settle(reference.name)
        value = self._record.fields.get(reference.name)
        return value if value is not None and self._started[reference.name] else reference

    def settle(self, name: str) -> None:
        if name not in self._started:
            self._started[name] = False
            if isinstance(value := self._record.fields.get(name), Expr):
                self._record.fields[name] = value.resolve(self)
            self._started[name] = True

    def finishing(self) -> Record:
        return self._record


def settled(value: Value, span: Span) -> Value:
    """`value` outside any record, given that no def it asks for will come."""
    return resolve(value, _FieldEnv(Record("", span)))


def inherit(record: Record, cls: Class, arguments: Arguments) -> None:
    env = ArgumentEnv(cls, arguments)
    if isinstance(record, Class):
        env.bindings[cls.name_variable] = record.name_variable
    else:
        env.bindings[cls.name_variable] = OWN_NAME if record.anonymous else record.pending_name
    for name in (*cls.classes, cls.name):
        if name in record.classes or cls is record:
            raise PtenError(f"{record.name!r} already derives from {name!r}")
    _merge(record, cls, env)


def _merge(record: Record, cls: Class, env: Env) -> None:
    shared = [name for name in record.fields if name in cls.fields]
    _absorb(record, cls)
    record.classes[cls.name] = cls
    for name in shared:
        assign(record, name, cls.fields[name])
    _substitute(record, env)


def _absorb(record: Record, other: Record) -> None:
    record.fields |= other.fields
    record.field_types = other.field_types | record.field_types
    record.field_spans |= other.field_spans
    record.loose_fields |= other.loose_fields
    record.checks += other.checks
    record.classes |= other.classes
    record.type = record.type | other.type if record.type else other.type


def _substitute(record: Record, env: Env) -> None:
    fields = record.fields
    for name, value in fields.items():
        if isinstance(value, Expr):
            fields[name] = value.resolve(env)
    if record.checks:
        record.checks = [substitute_check(check, env) for check in record.checks]


def substitute_check(check: Check, env: Env) -> Check:
    return Check(resolve(check.condition, env), resolve(check.message, env), check.span)


def substituted(pattern: Record, env: Env) -> Record:
    """A copy of `pattern` for one turn of a loop, or for one use of a multiclass."""
    record = Record(resolve(pattern.pending_name, env), pattern.span, anonymous=pattern.anonymous)
    record.spans = pattern.spans.copy()
    _absorb(record, pattern)
    _substitute(record, env)
    return record


def assign(record: Record, name: str, value: Value, bits: Sequence[int] | None = None) -> None:
    """`let name = value`, or `let name{bits} = value`."""
    if name not in record.fields:
        owner = "this record" if record.anonymous else repr(record.name)
        hint = did_you_mean(name, record.fields, f"declare it with a type, as in `string {name}`")
        raise PtenError(f"{owner} has no field {name!r}", hint=hint)
    if isinstance(value, FieldRef) and value.name == name and bits is None:
        raise PtenError(f"field {name!r} cannot be set to itself")
    declared = record.field_types[name]
    if bits is not None:
        if not isinstance(declared, BitsOf) or not all(0 <= bit < declared.width for bit in bits):
            raise PtenError(f"field {name!r} has no such bits")
        merged = bits_of(record.fields[name], declared.width)
        new = bits_of(convert(value, BitsOf(len(bits))), len(bits))
        for index, bit in zip(reversed(bits), new, strict=True):
            merged[index] = bit
        value = make_bits(merged)
    value = convert(value, declared)
    if isinstance(declared, BitsOf):
        value = make_bits(bits_of(value, declared.width))
    record.fields[name] = value


class Records:
    """Everything that a file defines. `load` may define a class or def that is missing."""

    def __init__(self, load: Callable[[str, str], str] = lambda keyword, name: name) -> None:
        self.classes: dict[str, Class] = {}
        self.defs: dict[str, Record] = {}
        self.dumps: list[str] = []
        self._load = load
        self._instances: dict[tuple[object, ...], Record] = {}
        self._anonymous = 0
        self._depth = 0
        self._spent = 0

    def find_class(self, name: str) -> Class | None:
        return self.classes.get(name) or self.classes.get(self._load("class", name))

    def find_def(self, name: str) -> Record | None:
        return self.defs.get(name) or self.defs.get(self._load("def", name))

    def derived_from(self, class_name: str) -> list[Record]:
        return [record for record in self.defs.values() if class_name in record.classes]

    def spend(self, count: int) -> None:
        """Count work towards the limit, so that no small file can run for ever."""
        self._spent += count
        check_size(self._spent)

    def spend_on(self, record: Record) -> None:
        """Count one pass over the fields of `record`."""
        self.spend(1 + size_of(record.fields.values()) // 32)

    def anonymous_name(self) -> str:
        self._anonymous += 1
        return f"anonymous_{self._anonymous - 1}"

    def add(self, record: Record) -> None:
        """Finish a def, whose every field must now be known."""
        if not isinstance(record.pending_name, str):
            raise PtenError(f"the name {record.name} cannot be resolved", at=record.span)
        if earlier := self.defs.get(record.name):
            if not record.anonymous:
                notes = [f"it was defined at {earlier.span}"]
                raise PtenError(f"{record.name!r} is already defined", at=record.span, notes=notes)
            record.pending_name = self.anonymous_name()
        self._finish(record)
        for name, value in record.fields.items():
            if isinstance(value, Expr) and not (
                name in record.loose_fields or isinstance(value, Bits)
            ):
                raise PtenError(
                    f"field {name!r} of {record.name!r} is stuck at {shortened(show(value))}",
                    at=record.span,
                    hint="it reads a field that is unset, or that reads it in turn",
                )

    def instance(self, cls: Class, arguments: Arguments) -> Value:
        """`cls<arguments>` as a value: one anonymous record for each distinct use."""
        values = arguments.values()
        if any_waiting(values):
            return _Instance(self, cls, arguments)
        key = (cls, *arguments, *values, *map(type, values))
        if record := self._instances.get(key):
            return record
        if self._depth == MAX_NESTING:
            hint = "a class that uses itself needs an !if that ends the recursion"
            raise PtenError(f"uses of {cls.name!r} nest deeper than {MAX_NESTING}", hint=hint)
        self._depth += 1
        self.spend_on(cls)
        record = Record(self.anonymous_name(), cls.span, anonymous=True)
        _merge(record, cls, ArgumentEnv(cls, arguments))
        self._finish(record)
        self._depth -= 1
        self._instances[key] = record
        return record

    def _finish(self, record: Record) -> None:
        self.spend_on(record)
        env = _FieldEnv(record)
        for name, value in record.fields.items():
            if isinstance(value, Expr):
                env.settle(name)
        self.defs[record.name] = record
        for check in record.checks:
            self.check(substitute_check(check, env))

    def check(self, check: Check) -> None:
        check = substitute_check(check, _FieldEnv(Record("", check.span)))
        message = check.message if isinstance(check.message, str) else show(check.message)
        if check.condition is None:
            self.dumps.append(message)
        elif isinstance(check.condition, Expr):
            raise PtenError(f"the condition {check.condition} cannot be resolved", at=check.span)
        elif not check.condition:
            raise PtenError(f"assertion failed: {message}", at=check.span)


class _Instance(Expr):
    __slots__ = ("arguments", "cls", "records", "size", "type")

    def __init__(self, records: Records, cls: Class, arguments: Arguments) -> None:
        self.records = records
        self.cls = cls
        self.arguments = arguments
        self.size = size_of(arguments.values())
        self.type: Type = cls.type

    def resolve(self, env: Env) -> Value:
        values = resolve_all(self.arguments.values(), env)
        return self.records.instance(self.cls, dict(zip(self.arguments, values, strict=True)))

    def is_waiting(self, bound: frozenset[Variable] = frozenset()) -> bool:
        return any_waiting(self.arguments.values(), bound)

    def __str__(self) -> str:
        return f"{self.cls.name}<{', '.join(map(show, self.arguments.values()))}>"
