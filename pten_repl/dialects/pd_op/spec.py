"""The `pd_op` dialect's collector, and what its ops have beyond other dialects' ops."""

import copy
import dataclasses
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pten_repl.define.annotations import Tensor, schema_of
from pten_repl.define.op import Op
from pten_repl.define.spec import DialectSpec
from pten_repl.dialects.pd_op.attributes import pir_kind
from pten_repl.dialects.pd_op.operands import UnforeseeableError
from pten_repl.dialects.pd_op.samples import Sample
from pten_repl.ir.definitions import OpDef, Trait
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Operation
from pten_repl.ir.rules import Rule
from pten_repl.ir.types import TensorType, TupleType
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.backends import Array
from pten_repl.tensors.inference import CostRule, ShapeRule

Function = Callable[..., Any]


class _ShapeRule(ShapeRule):
    def check(self, op: Operation) -> None:
        types = [value.type for value in op.operands + op.results]
        # The tensors in a tensor array are not held to its type.
        if any(type_.dialect_name == "pd_op" or lacks_rank(type_) for type_ in types):
            return
        try:
            super().check(op)
        except PtenError as error:
            if not is_unforeseeable(error):
                raise

    def on_tensors(
        self, definition: OpDef, groups: Sequence[Sequence[Any]], attrs: Mapping[str, Any]
    ) -> list[Any]:
        are_tensors = all(isinstance(each, Tensor | list) for group in groups for each in group)
        return super().on_tensors(definition, groups, attrs) if are_tensors else []


def lacks_rank(type_: Type) -> bool:
    if isinstance(type_, TupleType):
        return any(map(lacks_rank, type_.types))
    return isinstance(type_, TensorType) and type_.shape is None


def is_unforeseeable(error: BaseException | None) -> bool:
    while error and not isinstance(error, UnforeseeableError):
        error = error.__context__
    return error is not None


class PaddleOp(Op):
    samples: Sequence[Sample] = ()
    overwrites: int | None = None
    """The operand that Paddle's op overwrites with the first result. Ours leaves it alone."""
    pir_names: Mapping[str, str] = {}
    """Paddle's name for each attribute whose name Python reserves."""
    in_paddle3 = True
    twin: "PaddleOp | None" = None
    """The op of the same name with a trailing underscore, which shares its rules."""

    @property
    def pir_kinds(self) -> dict[str, str]:
        """How a file holds each attribute: see `attributes.pir_kind`."""
        return {each.name: pir_kind(each.constraint) for each in self.schema.attributes}

    def attach(self, rule: Rule) -> None:
        super().attach(rule)
        if self.twin:
            shared = copy.copy(rule)
            shared.name = self.twin.name
            self.twin.attach(shared)


class PaddleSpec(DialectSpec):
    ops: dict[str, PaddleOp]  # type: ignore[assignment]

    def add_op(self, schema: OpDef, function: Function | None = None) -> PaddleOp:
        self.ops[schema.mnemonic] = op = PaddleOp(schema, function)
        return op

    def op(  # type: ignore[override]
        self,
        *traits: Trait,
        name: str | None = None,
        results: Sequence[str] = (),
        inplace: bool = False,
        flops: Function | None = None,
        **facts: Any,
    ) -> Callable[[Function], PaddleOp]:
        """The signature is the schema, the body is shape inference, the docstring is the page.

        `inplace` adds the twin with a trailing underscore, `flops` is as for a `CostRule`, and
        `facts` are fields of `PaddleOp`.
        """

        def decorate(function: Function) -> PaddleOp:
            schema = schema_of(f"pd_op.{name or function.__name__}", function, traits, results)
            op = self.add_op(schema, function)
            vars(op).update(facts)
            if inplace:
                op.twin = self._twin_of(op, facts)
            op.attach(_ShapeRule(op.name, function))
            if flops:
                op.attach(CostRule(op.name, flops))
            return op

        return decorate

    def shaped(
        self, rule: Function, *traits: Trait, **options: Any
    ) -> Callable[[Function], PaddleOp]:
        """An op with one result and a shared shape `rule`, defined by its kernel alone."""

        def decorate(kernel: Function) -> PaddleOp:
            def infer(*operands: Any, **attrs: Any) -> Any:
                return rule(*operands, **attrs)

            infer.__name__, infer.__doc__ = kernel.__name__, kernel.__doc__
            vars(infer)["__signature__"] = _over_tensors(inspect.signature(kernel))
            op = self.op(*traits, **options)(infer)
            op.kernel(kernel)
            return op

        return decorate

    def alias(self, name: str, op: PaddleOp, summary: str, **facts: Any) -> PaddleOp:
        """An op with the schema of `op`, and with the rules that `op` has by now."""
        schema = dataclasses.replace(op.schema, name=f"pd_op.{name}", summary=summary)
        alias = self.add_op(schema, op.function)
        vars(alias).update(facts)
        for rule in map(copy.copy, op.rules):
            rule.name = alias.name
            alias.attach(rule)
        return alias

    def _twin_of(self, op: PaddleOp, facts: Mapping[str, Any]) -> PaddleOp:
        summary = f"`{op.schema.mnemonic}`, which Paddle runs in place; here the operand is kept."
        return self.alias(
            f"{op.schema.mnemonic}_", op, summary, **{"overwrites": 0, **facts, "samples": ()}
        )


_OVER_TENSORS = {Array: Tensor, Array | None: Tensor | None}


def _over_tensors(signature: inspect.Signature) -> inspect.Signature:
    parameters = [
        each.replace(annotation=_OVER_TENSORS.get(each.annotation, each.annotation))
        for each in list(signature.parameters.values())[1:]
    ]
    return inspect.Signature(parameters, return_annotation=Tensor)


pd_op = PaddleSpec(
    "pd_op",
    "Tensor ops, under the names and signatures of PaddlePaddle 3.",
    is_open=True,
)
