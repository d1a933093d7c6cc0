"""An op that was declared in Python: a function on tensors, and the place for its rules."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

from pten_repl.define.attaching import check_fit
from pten_repl.define.calling import call_op
from pten_repl.ir.callers import caller
from pten_repl.ir.context import current_context
from pten_repl.ir.definitions import Arity, OpDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.rules import Rule, Verifier
from pten_repl.ir.services import Displayable
from pten_repl.tensors.inference import ShapeRule
from pten_repl.tensors.kernels import Kernel

F = TypeVar("F", bound=Callable[..., Any])


class Op(Displayable):
    """Calls find the op by name in the context, so they follow a redeclaration."""

    def __init__(self, schema: OpDef, function: Callable[..., Any] | None = None) -> None:
        self.schema = schema
        self.name = schema.name
        self.function = function
        self.rules: list[Rule] = []
        self.declared = False
        self.__doc__ = f"{schema.summary}\n\n{schema.description}".strip()

    def attach(self, rule: Rule) -> None:
        """Before its dialect is declared, a rule waits here; after, it joins the context."""
        if not self.declared:
            self.rules.append(rule)
            return
        context = current_context()
        check_fit(rule, context.find_op(self.name))
        context.rules.attach(rule)

    @overload
    def kernel(self, function: F, /, **key: Any) -> F: ...

    @overload
    def kernel(self, /, **key: Any) -> Callable[[F], F]: ...

    def kernel(self, function: Any = None, /, **key: Any) -> Any:
        """Attach a kernel. The keywords are those of `pten.kernel`."""
        if function is None:
            return functools.partial(self.kernel, **key)
        self.attach(Kernel(self.name, function, **key))
        return function

    def infer(self, function: F) -> F:
        self.attach(ShapeRule(self.name, function))
        return function

    def verifier(self, function: F) -> F:
        self.attach(Verifier(self.schema, function))
        return function

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        if self.function:
            return inspect.signature(self.function)
        parameter, unsaid = inspect.Parameter, inspect.Parameter.empty
        operands = [
            parameter(o.name, parameter.POSITIONAL_OR_KEYWORD) for o in self.schema.operands
        ]
        attributes = [
            parameter(a.name, parameter.KEYWORD_ONLY, default=None if a.optional else unsaid)
            for a in self.schema.attributes
        ]
        return inspect.Signature(operands + attributes)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self.declared:
            self._require_declared()
        # Attributes may follow the operands by position, as in `transpose(x, [1, 0])`.
        count = len(self.schema.operands)
        by_position = dict(zip(self.schema.attribute_defs, args[count:], strict=False))
        try:
            extra = args[count + len(by_position) :]
            bound = self.__signature__.bind(*args[:count], *extra, **by_position, **kwargs)
        except TypeError as error:
            hint = f"see %pten doc {self.name}"
            raise PtenError(f"'{self.name}' op: {error}", at=caller(), hint=hint) from None
        bound.apply_defaults()
        given = bound.arguments
        for operand in self.schema.operands:
            if given[operand.name] is None and operand.arity is Arity.ONE:
                raise PtenError(f"'{self.name}' op needs its operand ${operand.name}", at=caller())
        operands = [given.pop(operand.name) for operand in self.schema.operands]
        return call_op(self.name, operands, given)

    def _require_declared(self) -> None:
        """Or else an earlier definition of the same name would run in its place."""
        dialect_name = self.name.partition(".")[0]
        current_context().find_dialect(dialect_name)  # A built-in one is declared on first use.
        if not self.declared:
            message = f"this definition of '{self.name}' has not been declared yet"
            raise PtenError(message, at=caller(), hint=f"call pten.declare({dialect_name}) first")

    def __repr__(self) -> str:
        return f"<op {self.name}>"
