import random

import pytest

from pten_repl.define.attaching import directive, syntax
from pten_repl.dialects.arith.core import FastMathAttr, enum_constraint
from pten_repl.dialects.builtin.constraints import (
    I64_ARRAY,
    INDEX,
    STRING,
    SYMBOL_NAME,
    attribute_of,
    i64,
)
from pten_repl.ir import traits
from pten_repl.ir.attributes import IntegerAttr, UnitAttr
from pten_repl.ir.definitions import (
    Arity,
    AttributeDef,
    OpDef,
    RegionDef,
    SuccessorDef,
    ValueDef,
)
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.dialect import Declaration
from pten_repl.ir.source import Source
from pten_repl.text.formats.checking import check_formats
from pten_repl.text.parsing import parse

NUMBER = attribute_of(IntegerAttr, "an i64", value_type=i64)
PARTS = {
    "operands": [
        ValueDef("x"),
        ValueDef("i", INDEX),
        ValueDef("opt", arity=Arity.OPTIONAL),
        ValueDef("xs", arity=Arity.VARIADIC),
        ValueDef("lists", arity=Arity.VARIADIC, segments="sizes"),
    ],
    "results": [ValueDef("r"), ValueDef("rs", arity=Arity.VARIADIC)],
    "attributes": [
        AttributeDef("any"),
        AttributeDef("n", NUMBER),
        AttributeDef("text", STRING, optional=True),
        AttributeDef("sym", SYMBOL_NAME),
        AttributeDef("flag", attribute_of(UnitAttr, "a flag"), optional=True),
        AttributeDef("mode", enum_constraint("Mode", ["low", "high"], 32), optional=True),
        AttributeDef("dims", I64_ARRAY),
        AttributeDef("math", attribute_of(FastMathAttr, "flags")),
        AttributeDef("k", NUMBER, True, lambda c: IntegerAttr.get(c, 7, i64(c)), "7", filled=True),
    ],
    "regions": [RegionDef("body"), RegionDef("more", variadic=True)],
    "successors": [SuccessorDef("to")],
}
VALUES = '%a = "my.v"() : () -> i32\n%b = "my.v"() : () -> f32\n%c = "my.v"() : () -> index\n'


def declare(context, names, text, *own_traits, spans=None):
    """Declare `t.op` with the parts of those names."""
    parts = {key: tuple(p for p in listed if p.name in names) for key, listed in PARTS.items()}
    if sum(operand.arity is not Arity.ONE for operand in parts["operands"]) > 1:
        own_traits += (traits.AttrSizedOperandSegments,)
    op = OpDef("t.op", **parts, traits=own_traits, assembly_format=text)
    declaration = Declaration("t", [op], spans=spans or {})
    check_formats(declaration)
    context.declare(declaration)


def last_op(text):
    return parse(VALUES + text).body.last


