"""ODS as MLIR 20 and 21 write it, over the bundled includes."""

import pytest

import pten_repl as pten
from pten_repl.text.parsing import parse_type

DIALECT = """
def D : Dialect { let name = "d"; }
def Mode : I32Enum<"Mode", "mode", [I32EnumCase<"Up", 0, "up">, I32EnumCase<"Down", 1, "down">]>;
def ModeAttr : EnumAttr<D, Mode, "mode"> { let genMnemonicAlias = 1; }
def Flags : I32BitEnum<"Flags", "flags", [I32BitEnumCaseBit<"a", 0>, I32BitEnumCaseBit<"b", 1>]>;
def FlagsAttr : EnumAttr<D, Flags, "flags"> { let assemblyFormat = "`<` $value `>`"; }
def Split : Op<D, "split", [ShapedTypeMatchesElementCountAndTypes<"x", "parts">]> {
  let arguments = (ins VectorOfNonZeroRankOf<[F4E2M1FN]>:$x, ModeAttr:$mode, FlagsAttr:$flags);
  let results = (outs Variadic<AnyType>:$parts);
  let assemblyFormat = "$x $mode $flags attr-dict `:` type($x)";
}
def Box : TypeDef<D, "Box"> { let mnemonic = "box"; let parameters = (ins AnyFloat:$of); }
def Tuned : Op<D, "tuned"> {
  let arguments = (ins DefaultValuedProp<I64Prop, "4">:$n, UnitProp:$fast, StringProp:$tag);
  let assemblyFormat = "$tag (`by` $n^)? (`fast` $fast^)? attr-dict";
}
def Foreign : Op<D, "foreign"> {
  let arguments = (ins I32:$x, EnumProp<Mode>:$mode);
  let assemblyFormat = "$x $mode attr-dict `:` type($x)";
}
"""


@pytest.fixture
def dialect():
    return pten.declare(DIALECT)


def test_enums_and_constraints(dialect):
    line = "%p:2 = d.split %x down <a|b> : vector<2xf4E2M1FN>"
    text = f"func.func @f(%x: vector<2xf4E2M1FN>) {{ {line} return }}"
    assert line in pten.parse(text).text()
    with pytest.raises(pten.PtenError, match="must be vector of f4E2M1FN"):
        pten.parse(text.replace("f4E2M1FN", "f32"))


def test_plain_properties_are_attributes(dialect):
    program = pten.parse('d.tuned "t" fast')
    assert program.body.first.attrs == {"n": 4, "fast": True, "tag": "t"}
    assert 'd.tuned "t" by 2' in pten.parse('"d.tuned"() <{n = 2, tag = "t"}> : () -> ()').text()
    with pytest.raises(pten.PtenError, match="64-bit signless integer"):
        pten.parse('"d.tuned"() <{n = "x"}> : () -> ()')


def test_a_property_in_cpp_leaves_its_op_generic(dialect):
    assert dialect.ops["foreign"].assembly_format is None
    assert "property $mode" in dialect.ops["foreign"].unchecked[0]


def test_a_constraint_as_a_parameter_is_checked(dialect):
    box = parse_type("!d.box<f32>")
    pten.declare(DIALECT + "// Run again.")
    assert parse_type("!d.box<f32>") is box
    with pytest.raises(pten.PtenError, match=r"of !d\.box must be"):
        parse_type("!d.box<i32>")
