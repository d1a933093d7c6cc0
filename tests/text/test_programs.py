import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Source
from pten_repl.text import printing
from pten_repl.text.parsing import parse, parse_type
from pten_repl.text.printing import value_names
from tests.text.samples import BRANCHES, PROGRAM


@pytest.mark.parametrize("text", [PROGRAM, BRANCHES], ids=["custom", "branches"])
def test_a_program_prints_as_written_and_survives_the_generic_form(text):
    program = parse(text)
    assert program.text() == text
    assert parse(program.text(generic=True)).text() == text
    located = program.text(locations=True)
    assert parse(located).text(locations=True) == located


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("  ", "\t").rstrip(),
        lambda text: " ".join(text.split()),
        lambda text: text.replace("\n", ' // %x = "{\n'),
    ],
    ids=["windows", "tabs", "one line", "comments"],
)
def test_layout_changes_nothing(respell):
    assert parse(respell(PROGRAM)).text() == PROGRAM


def test_the_spellings_of_2022():
    program = parse("""
        !t = type !infrt.tensor<X86, NCHW, F32>
        func @f() {
          %a = "pten_dt.create_uninit_tensor.f32" () { shape=[12:i64, 23:i64] } : () -> !t
          infrt.return
        }""")
    assert '"() <{shape = [12, 23]}> : () -> !infrt.tensor<X86, NCHW, F32>' in program.text()
    assert [op.name for op in program.walk()][1::2] == ["func.func", "infrt.return"]


def test_both_forms_give_an_op_the_same_attributes():
    first, custom, generic, explicit = parse("""
        %x = arith.constant 1.0 : f32
        %a = arith.addf %x, %x : f32
        %b = "arith.addf"(%x, %x) : (f32, f32) -> f32
        %c = "arith.addf"(%x, %x) {fastmath = #arith.fastmath<none>} : (f32, f32) -> f32
    """).body.ops
    assert custom.attributes is generic.attributes is explicit.attributes is not first.attributes


def test_aliases_may_follow_their_use():
    op = parse("""
        "my.op"() {a = #later, b = #my.holder<#later>} : () -> !pair loc(#here)
        #later = [#last]
        #last = 1 : i8
        !pair = tuple<i1, i1>
        #here = loc("a.py":1:2)
    """).body.first
    assert (op.attrs["a"], str(op.result.type)) == ((1,), "tuple<i1, i1>")
    assert op.location.brief() == "a.py:1:2"
    assert op.text().startswith('%0 = "my.op"() {a = [1 : i8], b = #my.holder<[1 : i8]>}')
    assert op.parent_op.text().startswith("#later = [1 : i8]\n")


def test_shared_parts_do_not_grow_exponentially():
    aliases = "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(60))
    program = parse(f'#a0 = 1\n{aliases}"my.op"() {{a = #a60}} : () -> ()')
    text = program.text()
    assert len(text) < 2_000_000
    assert parse(text).body.first.attributes is program.body.first.attributes