@pytest.mark.parametrize(
    ("names", "text", "custom", "generic"),
    [
        (
            "x i r",
            "$x `[` $i `]` attr-dict `:` type($x) `->` type($r)",
            " %a[%c] {u} : i32 -> f32",
            "(%a, %c) {u} : (i32, index) -> f32",
        ),
        (
            "x xs rs",
            "operands attr-dict `:` functional-type(operands, results)",
            " %a, %b : (i32, f32) -> ()",
            "(%a, %b) : (i32, f32) -> ()",
        ),
        (
            "xs n",
            "$xs `,` $n `:` type($xs) attr-dict",
            " %a, %b, 3 : i32, f32",
            "(%a, %b) <{n = 3 : i64}> : (i32, f32) -> ()",
        ),
        (
            "opt xs",
            "(`with` $opt^ `:` type($opt))? `(` $xs `)` type($xs) attr-dict",
            "(%b) f32",
            "(%b) <{operandSegmentSizes = array<i32: 0, 1>}> : (f32) -> ()",
        ),
        (
            "lists",
            "$lists `:` type($lists) attr-dict",
            " (%a, %b), () : (i32, f32), ()",
            "(%a, %b) {sizes = array<i32: 2, 0>} : (i32, f32) -> ()",
        ),
        ("flag", "(`on` $flag^):(`off`)? attr-dict", " on", "() <{flag}> : () -> ()"),
        ("flag", "(`on` $flag^):(`off`)? attr-dict", " off", "() : () -> ()"),
        ("flag", "(`off`):(`on` $flag^)? attr-dict", " on", "() <{flag}> : () -> ()"),
        ("k", "(`k` `=` $k^)? attr-dict", "", "() <{k = 7 : i64}> : () -> ()"),
        (
            "k",
            "attr-dict-with-keyword",
            " attributes {k = 8 : i64}",
            "() <{k = 8 : i64}> : () -> ()",
        ),
        ("n", "prop-dict attr-dict", " <{n = 1 : i64}> {u}", "() <{n = 1 : i64}> {u} : () -> ()"),
        (
            "sym text",
            "$sym `` `(` ` ` $text `)` attr-dict",
            ' @"a b"(  "s")',
            '() <{sym = "a b", text = "s"}> : () -> ()',
        ),
        (
            "mode dims",
            "$mode $dims attr-dict",
            " high [1, -2]",
            "() <{dims = array<i64: 1, -2>, mode = 1 : i32}> : () -> ()",
        ),
        ("math", "$math attr-dict", " <nnan>", "() <{math = #arith.fastmath<nnan>}> : () -> ()"),
        (
            "math",
            "qualified($math) attr-dict",
            " #arith.fastmath<nnan>",
            "() <{math = #arith.fastmath<nnan>}> : () -> ()",
        ),
        (
            "flag text",
            "oilist(`fast` $flag | `note` $text) attr-dict",
            ' fast note "s"',
            '() <{flag, text = "s"}> : () -> ()',
        ),
        (
            "xs dims",
            "custom<DynamicIndexList>($xs, $dims) `:` type($xs) attr-dict",
            " [1, %a] : i32",
            "(%a) <{dims = array<i64: 1, -9223372036854775808>}> : (i32) -> ()",
        ),
        (
            "body more",
            "$body `\\n` `and` $more attr-dict",
            " {\n}\nand {\n}, {\n}",
            "() ({\n}, {\n}, {\n}) : () -> ()",
        ),
    ],
)
def test_each_directive(context, names, text, custom, generic):
    declare(context, names.split(), text)
    for op in last_op("t.op" + custom), last_op('"t.op"' + generic):
        assert op.text().removeprefix("%0 = ") == "t.op" + custom
        assert op.text(generic=True).removeprefix("%0 = ") == '"t.op"' + generic


def test_clauses_come_in_any_order_but_once(context):
    declare(context, ["flag", "text"], "oilist(`fast` $flag | `note` $text) attr-dict")
    assert last_op('t.op note "s" fast').text() == 't.op fast note "s"'
    with pytest.raises(PtenError, match="only once"):
        last_op("t.op fast fast")


def test_successors(context):
    declare(context, ["to"], "successors attr-dict", traits.Terminator)
    text = '"my.r"() ({\n  t.op ^next\n^next:\n  t.op ^next\n}) : () -> ()'
    assert last_op(text).text() == text


def test_types_that_a_reader_would_infer_otherwise_are_printed_generically(context):
    declare(context, ["x", "r"], "$x attr-dict `:` type($x)", traits.SameOperandsAndResultType)
    text = '%t = "my.v"() : () -> tensor<2xf32>\n%u = "t.op"(%t) : (tensor<2xf32>) -> tensor<?xf32>'
    assert last_op(text).text() == text.splitlines()[1]


def test_an_open_end_never_swallows_the_next_op(context):
    declare(context, ["xs"], "attr-dict ($xs^ `:` type($xs))?")
    empty = '"t.op"() : () -> ()\n'
    ops = parse(empty + VALUES + empty).body.ops
    assert (ops[0].text(), ops[-1].text()) == (empty.strip(), "t.op")


