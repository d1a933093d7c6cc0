"""Finding a program's value by its name, its number or its layer."""

import contextlib
import functools
import operator
from typing import Any

from pten_repl.execute.entry import find_entry
from pten_repl.ir.diagnostics import PtenError, did_you_mean, shortened
from pten_repl.ir.locations import FusedLoc, Location, NameLoc
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.types import TupleType
from pten_repl.tensors.desc_tensor import DescTensor
from pten_repl.text.printing import value_names

Address = str | int | Value | DescTensor | Operation


def check_is_program(thing: object) -> None:
    if not isinstance(thing, Program):
        hint = "make one with pten.parse(text) or pten.load(path)"
        raise PtenError(f"a program is needed, not {shortened(repr(thing), 60)}", hint=hint)


def layer_of(op: Operation) -> str | None:
    """The layer that made `op`: a path such as `/Encoder/Linear_2/`, or a name as `conv2d_3`."""
    location: Location = op.location
    while isinstance(location, FusedLoc) and location.locations:
        location = location.locations[0]
    return location.name if isinstance(location, NameLoc) else None


def find_value(program: Program, address: Address) -> DescTensor:
    """The value called `"linear_0.tmp_1"`, numbered `12` or `"%12"`, or made last by a layer.

    A layer is given by its path, or by any end of it that is unique.
    """
    return DescTensor(ValueIndex(program).find(address))


class ValueIndex:
    """A program's values as they were when it was made, for many look-ups."""

    def __init__(self, program: Program) -> None:
        check_is_program(program)
        self._module = program.module
        self._ops = list(program.walk())
        self._results = [result for op in self._ops for result in op.results]
        blocks = [block for op in self._ops for region in op.regions for block in region.blocks]
        self._values = [value for block in blocks for value in block.arguments] + self._results
        with contextlib.suppress(PtenError):  # Of several functions, none need be the entry.
            entry = find_entry(program).block
            self._values.sort(key=lambda value: value.block is entry)
        # The last of a name wins: ProgramDesc may write a variable many times.
        self._by_name = {value.name: value for value in self._values if value.name}

    @functools.cached_property
    def _printed(self) -> dict[str, Value]:
        names = value_names(self._module)
        groups = {names[value].removesuffix("#0"): value for value in self._values}
        return groups | {names[value]: value for value in self._values}

    def find(self, address: Any) -> Value:
        if isinstance(address, DescTensor | Operation | Value):
            return self._own(address)
        if not isinstance(address, str):
            try:
                address = str(operator.index(address))
            except TypeError:
                message = f"{shortened(repr(address), 60)} is not a name, a number or a layer"
                raise PtenError(message) from None
        name = address.strip().removeprefix("%")
        found = self._by_name.get(address) or self._printed.get(f"%{name}")
        found = found or self._by_name.get(name) or self._numbered(name) or self._layer_output(name)
        if found is None:
            layers = (layer.strip("/") for layer in map(layer_of, self._ops) if layer)
            names = {*self._by_name, *layers}
            hint = did_you_mean(name, names, "%pten show lists the values with their names")
            raise PtenError(f"the program has no value or layer {shortened(address)!r}", hint=hint)
        return found

    def _own(self, thing: DescTensor | Operation | Value) -> Value:
        if isinstance(thing, Operation):
            thing.check_alive()
            value = thing.results[0] if thing.results else None
        else:
            value = thing.value if isinstance(thing, DescTensor) else thing
        if value is None or value not in self._values:
            hint = "a copy of a program has values of its own: give a name instead"
            raise PtenError(f"{shortened(repr(thing))} is no value of this program", hint=hint)
        return value

    def _numbered(self, name: str) -> Value | None:
        """Paddle numbers every result in order, those that go by a name here too."""
        if name.isdecimal() and len(name) < 20 and int(name) < len(self._results):
            value = self._results[int(name)]
            return value if value.name and not value.name.isdecimal() else None
        return None

    def _layer_output(self, name: str) -> Value | None:
        wanted = f"/{name.strip('/')}/"
        last: dict[str, Operation] = {}
        for op in self._ops:
            path = f"/{(layer_of(op) or '').strip('/')}/"
            if op.results and wanted != "//" and wanted in path:
                last[path[: path.index(wanted) + len(wanted)]] = op
        if wanted not in last and len(last) > 1:
            message = f"{len(last)} layers are called {name!r}: {shortened(', '.join(last), 300)}"
            raise PtenError(message, hint="give more of its path")
        return _main_result(last.get(wanted) or last.popitem()[1]) if last else None


def _main_result(op: Operation) -> Value:
    """A layer that ends in unpacking a side result, as an LSTM's state is, means the main one."""
    if op.name == "builtin.split" and (maker := op.operands[0].op):
        first = maker.results[0]
        return op.results[0] if isinstance(first.type, TupleType) else first
    return op.results[0]