@pytest.mark.parametrize(
    ("text", "place", "complaint"),
    [
        (
            "%a = arith.constant 1 : i32\n%b = arith.addii %a, %a : i32",
            "2:6",
            "did you mean 'addi'",
        ),
        ('"scf.yeild"() : () -> ()', "1:1", "did you mean 'yield'"),
        ("%a = addf %x, %x : f32", "1:6", "did you mean 'arith.addf'"),
        ("%y = stablehlo.tanh %x : f32", "1:6", "--mlir-print-op-generic"),
        ("%one = arith.constant 1 : i32\n%b = arith.addi %one, %on : i32", "2:23", "'%one'"),
        ("%a = arith.constant 1 : i32\n%b = arith.addi %a, %a : i64", "2:17", "has type 'i32'"),
        ("%a = arith.constant 1 : i32\n%a = arith.constant 1 : i32", "2:1", "defined twice"),
        ("%a, %b = arith.constant 1 : i32", "1:1", "has 1 result, not 2"),
        ('%a = "my.op"() : () -> i1\n"my.op"(%a#1) : (i1) -> ()', "2:9", "no result #1"),
        ('"my.op"() : (i1) -> ()', "1:1", "0 operands, but 1 operand type"),
        ('"my.op"() ({ "my.br"()[^a] : () -> () }) : () -> ()', "1:24", "no block ^a"),
        ("func.func @f() {\n  return\n", "1:16", "never closed"),
        ("func.func @f() -> i32 {\n  return\n}", "2:3", "@f returns (i32)"),
        ("func.func @f() {\n  call @g() : () -> ()\n  return\n}", "2:3", "not a function"),
        ("func.func @f(%a: i1, i1)", "1:22", "name all"),
        ("#a = [#a]", "1:7", "defined by itself"),
        ('"my.op"() ({' * 300, "1:3096", "at most 256"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_located_and_explained(text, place, complaint):
    with pytest.raises(PtenError) as raised:
        parse(Source(text, "cell"))
    assert str(raised.value).startswith(f"cell:{place}: error: ")
    assert complaint in str(raised.value)


def test_bytecode_is_named():
    with pytest.raises(PtenError, match="MLIR bytecode"):
        parse(b"ML\xefR\x0dMLIR19")


@pytest.mark.parametrize("generic", [False, True])
def test_regions_nest_to_the_limit(generic):
    text = "%c = arith.constant true\n" + "scf.if %c {\n" * 256 + "}\n" * 256
    printed = parse(text).text(generic=generic)
    assert parse(printed).text(generic=generic) == printed


def test_an_invalid_op_is_printed_generically():
    text = """%a = "arith.constant"() <{value = 1 : i32}> : () -> i64
    %b = "arith.select"(%a) : (i64) -> i64
    "scf.for"() ({}) : () -> ()"""
    program = parse(text, verify=False)
    assert all(f'"{op.name}"(' in op.text() for op in program.body.ops)


def test_made_up_names_keep_clear_of_the_users():
    program = parse('%0 = "my.a"() : () -> i1\n%x = "my.b"() : () -> i1')
    first = program.body.first
    builder = type(program.builder())(first)
    names = [None, "x", "x@GRAD", "输入", "1st", "r#1"]
    for name in names:
        builder.create("my.new", result_types=[parse_type("i1")]).result.name = name
    listed = list(value_names(program.module).values())
    assert listed == ["%1", "%x", "%x_GRAD", "%__", "%_1st", "%r_1", "%0", "%x_1"]
    assert parse(program.text()).text() == program.text()


def test_a_value_used_early_is_not_confused_with_an_inner_one():
    program = parse("""
        "my.use"(%late) ({ %inner = "my.inner"() : () -> i1 }) : (i1) -> ()
        %late = "my.late"() : () -> i1""")
    for op in program.walk():
        for result in op.results:
            result.name = "x"
    assert parse(program.text()).body.first.operands[0].op.name == "my.late"


def test_each_op_prints_with_the_programs_names_which_are_found_once(monkeypatch):
    program = parse('"my.op"() : () -> i1\n' * 50)
    calls, name_values = [], printing.name_values
    monkeypatch.setattr(printing, "name_values", lambda op: calls.append(op) or name_values(op))
    assert [op.text().split()[0] for op in program.body.ops] == [f"%{n}" for n in range(50)]
    assert len(calls) == 1
    program.body.first.erase()
    assert program.body.last.text().startswith("%48 = ")
    program.body.last.result.name = "last"
    assert program.body.last.text().startswith("%last = ")


@pytest.mark.parametrize("generic", [False, True])
def test_ops_that_differ_only_in_attributes_print_as_each_would_alone(generic):
    values = ["1 : i32", "-2 : i32", "true", "false", "1.5 : f32", "dense<1> : tensor<2xi32>"]
    extras = ["", "{a = 1 : i32}", "{a = i32}", '{a = "%s"}', "{a}", "{a = 1, b = 1}"]
    extras += ["{a = 1, b = 2}", "{a = 3, b = [3]}", "{a = [], b = {}}"]
    lines = [f"arith.constant {extra} {value}" for value in values for extra in extras]
    together = parse("\n".join(f"%v{n} = {line}" for n, line in enumerate(lines)))
    alone = [parse(f"%v{n} = {line}").text(generic).split("\n")[1] for n, line in enumerate(lines)]
    assert together.text(generic).split("\n")[1:-2] == alone


def test_another_dialect_is_not_taken_for_a_misspelling():
    with pytest.raises(PtenError) as unknown:
        parse("%y = math.sin %x : f32")
    assert "did you mean" not in str(unknown.value)
    with pytest.raises(PtenError, match="did you mean 'arith'"):
        parse("%y = arit.negf %x : f32")
