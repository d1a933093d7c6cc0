"""`func`: functions and calls."""

from collections.abc import Mapping, Sequence
from typing import Any

from pten_repl.define.spec import DialectSpec
from pten_repl.dialects.builtin.constraints import (
    STRING,
    SYMBOL,
    SYMBOL_NAME,
    attribute_of,
    variadic,
)
from pten_repl.ir import traits
from pten_repl.ir.attributes import ArrayAttr, DictionaryAttr, StringAttr, TypeAttr
from pten_repl.ir.constraints import TypeConstraint
from pten_repl.ir.definitions import AttributeDef, OpDef, RegionDef, Trait, TypeLink, ValueDef
from pten_repl.ir.diagnostics import did_you_mean
from pten_repl.ir.operation import Operation, Region, Value
from pten_repl.ir.symbols import SymbolTables, symbol_name
from pten_repl.ir.types import FunctionType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.kernels import Frame
from pten_repl.text.hooks import Syntax
from pten_repl.text.literals import name_text
from pten_repl.text.op_parser import OpParser
from pten_repl.text.op_printer import OpPrinter
from pten_repl.text.op_state import OpState
from pten_repl.text.scopes import Argument

func = DialectSpec("func", "Functions and calls.")

_VISIBILITIES = ("public", "private", "nested")
_FUNCTION = TypeConstraint("a function type", lambda type_: isinstance(type_, FunctionType))
_SIGNATURE = attribute_of(TypeAttr, "a function type", lambda a: isinstance(a.value, FunctionType))
_DICTIONARIES = attribute_of(
    ArrayAttr,
    "a list of dictionaries",
    lambda array: all(isinstance(each, DictionaryAttr) for each in array.elements),
)
_PER_VALUE = tuple(
    AttributeDef(n, _DICTIONARIES, optional=True) for n in ("arg_attrs", "res_attrs")
)


def _signature(op: Operation | None) -> FunctionType | None:
    given = op.attributes.mapping.get("function_type") if op else None
    type_ = given.value if isinstance(given, TypeAttr) else None
    return type_ if isinstance(type_, FunctionType) else None


def _require_types(
    op: Operation, noun: str, values: Sequence[Value], wanted: Sequence[Type], verb: str
) -> None:
    if tuple([value.type for value in values]) != tuple(wanted):
        have, want = (", ".join(map(str, each)) for each in ([v.type for v in values], wanted))
        raise op.error(f"has {noun} of types ({have}), but {verb} ({want})")


def _target(op: Operation, attribute: str, symbols: SymbolTables) -> tuple[str, FunctionType]:
    name = op.attributes[attribute].to_python()
    if (signature := _signature(symbols.lookup(op, name))) is None:
        hint = did_you_mean(name, symbols.visible_from(op).keys() - {name})
        raise op.error(f"refers to @{name}, which is not a function here", hint)
    return f"@{name}", signature


def _check_call(op: Operation, symbols: SymbolTables) -> None:
    name, signature = _target(op, "callee", symbols)
    _require_types(op, "operands", op.operands, signature.inputs, f"{name} takes")
    _require_types(op, "results", op.results, signature.results, f"{name} returns")


def _check_indirect_call(op: Operation) -> None:
    signature: Any = op.operands[0].type
    _require_types(op, "operands", op.operands[1:], signature.inputs, "its callee takes")
    _require_types(op, "results", op.results, signature.results, "its callee returns")


def _check_reference(op: Operation, symbols: SymbolTables) -> None:
    name, signature = _target(op, "value", symbols)
    _require_types(op, "results", op.results, [signature], f"{name} has the type")


function = func.add_op(
    OpDef(
        "func.func",
        attributes=(
            AttributeDef("sym_name", SYMBOL_NAME),
            AttributeDef("function_type", _SIGNATURE),
            AttributeDef("sym_visibility", STRING, optional=True),
            *_PER_VALUE,
        ),
        regions=(RegionDef("body"),),
        traits=(traits.Symbol, traits.IsolatedFromAbove),
        summary="A function. Without a body, it declares one that is defined elsewhere.",
    )
)
return_ = func.add_op(
    OpDef(
        "func.return",
        operands=(variadic("operands"),),
        traits=(traits.Pure, traits.Terminator, traits.ReturnLike, traits.HasParent("func.func")),
        assembly_format="attr-dict ($operands^ `:` type($operands))?",
        summary="Leave a function, with its results.",
    )
)
call = func.add_op(
    OpDef(
        "func.call",
        operands=(variadic("operands"),),
        results=(variadic("results"),),
        attributes=(AttributeDef("callee", SYMBOL),),
        traits=(Trait("CallsFunction", summary="fits its callee", check_structure=_check_call),),
        assembly_format=(
            "$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)"
        ),
        summary="Call a function by its name.",
    )
)
call_indirect = func.add_op(
    OpDef(
        "func.call_indirect",
        operands=(ValueDef("callee", _FUNCTION), variadic("callee_operands")),
        results=(variadic("results"),),
        traits=(
            Trait(
                "CallsValue",
                summary="fits its callee",
                check=_check_indirect_call,
                links=lambda _: [
                    TypeLink("callee", "callee_operands", lambda t: getattr(t, "inputs", ())),
                    TypeLink("callee", "results", lambda t: getattr(t, "results", ())),
                ],
            ),
        ),
        assembly_format="$callee `(` $callee_operands `)` attr-dict `:` type($callee)",
        summary="Call a function that is a value.",
    )
)
constant = func.add_op(
    OpDef(
        "func.constant",
        results=(ValueDef("result", _FUNCTION),),
        attributes=(AttributeDef("value", SYMBOL),),
        traits=(
            traits.Pure,
            traits.ConstantLike,
            Trait("NamesFunction", summary="has its type", check_structure=_check_reference),
        ),
        assembly_format="attr-dict $value `:` type(results)",
        summary="A function, as a value.",
    )
)


