import pytest

import pten_repl as pten
from pten_repl.ir.conversion import to_attribute
from pten_repl.text.parsing import parse_type
from tests.ods.llvm import SAMPLES, mlir_includes

HEAD = 'def D : Dialect { let name = "d"; }\n'


@pytest.fixture
def gadgets():
    return pten.declare(SAMPLES / "gadgets.td")


def function(arguments, body):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"


def refusal(action, *arguments):
    with pytest.raises(pten.PtenError) as caught:
        action(*arguments)
    return caught.value


def test_a_toy_dialect_loads_from_the_bundled_includes():
    toy = pten.declare(SAMPLES / "toy.td")
    constant = toy.ops["constant"]
    assert constant.description.startswith("Gives its attribute as a value.\n\n    %0")
    assert constant.has_trait("Pure")
    assert constant.unchecked == ("its verifier, which is C++",)
    assert ("builders", "build($_builder, $_state, number);") in constant.cpp
    text = """
    "toy.func"() <{sym_name = "main", function_type = (!toy.struct<tensor<*xf64>>) -> ()}> ({
    ^entry(%s: !toy.struct<tensor<*xf64>>):
      %0 = toy.generic_call @main(%s) : (!toy.struct<tensor<*xf64>>) -> tensor<*xf64>
      %1 = toy.reshape(%0 : tensor<*xf64>) to tensor<2xf64>
      toy.return
    }) : () -> ()"""
    assert "toy.reshape(%0 : tensor<*xf64>) to tensor<2xf64>" in pten.parse(text).text()
    assert "statically shaped" in refusal(pten.parse, text.replace("<2x", "<?x")).message
    assert "inside 'toy.func'" in refusal(pten.parse, "toy.return").message


def test_spacing_does_not_tell_apart_types_that_are_kept_as_text():
    pten.declare(SAMPLES / "toy.td")
    plain = parse_type('!toy.struct<i1, tuple<i8>, "a,  b">')
    assert parse_type('!toy.struct< i1,tuple< i8 > ,\n "a,  b" >') is plain
    assert str(plain) == '!toy.struct<i1, tuple<i8>, "a,  b">'


@pytest.mark.parametrize(
    ("cpp", "fits", "overflows"),
    [("uint8_t", 255, 256), ("unsigned", 0, -1), ("int16_t", -32768, 32768), ("int", -1, 2**31)],
)
def test_an_integer_parameter_fits_its_cpp_type(cpp, fits, overflows):
    body = f'let mnemonic = "t"; let parameters = (ins "{cpp}":$n);'
    pten.declare(f'{HEAD} def T : TypeDef<D, "T"> {{ {body} }}')
    assert parse_type(f"!d.t<{fits}>").n == fits
    assert f"does not fit {cpp}" in refusal(parse_type, f"!d.t<{overflows}>").message


def test_an_affine_map_is_printed_though_its_constraint_names_a_type():
    pten.declare(f"""{HEAD} def O : Op<D, "o"> {{
      let arguments = (ins TypedAttrBase<Index, "AffineMapAttr", CPred<"true">, "map">:$map);
      let assemblyFormat = "$map attr-dict"; }}""")
    line = "d.o affine_map<(d0) -> (d0)>"
    assert line in pten.parse(line).text()


def test_a_type_that_implies_no_other_is_blamed():
    pten.declare(f"""{HEAD} def O : Op<D, "o",
      [TypesMatchWith<"", "x", "y", "cast<TensorType>($_self).getElementType()">]> {{
      let arguments = (ins AnyTensor:$x); let results = (outs AnyType:$y);
      let assemblyFormat = "$x attr-dict `:` type($x)"; }}""")
    error = refusal(pten.parse, function("%x: f32", "%y = d.o %x : f32"))
    assert "$x must be tensor of any type values" in error.message


