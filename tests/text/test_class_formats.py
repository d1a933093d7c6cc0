import math
import random
from typing import Literal

import pytest

from pten_repl.define.attaching import directive
from pten_repl.ir.classes import make_class
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.dialect import Declaration
from pten_repl.ir.enums import Enumeration
from pten_repl.ir.parameters import Keyword, Parameter
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text.formats.checking import check_formats
from pten_repl.text.parsing import parse, parse_attribute, parse_type

FLAGS = Enumeration("Flags", (("read", 1), ("write", 2)), " | ")
PARAMETERS = {
    "n": Parameter("n", int),
    "x": Parameter("x", float),
    "s": Parameter("s", str),
    "t": Parameter("t", Type),
    "dims": Parameter("dims", tuple[int, ...]),
    "flags": Parameter("flags", FLAGS),
    "a": Parameter("a", Attribute | None, None),
    "k": Parameter("k", int, 7),
    "type": Parameter("type", Type),
}


def declare(context, parameters, text=None):
    content = {"dialect_name": "t", "mnemonic": "a", "assembly_format": text}
    cls = make_class(Attribute, "A", parameters=tuple(parameters), **content)
    declaration = Declaration("t", classes=[cls])
    check_formats(declaration)
    context.declare(declaration)
    return cls


@pytest.mark.parametrize(
    ("names", "text", "spelling"),
    [
        ("", None, "#t.a"),
        ("n s t dims a", None, '#t.a<-1, "s", f32, [1, 2], null>'),
        ("dims t", "`<` $dims `,` $t `>`", "#t.a<1, 2, f32>"),
        ("n x k", "`<` params `>`", "#t.a<1, 2.5>"),
        ("n x k", "`<` params `>`", "#t.a<1, 0x7FF0000000000000, 8>"),
        ("n a k", "`<` struct(params) `>`", "#t.a<n = 1, a = [unit]>"),
        ("n k", "`<` $n (`,` struct($k)^)? `>`", "#t.a<1, k = 2>"),
        ("a", "(`<` $a^ `>`)?", "#t.a"),
        ("a", "(`<` $a^ `>`)?", "#t.a<1 : i8>"),
        ("flags", "$flags", "#t<a read | write>"),
        ("n type", "`<` $n `>`", "#t.a<1> : i8"),
        ("s", "verbatim", "#t<a bare <words>>"),
        ("s", "verbatim", "#t.a<any (text) -> [at all]>"),
    ],
)
def test_each_directive(context, names, text, spelling):
    cls = declare(context, map(PARAMETERS.get, names.split()), text)
    assert type(parse_attribute(spelling)) is cls
    assert str(parse_attribute(spelling)) == spelling


def test_a_struct_is_read_in_any_order(context):
    cls = declare(context, map(PARAMETERS.get, "nsk"), "`<` struct(params) `>`")
    assert parse_attribute('#t.a<k = 1, s = "", n = 2>') is cls(2, "", 1)
    for text, complaint in (
        ("n = 1", "parameter 's'"),
        ("n = 1, n = 1", "twice"),
        ("q = 1", "not a"),
    ):
        with pytest.raises(PtenError, match=complaint):
            parse_attribute(f"#t.a<{text}>")


def test_a_hook_reads_a_parameter(context):
    declare(context, [PARAMETERS["n"]], "`<` custom<Half>($n) `>`")
    assert str(parse_attribute("#t.a<8>")) == "#t.a<8>"
    directive("Half", lambda parser: 2 * parser.integer(), lambda printer, n: str(n // 2))
    assert parse('"my.op"() {a = #t.a<4>} : () -> ()').body.first.attributes["a"].n == 8


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("`<` `>`", "leaves out"), ("$n $n", "twice"), ("$m", "no parameter"), ("($n^)?", "required")],
)
def test_a_bad_format_is_refused(context, text, complaint):
    with pytest.raises(PtenError, match=complaint):
        declare(context, [PARAMETERS["n"]], text)


def test_the_default_syntax_keeps_every_value_exactly(context):
    numbers = [1, 1.0, True, 0.0, -0.0, math.nan, -math.nan, -math.inf, 1e300, 5e-324, 10**30]
    attributes = [parse_attribute(text) for text in ("1", "i32", '"s"', "[true]", "#my.a", "unit")]
    types = [parse_type(text) for text in ("i32", "none", "() -> i1", "complex<f32>", "!my.t")]
    anything = [
        *numbers,
        *attributes,
        *types,
        None,
        "",
        'a"\n',
        b"\xff",
        1 - 0j,
        (),
        (1, ("a", None)),
    ]
    kinds = [
        (object, anything),
        (float, numbers),
        (int, [0, True, -(2**70)]),
        (bool, [True, False]),
        (str | None, [None, "null"]),
        (int | str, [1, "1"]),
        (Keyword | None, ["null", None, "X86"]),
        (Literal["a", "b c"], ["a", "b c"]),
        (FLAGS, [0, 1, 3]),
        (Type | None, [None, *types]),
        (Attribute, attributes),
        (tuple[float, ...], [(), tuple(numbers)]),
        (tuple[tuple[Type, ...], ...], [((), tuple(types))]),
        (tuple[int, str], [(1, "a")]),
    ]
    rng = random.Random(0)
    for _ in range(150):
        chosen = rng.sample(kinds, 3)
        cls = declare(context, [Parameter(f"p{n}", kind) for n, (kind, _) in enumerate(chosen)])
        for _ in range(5):
            instance = cls(*(rng.choice(values) for _, values in chosen))
            assert parse_attribute(str(instance)) is instance