@function.verifier
def _(op: Operation) -> None:
    signature, attributes = _signature(op), op.attributes.mapping
    assert signature is not None
    visibility = (
        attributes["sym_visibility"].to_python() if "sym_visibility" in attributes else None
    )
    if visibility not in (None, *_VISIBILITIES):
        raise op.error(f"must be public, private or nested, not {visibility!r}")
    for name, types in (("arg_attrs", signature.inputs), ("res_attrs", signature.results)):
        if name in attributes and len(attributes[name].params[0]) != len(types):
            raise op.error(f"needs {len(types)} dictionaries in {name}")
    if blocks := op.regions[0].blocks:
        _require_types(op, "arguments", blocks[0].arguments, signature.inputs, "its type takes")
    elif visibility in (None, "public"):
        hint = f"write func.func private @{symbol_name(op)}, or give it a body"
        raise op.error("has no body, so it cannot be public", hint)


@return_.verifier
def _(op: Operation) -> None:
    if op.parent_op and (signature := _signature(op.parent_op)):
        verb = f"@{symbol_name(op.parent_op)} returns"
        _require_types(op, "operands", op.operands, signature.results, verb)


@call.kernel
def _(xp: Any, operands: list[DenseTensor], *, callee: str, frame: Frame, **_: Any) -> list[Any]:
    return frame.call(callee, operands)


@call_indirect.kernel
def _(xp: Any, callee: str, operands: list[DenseTensor], *, frame: Frame, **_: Any) -> list[Any]:
    return frame.call(callee, operands)


@constant.kernel
def _(xp: Any, *, value: str) -> str:
    return value


def _parse_function(parser: OpParser, state: OpState) -> None:
    context = parser.context
    arguments: list[Argument] = []
    per_value: dict[str, list[Mapping[str, Attribute]]] = {"arg_attrs": [], "res_attrs": []}

    def argument() -> Type:
        name = parser.new_name() if parser.peek("%") else None
        if len(arguments) != (len(per_value["arg_attrs"]) if name else 0):
            raise parser.error("name all of the arguments, or none", name.start if name else None)
        if name:
            parser.expect(":")
        type_, location = typed("arg_attrs"), parser.optional_location()
        if name:
            arguments.append(Argument(name, type_, location))
        return type_

    def typed(kind: str) -> Type:
        type_ = parser.type()
        per_value[kind].append(parser.optional_entries())
        return type_

    if parser.peek_keyword() in _VISIBILITIES:
        state.attributes["sym_visibility"] = StringAttr.get(context, parser.keyword())
    state.attributes["sym_name"] = StringAttr.get(context, parser.symbol_name())
    inputs, results = parser.delimited("()", argument), []
    if parser.accept("->"):
        is_list = parser.peek("(")
        results = parser.delimited("()", lambda: typed("res_attrs")) if is_list else [parser.type()]
    signature = FunctionType.get(context, inputs, results)
    state.attributes["function_type"] = TypeAttr.get(context, signature)
    for kind, dictionaries in per_value.items():
        if any(dictionaries):
            listed = [DictionaryAttr.get(context, entries) for entries in dictionaries]
            state.attributes[kind] = ArrayAttr.get(context, listed)
    state.add_attributes(parser.optional_entries("attributes"))
    has_body = parser.peek("{") and not parser.peek("{-#")
    state.regions = [parser.region(arguments, has_block=True) if has_body else Region()]


def _print_function(printer: OpPrinter, op: Operation) -> str:
    signature, attributes, body = _signature(op), op.attributes.mapping, op.regions[0]
    assert signature is not None
    shown = ["sym_name", "function_type", "sym_visibility"]

    def dictionaries(kind: str, count: int) -> list[str]:
        listed = attributes[kind].params[0] if kind in attributes else ()
        if not any(each.entries for each in listed):
            return [""] * count
        shown.append(kind)
        return [f" {printer.text(each)}" if each.entries else "" for each in listed]

    def typed(types: Sequence[Type], extras: list[str]) -> str:
        return ", ".join([printer.text(t) + extra for t, extra in zip(types, extras, strict=True)])

    extras = dictionaries("arg_attrs", len(signature.inputs))
    if body.blocks:
        inputs = ", ".join(map(printer.argument, body.blocks[0].arguments, extras))
    else:
        inputs = typed(signature.inputs, extras)
    text = f" {attributes['sym_visibility'].to_python()}" if "sym_visibility" in attributes else ""
    text += f" @{name_text(symbol_name(op) or '')}({inputs})"
    if any(extras := dictionaries("res_attrs", len(signature.results))):
        text += f" -> ({typed(signature.results, extras)})"
    elif signature.results:
        text += f" -> {printer.result_types(signature.results)}"
    text += printer.attr_dict(op, shown, "attributes")
    return (
        f"{text} {printer.region(body, entry_arguments=not signature.inputs)}"
        if body.blocks
        else text
    )


function.attach(Syntax(function.schema, _parse_function, _print_function))