def test_types_enums_and_defaults(gadgets):
    body = """%c, %t = g.open fast %b : <i8, 3>
    %d, %u = g.open exact %b with <r> : <i8, 3>"""
    program = pten.parse(function("%b: !g.box<i8, 3>, %z: !g.blob<a [b] c>", body))
    first, second = (op for op in program.walk() if op.name == "g.open")
    assert [str(result.type) for result in first.results] == ["i8", "!g.token"]
    read = first.definition.python_attributes
    assert read(first.attributes) == {"mode": "fast", "access": "r|w"}
    assert read(second.attributes) == {"mode": "exact", "access": "r"}
    assert "!g.blob<a [b] c>" in program.text()
    assert pten.parse(program.text(generic=True)).text() == program.text()


def test_groups_and_implied_types(gadgets):
    body = '%s = g.mix %x[%i, %i] if %m {tile = #g.tile<[2, 4] "t">} : f32\ng.scope {}'
    generic = pten.parse(function("%x: f32, %i: index, %m: i1", body)).text(generic=True)
    assert "array<i32: 1, 2, 1>" in generic
    assert '"g.end"' in generic


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%s = g.mix %x[] {lanes = 0 : i32} : f32", "whose minimum value is 1"),
        ('"g.pair"(%v, %m) : (tensor<2xf32>, tensor<2x2xi8>) -> ()', "have same rank"),
        ('"g.pair"(%m, %m) : (tensor<2x2xi8>, tensor<2x2xi8>) -> ()', "b holds f32"),
        ('%c:2 = "g.open"(%b) : (!g.box<i8>) -> (i1, !g.token)', "gives the box's content"),
        ('%c:2 = "g.open"(%b) {mode = 1 : i32} : (!g.box<i8>) -> (i8, !g.token)', "a mode"),
        ('"g.scope"() ({}) : () -> ()', "region with 1 blocks"),
        ('"g.odd"(%x) : (f32) -> ()', "a lucky tensor"),
    ],
)
def test_what_is_verified(gadgets, body, message):
    arguments = "%x: f32, %v: tensor<2xf32>, %m: tensor<2x2xi8>, %b: !g.box<i8>"
    assert message in refusal(pten.parse, function(arguments, body)).message


def test_cpp_that_we_cannot_evaluate_is_listed_and_passes(gadgets):
    assert gadgets.ops["odd"].operands[0].constraint.unchecked == ("isLucky($_self)",)
    pten.parse(function("%v: tensor<2xf32>", '"g.odd"(%v) : (tensor<2xf32>) -> ()'))


@pytest.mark.parametrize(
    ("constraint", "value", "text"),
    [
        ("I32Attr", 3, "3 : i32"),
        ("F32ArrayAttr", [1, 2], "[1.000000e+00 : f32, 2.000000e+00 : f32]"),
        ("OptionalAttr<DenseI16ArrayAttr>", (1, 2), "array<i16: 1, 2>"),
        ("I32ElementsAttr", [1, 2], "dense<[1, 2]> : tensor<2xi32>"),
        ("F64ElementsAttr", [1], "dense<1.000000e+00> : tensor<1xf64>"),
        ("FlatSymbolRefAttr", "f", "@f"),
        ("UnitAttr", True, "unit"),
        ("I32Attr", 1.5, None),
        ("DenseI8ArrayAttr", [300], None),
        ("I64ArrayAttr", "12", None),
    ],
)
def test_python_values_become_the_attribute_that_is_wanted(context, constraint, value, text):
    op = f'def O : Op<D, "o"> {{ let arguments = (ins {constraint}:$a); }}'
    wanted = pten.declare(HEAD + op).ops["o"].attributes[0].constraint
    if text is None:
        assert "expected" in refusal(to_attribute, context, value, wanted).message
    else:
        assert str(to_attribute(context, value, wanted)) == text


def test_a_second_run_keeps_what_is_unchanged(gadgets):
    text = (SAMPLES / "gadgets.td").read_text()
    assert pten.declare(text) is gadgets
    changed = pten.declare(text.replace("IntMinValue<1>", "IntMinValue<2>"))
    assert changed.ops["mix"] is not gadgets.ops["mix"]
    assert changed.ops["open"] is gadgets.ops["open"]
    assert changed.types["box"] is gadgets.types["box"]


