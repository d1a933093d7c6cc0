"""The evaluator of C++, and the bundled constraints beside MLIR's own."""

import pytest

import pten_repl as pten
from pten_repl.ir.context import IrContext
from pten_repl.ir.source import Source
from pten_repl.ods.loader import BUNDLED
from pten_repl.ods.tablegen.parser import read_records
from pten_repl.ods.tablegen.values import show_type
from pten_repl.text.parsing import parse_attribute, parse_type
from tests.ods.llvm import mlir_includes, tblgen_json

SCALARS = "i1 i8 i16 i32 i64 si8 si32 ui8 ui32 index f16 bf16 f32 f64 f8E5M2".split()  # noqa: SIM905
SHAPES = ("", "2x", "2x3x", "4x")
TYPES = [
    *SCALARS,
    *(f"{k}<{s}{e}>" for k in ("tensor", "memref", "vector") for s in SHAPES for e in SCALARS[::3]),
    *("tensor<*xf32>", "tensor<?xf32>", "memref<*xf32>", "memref<?xf32>", "vector<[4]xf32>"),
    *("none", "complex<f32>", "tuple<f32, i32>", "tuple<tuple<f32>>", "(i1) -> i1"),
]
ATTRIBUTES = [
    *(f"{n} : {t}" for n in (0, 1) for t in SCALARS[:10]),
    *("-1", "2", "3", "1.0", "1.0 : f32", '"s"', "unit", "f32", "i32", "@a", "@a::@b", "{a}"),
    *("[]", "[1]", "[2, 2]", "[1, 2, 3]", "[1 : i32]", "[1.0]", "[1.0 : f32]", "[[1]]", "[true]"),
    *('["s"]', "[@a]", "[i1]", "[{}]", "affine_map<(d) -> (d)>", "loc(unknown)", "array<i1: true>"),
    *("array<i64: 1, 2>", "array<i64: 2, 2>", "array<i64: 0, -1>", "array<i32>", "array<f32: 1.0>"),
    *(f"dense<1> : tensor<{s}{t}>" for s in ("2x", "2x3x") for t in ("i32", "i64", "index")),
    *(f"dense<1.0> : tensor<{s}{t}>" for s in ("2x", "2x3x") for t in ("f32", "f64")),
]
ARGUMENTS = {"list<Type>": "[F32, I32]", "list<int>": "[2]", "int": "2", "Type": "F32"}


def constraints(names, include_dirs=()):
    """An op with one operand or attribute for each name."""
    arguments = ", ".join(f"{name}:$x{index}" for index, name in enumerate(names))
    text = f"""include "mlir/IR/OpBase.td"
    def D : Dialect {{ let name = "d"; }}
    def O : Op<D, "o"> {{ let arguments = (ins {arguments}); }}"""
    op = pten.declare(text, include_dirs).ops["o"]
    return {names[int(part.name[1:])]: part.constraint for part in op.operands + op.attributes}


def whole_library():
    records = read_records(Source(""), library=BUNDLED)
    for keyword, name in BUNDLED.statements:
        assert (records.find_class if keyword == "class" else records.find_def)(name), name
    return records


def bundled_constraints():
    """Each bundled constraint, and a use of each class of them that takes plain arguments."""
    records = whole_library()
    for record in [*records.defs.values(), *records.classes.values()]:
        if "Common" not in record.span.source.name or record.anonymous or record.name[0] == "_":
            continue
        needed = [p for p in getattr(record, "parameters", {}).values() if p not in record.defaults]
        given = [ARGUMENTS.get(show_type(parameter.type)) for parameter in needed]
        takes_width = record.name in ("F", "FloatOfWidths") or "Elements" in record.name
        use = record.name + (f"<{', '.join(map(str, given))}>" if given else "")
        use = use.replace("<2", "<32").replace("Widths<[2", "Widths<[32") if takes_width else use
        if None in given or record.name in ("Variadic", "Optional"):
            continue
        if record.is_a("TypeConstraint") or record.is_a("Attr"):
            yield use
        elif record.is_a("AttrConstraint"):
            on_integer = record.name.startswith("Int") and "Array" not in record.name
            base = "DenseI64ArrayAttr" if "Dense" in record.name else "I64ArrayAttr"
            yield f"ConfinedAttr<{'I64Attr' if on_integer else base}, [{use}]>"
    for name in ("Sorted", "StrictlySorted", "NonNegative", "StrictlyPositive"):
        yield f"ConfinedAttr<DenseI64ArrayAttr, [DenseArray{name}<DenseI64ArrayAttr>]>"


def verdicts(constraint, context):
    is_type = hasattr(constraint, "build")
    read, texts = (parse_type, TYPES) if is_type else (parse_attribute, ATTRIBUTES)
    things = _parsed.setdefault((context, is_type), None) or [
        read(t, context=context) for t in texts
    ]
    _parsed[context, is_type] = things
    return {text for text, thing in zip(texts, things, strict=True) if constraint.accepts(thing)}


_parsed = {}


def test_every_bundled_constraint_is_checked_in_full():
    found = constraints(list(bundled_constraints()))
    assert len(found) > 200
    assert {name: each.unchecked for name, each in found.items() if each.unchecked} == {}


@pytest.mark.oracle
def test_bundled_constraints_say_and_accept_what_mlirs_do(context):
    names = list(bundled_constraints())
    ours = constraints(names)
    with IrContext() as other:
        theirs = constraints(names, [mlir_includes()])
    for name in names:
        assert ours[name].summary == theirs[name].summary, name
        assert not theirs[name].unchecked, name
        assert verdicts(ours[name], context) == verdicts(theirs[name], other), name


@pytest.mark.oracle
def test_bundled_includes_are_plain_tablegen():
    for path in BUNDLED.root.rglob("*.td"):
        assert tblgen_json(path, BUNDLED.root), path


@pytest.mark.parametrize(
    ("cpp", "accepted", "refused", "unchecked"),
    [
        ("$_self.isa<TensorType>()", "tensor<f32>", "f32", 0),
        ("::llvm::isa<::mlir::IndexType, FloatType>($_self)", "f16", "i8", 0),
        ("$_self.cast<ShapedType>().getRank() % 2 == 1", "tensor<2xf32>", "f32", 0),
        ("[&](Type t) { auto n = t.getWidth(); return n < 9; }($_self)", "i8", "f16", 0),
        ("$_self.isIndex() ? false : -7 / 2 == -3 /* not -4 */", "i1", "index", 0),
        ("llvm::all_of(cast<ShapedType>($_self).getShape(), [](int64_t n) { return n > 1; })",
         "vector<2x3xi1>", "vector<1xi1>", 0),
        ("$_self.isF32() && mystery($_self)", "f32", "f64", 1),
        ("$_self.isF32() && !(mystery($_self) || (for (;;) {}))", "f32", "f64", 2),
        ("isa<other::PointerType>($_self)", "!other.ptr", "i64", 1),
        ("$_self.isF32() && (" + "!" * 999 + "true)", "f32", None, 1),
        ("$_self.isF32() && " + "(" * 999, "f32", None, 1),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_cpp(context, cpp, accepted, refused, unchecked):
    (constraint,) = constraints([f'Type<CPred<"{cpp}">>']).values()
    assert constraint.accepts(parse_type(accepted, context=context))
    assert refused is None or not constraint.accepts(parse_type(refused, context=context))
    assert len(constraint.unchecked) == unchecked
