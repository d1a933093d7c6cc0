"""A tree of `Pred` records as the one C++ expression that it stands for."""

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ods import fields
from pten_repl.ods.tablegen.values import Record, check_size

_JOINED = {"PredCombinerAnd": (" && ", "true"), "PredCombinerOr": (" || ", "false")}


def predicate_text(predicate: Record | None) -> str:
    return _Writer().write(predicate, ()) if predicate else "true"


class _Writer:
    def __init__(self) -> None:
        self._written = 0

    def write(self, predicate: Record, substitutions: tuple[tuple[str, str], ...]) -> str:
        def substituted(field: str) -> str:
            text = fields.text(predicate, field)
            for pattern, replacement in substitutions:
                check_size(text.count(pattern) * len(replacement))
                text = text.replace(pattern, replacement)
            self._written += len(text)
            return text

        self._written += 8
        check_size(self._written)
        if predicate.is_a("CPred"):
            return substituted("predExpr")
        kind = str(fields.child(predicate, "kind"))
        if kind == "PredCombinerSubstLeaves":
            own = fields.text(predicate, "pattern"), fields.text(predicate, "replacement")
            substitutions = (own, *substitutions)
        parts = [
            self.write(child, substitutions) for child in fields.children(predicate, "children")
        ]
        if kind in _JOINED:
            mark, if_empty = _JOINED[kind]
            return f"({mark.join(parts) or if_empty})"
        if len(parts) != 1:
            raise PtenError(f"{predicate.name} is not a predicate", hint='write CPred<"...">')
        if kind == "PredCombinerNot":
            return f"!({parts[0]})"
        return f"({substituted('prefix')} {parts[0]} {substituted('suffix')})"
