import random

import numpy as np
import pytest

from pten_repl.ir import floats
from pten_repl.ir.attributes import FloatAttr
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.elements import DenseElementsAttr
from pten_repl.ir.types import FloatType
from pten_repl.text import constant_parser
from pten_repl.text.parsing import parse, parse_attribute, parse_type
from pten_repl.text.printing import to_text
from tests.text.samples import ATTRIBUTES, NEWER_ATTRIBUTES, TYPES


@pytest.mark.parametrize("text", TYPES)
def test_a_type_prints_as_written(text):
    assert str(parse_type(text)) == text
    assert parse_type(text) is parse_type(f" {text} // comment")


@pytest.mark.parametrize("text", ATTRIBUTES + NEWER_ATTRIBUTES)
def test_an_attribute_prints_as_written(text):
    assert str(parse_attribute(text)) == text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("255 : i8", "-1 : i8"),
        ("0x10", "16 : i64"),
        ("1 : i1", "true"),
        ("1.", "0x3FF0000000000000 : f64"),
        ("dense<[3, 3]> : tensor<2xi8>", "dense<3> : tensor<2xi8>"),
        ('dense<"0x01000200"> : tensor<2xi16>', "dense<[1, 2]> : tensor<2xi16>"),
        ('dense<"0x05"> : tensor<3xi1>', "dense<[true, false, true]> : tensor<3xi1>"),
        ('dense<"0xFF"> : tensor<99xi1>', "dense<true> : tensor<99xi1>"),
        ("{b, a}", "{a = unit, b}"),
        ("#my<flag<1>>", "#my.flag<1>"),
        ("#arith<fastmath<fast>>", "#arith.fastmath<reassoc, nnan,ninf,nsz,arcp,contract,afn>"),
        ("memref<2xf32, affine_map<(i) -> (i)>, 0>", "memref<2 x f32>"),
        ("affine_map<(i) -> (1 + 2 * i - 1)>", "affine_map<(d0) -> (d0 * 2)>"),
        ('loc("a"(unknown))', 'loc("a")'),
    ],
)
def test_two_spellings_give_one_object(one, other):
    assert parse_attribute(one) is parse_attribute(other)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("256 : i8", "out of range"),
        ("-1 : ui8", "out of range"),
        ("1 : f32", "write 1.0"),
        ("1.5 : i32", "expected an integer"),
        ("0x1FFFF : f16", "more than the 16 bits"),
        ("1 : tensor<2xi32>", "dense<1>"),
        ("dense<[1, 2]> : tensor<3xi32>", "shape"),
        ("dense<[[1], [2, 3]]> : tensor<2x1xi32>", "differ in shape"),
        ("dense<1> : tensor<?xi32>", "static shape"),
        ('dense<"0x010203"> : tensor<2xi16>', "takes 4 bytes"),
        ("dense<1.0> : tensor<complex<f32>>", "a pair"),
        ("sparse<[[2]], [1]> : tensor<2xi32>", "outside"),
        ("{a, a}", "twice"),
        ('"\\q"', "unknown escape"),
        ('"open', "not closed"),
        ("affine_map<(i, j) -> (i * j)>", "not affine"),
        ("affine_map<(i) -> (k)>", "neither a dim"),
        ("tensor<2xfloat32>", "did you mean 'f32'"),
        ("tensr<2xf32>", "did you mean 'tensor'"),
        ("tensor<-1xf32>", "as ?"),
        ("vector<?xf32>", "positive"),
        ("memref<2xf32, strided<[1, 1]>>", "rank"),
        ("#arith.fastmath<nan>", "did you mean 'nnan'"),
        ("#arith.fastmat<fast>", "did you mean 'fastmath'"),
        ("#my.a<(]>", "not balanced"),
        ("#nowhere", "no alias"),
        ("[" * 300 + "]" * 300, "at most 256"),
        ("affine_map<(i) -> (" + "(" * 300 + "i", "at most 256"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_attribute_is_located_and_explained(text, complaint):
    with pytest.raises(PtenError) as raised:
        parse_attribute(text)
    assert complaint in str(raised.value)
    assert raised.value.at.line == 1


@pytest.mark.parametrize("name", floats.FLOAT_WIDTHS)
def test_floats_survive_bit_for_bit(context, name):
    rng, type_ = random.Random(name), FloatType.get(context, name)
    patterns = range(1 << type_.width) if type_.width <= 8 else []
    for bits in patterns or [rng.getrandbits(type_.width) for _ in range(300)]:
        number = FloatAttr.get(context, bits.to_bytes(floats.byte_size(name), "little"), type_)
        assert parse_attribute(str(number)) is number


def test_a_narrow_float_is_rounded_once():
    just_over_a_tie = 1 + 2**-8 + 2**-40
    assert parse_attribute(f"{just_over_a_tie!r} : bf16").value == 1 + 2**-7


def test_an_integer_of_any_size_survives():
    number = parse_attribute("9" * 5000 + " : i20000")
    assert number.value == 10**5000 - 1
    assert parse_attribute(str(number)) is number


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float16", "complex64"])
def test_a_large_constant_survives(context, dtype):
    array = np.random.default_rng(0).integers(0, 3, (20, 30)).astype(dtype)
    constant = DenseElementsAttr.of(context, array)
    assert parse_attribute(str(constant)) is constant
    np.testing.assert_array_equal(constant.to_python(), array, strict=True)


def test_long_lists_read_as_short_ones_do(monkeypatch):
    def outcome(text, bulk_length):
        monkeypatch.setattr(constant_parser, "_BULK_LENGTH", bulk_length)
        try:
            return parse_attribute(text)
        except PtenError as error:
            return str(error)

    rng = random.Random(0)
    texts = [
        "dense<[[1, -20], [255, 0]]> : tensor<2x2xi8>",
        "dense<[9223372036854775807, -1]> : tensor<2xi64>",
        "dense<[true, false, 1]> : tensor<3xi1>",
        "dense<[[1.5e+00, -2.], [0.1, 3.0E-4]]> : tensor<2x2xf32>",
        'dense<"0x0A0b"> : tensor<2xui8>',
    ]
    for _ in range(3000):
        text = rng.choice(texts)
        at = rng.randrange(6, text.index(">"))
        text = text[:at] + rng.choice(["", *" ,[]-+.e09x\n"]) + text[at + rng.randrange(2) :]
        assert outcome(text, 0) == outcome(text, 10**9), text


def test_sparse_and_odd_widths_give_their_values():
    sparse = parse_attribute("sparse<[[0, 1], [1, 0]], [5, -6]> : tensor<2x2xi4>")
    assert sparse.to_python().tolist() == [[0, 5], [-6, 0]]


def test_resources_keep_their_bytes():
    text = """"my.op"() {w = dense_resource<w> : tensor<2xi16>} : () -> ()
    {-# dialect_resources: {builtin: {w: "0x0200000001000200", unused: "0x01000000"}} #-}"""
    again = parse(parse(text).text())
    assert again.body.first.attrs["w"].tolist() == [1, 2]


def test_resources_that_no_constant_holds_are_kept():
    text = """"my.op"() {w = #my.wrap<dense_resource<w> : tensor<1xi8>>} : () -> ()
    {-# dialect_resources: {builtin: {w: "0x0100000007"}, my: {"a b": "0x08000000FF"}},
        external_resources: {mlir_reproducer: {pipeline: "any(cse)", verify_each: true}} #-}"""
    printed = parse(text).clone().text()
    for kept in ('w: "0x0100000007"', '"a b": "0x08000000FF"', '"any(cse)",', "verify_each: true"):
        assert kept in printed
    assert parse(printed).text() == printed


def test_distinct_attributes_stay_apart():
    program = parse(
        '"my.op"() {a = distinct[0]<>, b = distinct[1]<>, c = distinct[0]<>} : () -> ()'
    )
    attributes = parse(program.text()).body.first.attributes
    assert attributes["a"] is attributes["c"] is not attributes["b"]


def test_views_elide_large_constants_visibly():
    constant = parse_attribute("dense<[1, 2, 3]> : tensor<3xi8>")
    assert to_text(constant, elide=2) == "dense<…3 elements…> : tensor<3xi8>"
    assert to_text(constant, elide=3) == str(constant)
