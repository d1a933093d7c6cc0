from typing import Literal

import numpy as np
import pytest

import pten_repl as pten
from pten_repl import DenseTensorMeta, Tensor


def toy_spec():
    toy = pten.DialectSpec("toy")

    @toy.op(pten.traits.Pure, format="$x attr-dict `:` type($x) `->` type($out)")
    def tile(
        x: Tensor, *, times: int = 2, mode: Literal["whole", "each"] = "whole"
    ) -> DenseTensorMeta:
        """Repeat a vector.

        More words.
        """
        if x.ndim != 1:
            raise ValueError("x must be a vector")
        return x.meta.with_shape([-1 if x.shape[0] < 0 else x.shape[0] * times])

    @tile.kernel
    def _(xp, x, *, times, mode):
        return xp.tile(x, times) if mode == "whole" else xp.repeat(x, times)

    @toy.op(results=("total", "count"))
    def gather(
        first: Tensor, rest: list[Tensor], bias: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        return first, DenseTensorMeta("int64", ())

    @gather.kernel
    def _(xp, first, rest, bias):
        return first + sum(rest) + (0 if bias is None else bias), xp.asarray(len(rest))

    @toy.type
    class Poly(pten.Type):
        degree: int
        field: pten.Type

        def verify(self):
            if self.degree < 0:
                raise ValueError("its degree is negative")

    return toy


@pytest.fixture
def toy():
    spec = toy_spec()
    pten.declare(spec)
    return spec


def test_the_signature_is_the_schema(toy, context):
    tile, gather = context.find_op("toy.tile"), context.find_op("toy.gather")
    assert (tile.summary, tile.description) == ("Repeat a vector.", "More words.")
    assert [(a.name, a.default_text) for a in tile.attributes] == [
        ("times", "2"),
        ("mode", "'whole'"),
    ]
    assert [operand.arity.value for operand in gather.operands] == ["one", "variadic", "optional"]
    assert [result.name for result in gather.results] == ["total", "count"]


def test_one_function_computes_on_data_and_appends_on_descriptions(toy, backend):
    data = pten.tensor(np.arange(3, dtype="float32")).to_backend(backend)
    eager = toy.tile(data, mode="each")
    assert eager.numpy().tolist() == [0, 0, 1, 1, 2, 2]
    static = toy.tile(pten.DescTensor(pten.VarDesc("x", [None], "float32")), mode="each")
    assert static.shape == (-1,)
    assert static.op.location.file == __file__
    (ran,) = pten.run(static.program, {"x": data}, backend)
    assert ran.numpy().tolist() == eager.numpy().tolist()


def test_variadic_and_optional_operands(toy):
    one = np.ones(2, "float32")
    total, count = toy.gather(one, [one, one], bias=10 * one)
    assert (total.numpy().tolist(), count.item()) == ([13, 13], 2)
    x = pten.DescTensor(pten.VarDesc("x", [2]))
    total, _ = toy.gather(x, [], one)
    again = pten.parse(total.program.text())
    assert pten.run(again, [one])[0].numpy().tolist() == [2, 2]


def test_the_verifier_holds_declared_types_to_inference(toy):
    text = "func.func @f(%x: tensor<3xf32>) {{ %y = toy.tile %x : tensor<3xf32> -> {} \n return }}"
    pten.parse(text.format("tensor<?xf32>"))
    with pytest.raises(pten.PtenError, match=r"declared as 'tensor<5xf32>'.*give 'tensor<6xf32>'"):
        pten.parse(text.format("tensor<5xf32>"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda toy, x: toy.tile(x.reshape(1, 2)), "x must be a vector"),
        (lambda toy, x: toy.tile(x, mode="hole"), "did you mean 'whole'"),
        (lambda toy, x: toy.tile(x, times=1.5), "attribute 'times' cannot be 1.5"),
        (lambda toy, x: toy.tile(x, tims=1), "unexpected keyword argument 'tims'"),
        (lambda toy, x: toy.tle(x), "did you mean 'tile'"),
    ],
)
def test_bad_calls_are_named(toy, call, message):
    with pytest.raises(pten.PtenError, match=message):
        call(toy, np.ones(2))


def test_a_type_prints_parses_and_checks(toy, context):
    poly = context.dialect("toy").types["poly"]
    made = poly(3, pten.parse_type("f32"))
    assert str(made) == "!toy.poly<3, f32>"
    assert pten.parse_type(str(made)) is made
    with pytest.raises(pten.PtenError, match="its degree is negative"):
        pten.parse_type("!toy.poly<-1, f32>")


def test_declaring_the_same_again_changes_nothing(toy, context):
    dialect, held = context.dialect("toy"), pten.parse_type("!toy.poly<3, f32>")
    assert pten.declare(toy_spec()) is dialect
    assert pten.parse_type("!toy.poly<3, f32>") is held


def test_a_kernel_that_does_not_fit_stops_the_whole_declaration(toy, context):
    dialect, broken = context.dialect("toy"), toy_spec()
    broken.tile.kernel(lambda xp, x: x)
    broken.op(name="extra")(toy.tile.function)
    with pytest.raises(pten.PtenError, match=r"must take \(xp, x, \*, times, mode\)"):
        pten.declare(broken)
    assert context.dialect("toy") is dialect
    assert toy.tile(np.ones(1)).shape == (2,)


def test_a_later_kernel_replaces_the_earlier_in_this_context_only(toy):
    with pten.IrContext() as other:
        pten.declare(toy)
    toy.tile.kernel(lambda xp, x, *, times, mode: xp.zeros(len(x) * times))
    pten.declare(toy)
    assert toy.tile(np.ones(1)).numpy().tolist() == [0, 0]
    with other:
        assert toy.tile(np.ones(1)).numpy().tolist() == [1, 1]


def test_a_body_that_computes_is_refused_and_adds_nothing_to_the_program():
    spec = pten.DialectSpec("eager")
    spec.op(name="square")(lambda x: x * x)
    pten.declare(spec)
    text = """%x = "x.y"() : () -> tensor<2xf32>
    %y = "eager.square"(%x) : (tensor<2xf32>) -> tensor<2xf32>"""
    program = pten.parse(text, verify=False)
    with pytest.raises(pten.PtenError, match="compute in a kernel"):
        program.verify()
    assert len(program.body.ops) == 2


def test_an_op_may_be_called_add():
    spec = pten.DialectSpec("sums")
    spec.op(name="add")(lambda x, y: x.meta).kernel(lambda xp, x, y: x + y)
    pten.declare(spec)
    assert spec.add([1], [2]).tolist() == pten.pd_op.add([1], [2]).tolist() == [3]


def test_a_tuple_of_fixed_length_is_held_to_it():
    spec = pten.DialectSpec("pairs")

    @spec.op
    def pad(x: np.ndarray, *, by: tuple[int, int]):
        return x.meta.with_shape([x.shape[0] + sum(by)])

    pad.kernel(lambda xp, x, *, by: xp.pad(x, by))
    pten.declare(spec)
    assert pad([1], by=(1, 0)).tolist() == [0, 1]
    with pytest.raises(pten.PtenError, match="a list of 2"):
        pad([1], by=(1, 2, 3))


def test_a_python_float_takes_the_dtype_of_its_neighbour():
    assert pten.pd_op.multiply(np.ones(2, "float32"), 2.5).dtype == "float32"
    assert pten.pd_op.multiply(np.ones(1), 0.1).tolist() == [0.1]