def test_an_included_dialect_is_declared_only_where_it_is_unknown(context, tmp_path):
    (tmp_path / "base.td").write_text(HEAD + 'def T : TypeDef<D, "T"> { let mnemonic = "t"; }')
    text = """include "base.td"
    def E : Dialect { let name = "e"; }
    def O : Op<E, "o"> { let results = (outs T:$t); let assemblyFormat = "attr-dict"; }"""
    assert pten.declare(text, [tmp_path]).name == "e"
    assert "!d.t" in pten.parse("%t = e.o").text(generic=True)
    known = pten.declare(HEAD + 'def X : Op<D, "x">;')
    pten.declare(text.replace('let assemblyFormat = "attr-dict";', ""), [tmp_path])
    assert pten.declare('include "base.td"', [tmp_path]) is known
    assert context.dialect("d") is known


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ('def O : Op<D, "o", [Puer]>;', "Puer", "'Pure'"),
        ('include "mlir/IR/OpBas.td"', '"mlir/IR/OpBas.td"', "'mlir/IR/OpBase.td'"),
        ('def O : Op<D, "o"> { let results = (ins); }', "(ins)", "`outs`"),
        ('def O : Op<D, "o"> { let results = (outs I32Attr:$r); }', "$r", "TypeConstraint"),
        ('def O : Op<D, "o"> { let results = (outs Variadic:$r); }', "Variadic", "Variadic<type>"),
        ('def O : Op<D, "o"> { let results = (outs I1:$r, I8:$r); }', "$r", "two parts"),
        (
            'def O : Op<D, "o"> { let results = (outs Optional<I1>, Optional<I1>); }',
            "O",
            "AttrSized",
        ),
        ('def O : Op<D, "o", [AllTypesMatch<["x"]>]>;', "O", "names 'x'"),
        ('def O : Op<D, "o">; def P : Op<D, "o">;', "P", "defined twice"),
        ('def O : Op<D, "o"> { let assemblyFormat = "$x attr-dict"; }', "$x", "format"),
        ('def E : Dialect { let name = "a.b"; }', '"a.b"', "no dot"),
        ('def T : TypeDef<D, "T"> { let parameters = (ins Pure:$n); }', "$n", "C++ type"),
    ],
)
def test_errors_point_into_the_cell(context, text, marked, words):
    error = refusal(pten.declare, HEAD + text)
    assert (HEAD + text)[error.at.start : error.at.end] == marked
    assert words in str(error)
    assert context.find_dialect("d") is None


@pytest.mark.parametrize("parts", ["[P@, P@]", "[Self]"])
def test_a_predicate_without_end_is_refused(parts):
    levels = (f"def P{i + 1} : And<{parts.replace('@', str(i))}>;" for i in range(50))
    text = f"""def P0 : And<[]>; def Self : Pred {{ list<Pred> children = [Self]; }}
    {"".join(levels)} def O : Op<D, "o"> {{ let arguments = (ins Type<P50>:$x); }}"""
    error = refusal(pten.declare, HEAD + text)
    assert "limit" in error.message or "deep" in error.message


@pytest.mark.oracle
@pytest.mark.parametrize("with_mlir", [False, True])
def test_paddles_dialect_loads_unchanged(shared, with_mlir):
    dialect = pten.declare(shared / "seeds/pten_tensor.td", [mlir_includes()] if with_mlir else [])
    assert len(dialect.ops) == 21
    assert sum(op.assembly_format is None for op in dialect.ops.values()) == 10
    create = dialect.ops["create_inited_tensor.f32"]
    assert create.trait_names == {"NoMemoryEffect", "IsolatedFromAbove"}
    text = '"pten_dt.create_uninit_tensor.f32"() {shape = [2]} : () -> tensor<2xf32>'
    assert "result #0 must be !infrt.tensor type" in refusal(pten.parse, text).message
