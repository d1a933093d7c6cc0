"""Enumerations from `EnumAttrInfo` records, or the `EnumInfo` of later versions."""

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.enums import Enumeration
from pten_repl.ods import fields
from pten_repl.ods.tablegen.values import Record


def cases_of(enum: Record, spelt_by: str) -> list[tuple[str, int]]:
    """Each case's value, by its `str` (in IR) or its `symbol` (in C++)."""
    cases = fields.children(enum, "enumerants")
    numbered = ((fields.text(case, spelt_by), case.fields.get("value")) for case in cases)
    return [(name, value) for name, value in numbered if isinstance(value, int)]


def read_enumeration(enum: Record) -> Enumeration:
    name, cases = fields.text(enum, "className"), tuple(cases_of(enum, "str"))
    if not cases:
        raise PtenError(f"the enumeration {name!r} has no cases")
    if not (enum.is_a("BitEnumAttr") or enum.is_a("BitEnumBase")):
        return Enumeration(name, cases)
    groups = fields.flag(enum, "printBitEnumPrimaryGroups")
    return Enumeration(name, cases, str(enum.fields["separator"]), prints_groups=groups)
