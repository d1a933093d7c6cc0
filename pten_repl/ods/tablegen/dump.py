"""Records in the shape that `llvm-tblgen --dump-json` gives them."""

from pathlib import PurePath
from typing import Any

from pten_repl.ods.tablegen.calls import Call
from pten_repl.ods.tablegen.operators import bit_at
from pten_repl.ods.tablegen.records import Records
from pten_repl.ods.tablegen.values import Bits, Dag, FieldRef, List, Record, Value, Variable, show


def dump_json(records: Records) -> dict[str, Any]:
    instances: dict[str, list[str]] = {name: [] for name in records.classes}
    dump: dict[str, Any] = {"!tablegen_json_version": 1, "!instanceof": instances}
    for name, record in sorted(records.defs.items()):
        dump[name] = {
            "!name": name,
            "!anonymous": record.anonymous,
            "!superclasses": list(record.classes),
            "!fields": [field for field in record.fields if field in record.loose_fields],
            "!locs": [f"{PurePath(at.source.name).name}:{at.line}" for at in record.spans],
            **{field: _plain(value) for field, value in record.fields.items()},
        }
        for class_name in record.classes:
            instances[class_name].append(name)
    return dump


def _plain(value: Value) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, List | Bits):
        return [_plain(item) for item in value]
    details: dict[str, Any] = {"kind": "complex"}
    if isinstance(value, Record):
        details = {"kind": "def", "def": value.name}
    elif isinstance(value, Variable | FieldRef):
        details = {"kind": "var", "var": value.name}
    elif isinstance(value, Dag):
        arguments = [[_plain(item), label] for item, label in value.arguments]
        details = {"kind": "dag", "operator": _plain(value.operator), "args": arguments}
        details |= {"name": value.labels[0]} if value.labels[0] else {}
    elif isinstance(value, Call) and value.operator is bit_at:
        field = value.operands[0]
        if isinstance(field, FieldRef):
            details = {"kind": "varbit", "var": field.name, "index": value.operands[1]}
    return {**details, "printable": show(value)}