def test_reordered_operands_keep_their_places(context):
    declare(context, ["i", "xs"], "`(` $xs `)` $i `:` type($xs) attr-dict")
    lines = ["t.op(%c) %c : index", "t.op(%c) %d : index", "t.op(%d) %c : index"]
    ops = parse(VALUES + '%d = "my.v"() : () -> index\n' + "\n".join(lines * 2)).body
    assert [op.operands[0].name for op in ops.ops[-3:]] == ["c", "d", "c"]
    assert [line.strip() for line in ops.parent_op.text().splitlines()[-4:-1]] == lines


def test_a_missing_hook_means_generic_form_until_it_is_attached(context):
    text = "$n custom<Times>(ref($n), $k) attr-dict"
    declare(context, ["n", "k"], text)
    op = last_op('"t.op"() <{n = 3, k = 6}> : () -> ()')
    assert op.text().startswith('"t.op"')
    with pytest.raises(PtenError, match="needs the hook custom<Times>"):
        last_op("t.op 3 2")
    directive("Times", lambda p, n: n.value * p.integer(), lambda p, n, k: str(k.value // n.value))
    declare(context, ["n", "k"], text + " ")
    assert op.text() == "t.op 3 2"
    assert last_op("t.op 3 2").attributes is op.attributes
    with pytest.raises(PtenError, match=r"custom<Times> failed: ZeroDivisionError"):
        last_op("t.op 0 2").text()


def test_syntax_written_in_python(context):
    def read(parser, state):
        state.add_operands([parser.operand()], [None])
        state.result_types = [parser.type()]

    declare(context, ["x", "r"], None)
    with pytest.raises(PtenError, match="only in generic form"):
        last_op("t.op %a f32")
    syntax("t.op", read, lambda p, op: f" {p.values(op.operands)} {p.types(op.results)}")
    assert last_op("%r = t.op %a f32").text() == "%r = t.op %a f32"


@pytest.mark.parametrize(
    ("names", "text", "marked", "complaint"),
    [
        ("i", "$i", "$", "no attr-dict"),
        ("i", "attr-dict", "attr", "leaves out the operand $i"),
        ("i", "$i $i attr-dict", "$", "bound twice"),
        ("i", "$i operands attr-dict", "operands", "already bound"),
        ("text", "$txt attr-dict", "$", "did you mean 'text'"),
        ("i", "$i attr_dict", "attr_dict", "did you mean 'attr-dict'"),
        ("i", "$i `::` attr-dict", "`", "not a valid literal"),
        ("i", "$i `to attr-dict", "`", "never closed"),
        ("i", "(`at` $i^)? attr-dict", "$", "required"),
        ("text", "(`at` $text)? attr-dict", "(", "one anchor"),
        ("text", "$text^ attr-dict", "^", "inside an optional group"),
        ("r", "$r attr-dict", "$", "type($r)"),
        ("n", "type($n) attr-dict", "$", "only operands and results"),
        ("n", "custom<A>(ref($n)) attr-dict", "$", "bound before"),
        ("any r", "$any attr-dict `:` type($r)", "$", "ambiguous"),
        ("xs i", "$xs $i type($xs) attr-dict", "$", "ambiguous"),
        ("text", "oilist(`a` $text) `a` attr-dict", "oilist", "ambiguous"),
        ("x", "$x attr-dict", "$x attr-dict", "type of the operand $x"),
        ("r", "attr-dict", "attr-dict", "type of the result $r"),
    ],
)
def test_a_bad_format_is_refused_where_it_is_written(context, names, text, marked, complaint):
    source = Source(f'let assemblyFormat = "{text}";')
    with pytest.raises(PtenError) as raised:
        declare(context, names.split(), text, spans={"t.op": source.span(22, 22 + len(text))})
    assert complaint in str(raised.value)
    assert source.text.startswith(marked, raised.value.at.start)


SAMPLES = {
    "any": ['"s"', "1", "[1]", "{a}", "@f", "i32", "unit", "#my.a", "() -> i1"],
    "n": ["0", "-5"],
    "text": ['"s"', None],
    "sym": ['"f"', '"1 2"'],
    "flag": ["unit", None],
    "mode": ["0 : i32", "1 : i32", None],
    "dims": ["array<i64>", "array<i64: 1, 2>"],
    "math": ["#arith.fastmath<none>", "#arith.fastmath<nnan,nsz>"],
    "k": ["7", "8"],
}
LITERALS = ["`,`", "`:`", "`(`", "`)`", "`[`", "`<`", "`->`", "`-`", "`=`", "`{`", "`low`", "`i32`"]


def random_format(rng, names):
    pieces = [rng.choice(["attr-dict", "attr-dict-with-keyword"])]
    for name in names:
        own = [] if name in ("r", "rs") else [f"${name}"]
        own += [f"type(${name})"] * (name in ("x", "opt", "xs", "r", "rs"))
        if name in SAMPLES and rng.random() < 0.2:
            continue
        if name in ("opt", "xs", "rs", "text", "flag", "mode", "k", "body") and rng.random() < 0.6:
            lead, tail = rng.choice(["", *LITERALS]), " ".join(own[1:])
            group = f"({lead} {own[0]}^ {tail}){rng.choice(['', '', ':(`no`)'])}?"
            own = [rng.choice([group, group, f"oilist(`{name}` {' '.join(own)})"])]
        pieces += own
    pieces += rng.choices([*LITERALS, "``", "` `", "`\\n`"], k=rng.randrange(6))
    rng.shuffle(pieces)
    return " ".join(pieces)


def random_op(rng, names):
    counts = {"x": 1, "i": 1, "opt": rng.randrange(2), "xs": rng.randrange(3)}
    choices = [("%a", "i32"), ("%b", "f32"), ("%c", "index")]
    sizes = {name: count for name, count in counts.items() if name in names}
    operands = [
        choices[2] if n == "i" else rng.choice(choices) for n in sizes for _ in range(sizes[n])
    ]
    results = rng.choices(
        ["i1", "!my.t", "() -> i1"], k=("r" in names) + ("rs" in names) * rng.randrange(3)
    )
    entries = {name: rng.choice(SAMPLES[name]) for name in names if name in SAMPLES}
    entries["extra"] = rng.choice([None, "1"])
    if "opt" in names and "xs" in names:
        entries["operandSegmentSizes"] = f"array<i32: {', '.join(map(str, sizes.values()))}>"
    attributes = ", ".join(f"{name} = {value}" for name, value in entries.items() if value)
    region = rng.choice(["({})", '({"my.end"() : () -> ()})']) if "body" in names else ""
    values, types = (", ".join(each[n] for each in operands) for n in (0, 1))
    return f'"t.op"({values}) {region} {{{attributes}}} : ({types}) -> ({", ".join(results)})\n'


def test_print_then_parse_is_the_identity_for_random_formats(context):
    rng, custom_count = random.Random(0), 0
    for _ in range(400):
        names = rng.sample(["x", "i", "opt", "xs", "r", "rs", "body", *SAMPLES], rng.randint(1, 5))
        text = random_format(rng, names)
        try:
            declare(context, names, text)
        except PtenError as error:
            assert "ambiguous" in error.message, text
            continue
        program = parse(VALUES + "".join(random_op(rng, names) for _ in range(5)))
        for locations in (False, True):
            printed = program.text(locations=locations)
            try:
                again = parse(printed)
            except PtenError as error:
                pytest.fail(f"{text}\n{error}")
            assert again.text(generic=True) == program.text(generic=True), text
        custom_count += printed.count(" t.op")
    assert custom_count > 1200
