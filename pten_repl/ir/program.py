"""A module of IR, with the weights that it refers to."""

import copy
import itertools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.builder import Builder
from pten_repl.ir.cloning import clone
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.operation import Block, Operation, Region
from pten_repl.ir.services import Displayable
from pten_repl.ir.verifier import verify


class Program(Displayable):
    """`module` is a `builtin.module` op; `weights` maps parameters' names to tensors."""

    _serials: ClassVar["itertools.count[int]"] = itertools.count()

    def __init__(
        self,
        module: Operation | None = None,
        weights: Mapping[str, Any] | None = None,
        name: str = "program",
        context: IrContext | None = None,
    ) -> None:
        self.module = module or new_module(context or current_context())
        self.weights: Mapping[str, Any] = {} if weights is None else weights
        self.name = name
        self.resources: Mapping[tuple[str, ...], object] = {}
        """What its file's `{-# ... #-}` section held besides the bytes of its constants."""
        self.serial = next(self._serials)
        self.context.programs.add(self)

    @staticmethod
    def around(op: Operation) -> "Program":
        """The program that `op` stands in."""
        op.check_alive()
        while outer := op.parent_op:
            op = outer
        known = next((each for each in op.context.programs if each.module is op), None)
        return known or Program(op)

    @property
    def context(self) -> IrContext:
        return self.module.context

    @property
    def body(self) -> Block:
        """The top-level block."""
        return self.module.regions[0].blocks[0]

    def builder(self) -> Builder:
        return Builder(self.body)

    def walk(self) -> Iterator[Operation]:
        """The module and every op inside it, in the order of the text."""
        return self.module.walk()

    def text(self, generic: bool = False, locations: bool = False) -> str:
        return self.module.text(generic, locations) + "\n"

    def verify(self) -> None:
        verify(self.module)

    def clone(self) -> "Program":
        """A copy that shares no op. It has its own table of weights, over the same tensors."""
        return self._with(copy.copy(self.weights))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Program":
        return self._with(copy.deepcopy(self.weights, memo))

    def _with(self, weights: Mapping[str, Any]) -> "Program":
        made = Program(clone(self.module), weights, self.name)
        made.resources = self.resources
        return made

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Program {self.name!r}, {sum(1 for _ in self.walk()) - 1:,} ops>"


def new_module(context: IrContext, body: Block | None = None) -> Operation:
    definition = context.find_op("builtin.module")
    return Operation(definition, (), (), DictionaryAttr.get(context), (Region([body or Block()]),))
