import numpy as np
import pytest

import pten_repl as pten
from pten_repl.tensors.backends import get_backend

DTYPES = {"ui8": "uint8", "ui16": "uint16", "ui32": "uint32", "ui64": "uint64"}
DTYPES |= {"i32": "int32", "i64": "int64", "f32": "float32", "f64": "float64"}
T = "!infrt.tensor<X86, NCHW, F32>"

PADDLE_STYLE = f"""
func @basic() {{
  %a = "pten_dt.create_uninit_tensor.f32" () {{ shape=[1:i64, 2:i64] }} : () -> {T}
  pten_dt.print_tensor (%a : {T})
  "pten_dt.fill_tensor_with_constant.f32" (%a) {{ value=0.1:f32 }} : ({T}) -> ()
  pten_dt.print_tensor (%a : {T})
  pten_dt.fill_tensor.f32(%a : {T}) {{value = [1.0:f32, -2.5:f32]}}
  pten_dt.print_tensor (%a : !infrt.tensor<x86, nchw, f32>)
  infrt.return
}}"""
PRINTED = [
    "tensor: shape=shape[1,2], values=<uninitialized>",
    "tensor: shape=shape[1,2], values=[0.1, 0.1]",
    "tensor: shape=shape[1,2], values=[1, -2.5]",
]


def create(suffix, type_, **attributes):
    stem = "inited" if "values" in attributes else "uninit"
    listed = ", ".join(f"{name} = {value}" for name, value in attributes.items())
    return f'%a = "pten_dt.create_{stem}_tensor.{suffix}"() {{{listed}}} : () -> {type_}\n'


def test_paddles_own_spelling_runs(capsys):
    assert pten.run(pten.parse(PADDLE_STYLE)) == []
    assert capsys.readouterr().out.splitlines() == PRINTED


@pytest.mark.parametrize("builtin", [True, False])
@pytest.mark.parametrize("suffix", DTYPES)
def test_every_op_runs_in_every_dtype(suffix, builtin, backend):
    dtype = np.dtype(DTYPES[suffix])
    target = {"numpy": "X86", "cupy": "CUDA"}[backend]
    type_ = f"tensor<2x1x{suffix}>" if builtin else f"!infrt.tensor<{target}, NCHW, {suffix}>"
    extreme = 0.5 if dtype.kind == "f" else np.iinfo(dtype).max
    made = [
        create(suffix, type_, shape=[2, 1], values=f"[{extreme} : {suffix}, 1]"),
        create(suffix, type_, shape=[2, 1]).replace("%a", "%b"),
        create(suffix, type_, shape=[2, 1]).replace("%a", "%c"),
        f"pten_dt.fill_tensor.{suffix}(%b : {type_}) {{value = [3, 4]}}\n",
        f"pten_dt.fill_tensor_with_constant.{suffix}(%c : {type_}) {{value = 7}}\n",
        f"infrt.return %a, %b, %c : {type_}, {type_}, {type_}",
    ]
    outputs = pten.run(pten.parse("".join(made)), backend=backend)
    assert [out.numpy().tolist() for out in outputs] == [[[extreme], [1]], [[3], [4]], [[7], [7]]]
    assert {(out.dtype, out.backend.name) for out in outputs} == {(dtype, backend)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (create("f32", T, shape=[2, -2]), "negative dim -2"),
        (create("f32", T, shape=[2, 2], values=[1.0]), "holds 4 values, but 1 are given"),
        (create("f32", T, shape=[1], values=[1.0e39]), "float32 cannot hold"),
        (
            create("ui8", "tensor<1xui8>", shape=[1], values=[256]),
            "uint8 cannot hold the value 256",
        ),
        (create("ui8", "tensor<1xui8>", shape=[1], values=[-1]), "uint8 cannot hold the value -1"),
        (
            create("i32", "tensor<1xi32>", shape=[1], values=[1.5]),
            "int32 cannot hold the value 1.5",
        ),
        (create("i32", T, shape=[1]), "works on int32"),
        (create("f32", "tensor<3xf32>", shape=[2]), "does not fit"),
        (create("f32", "!infrt.tensor<ARM, NCHW, F32>", shape=[2]), "not a target"),
        (
            create("f32", T, shape=[3]) + f"pten_dt.fill_tensor.f32(%a : {T}) {{value = [1.0]}}",
            "holds 3",
        ),
        (create("f32", T, shape=[1 << 40, 1 << 10]), "of memory free"),
    ],
)
def test_what_ods_leaves_unchecked_is_a_located_error(text, message):
    with pytest.raises(pten.PtenError, match=message) as caught:
        pten.run(pten.parse(text.replace("1e+39", "1.0e39")))
    assert caught.value.at.line >= 1
    assert caught.value.hint


def test_an_uninitialised_tensor_exposes_no_old_memory(backend):
    program = pten.parse(create("f32", "tensor<64xf32>", shape=[64]))
    for _ in range(20):
        (fresh,) = pten.run(program, backend=backend)
        assert not fresh.initialized
        assert not fresh.numpy().any()
        fresh.physical()[...] = 99
    assert "uninitiali" in repr(pten.show(pten.run(program, backend=backend)[0]))


def test_computing_with_an_uninitialised_tensor_is_an_error():
    text = create("f32", "tensor<2xf32>", shape=[2]) + "%b = arith.addf %a, %a : tensor<2xf32>"
    with pytest.raises(pten.PtenError, match="is uninitialised"):
        pten.run(pten.parse(text))


def test_filling_an_argument_or_a_constant_changes_neither(backend):
    program = pten.parse("""
        func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
          %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
          %sum = arith.addf %c, %x : tensor<2xf32>
          pten_dt.fill_tensor_with_constant.f32(%c : tensor<2xf32>) {value = 9.0}
          pten_dt.fill_tensor_with_constant.f32(%x : tensor<2xf32>) {value = 7.0}
          return %x, %sum : tensor<2xf32>, tensor<2xf32>
        }""")
    x = pten.tensor(np.ones(2, "float32")).to_backend(backend)
    for _ in range(2):
        assert [out.numpy().tolist() for out in pten.run(program, [x], backend)] == [[7, 7], [2, 3]]


def test_a_cuda_target_never_runs_on_the_cpu(capsys):
    program = pten.parse(PADDLE_STYLE.replace("X86", "CUDA").replace("x86", "cuda"))
    try:
        get_backend("cupy")
    except pten.PtenError:
        with pytest.raises(pten.PtenError, match="cupy backend"):
            pten.run(program)
        assert capsys.readouterr().out == ""
    else:
        assert list(pten.run(program).printed) == PRINTED


@pytest.mark.oracle
def test_paddles_definition_loads_over_ours_and_still_runs(shared):
    dialect = pten.declare(shared / "seeds" / "pten_tensor.td")
    assert (dialect.name, len(dialect.ops)) == ("pten_dt", 21)
    assert list(pten.run(pten.parse(PADDLE_STYLE)).printed) == PRINTED
    for text, message in [
        (create("f32", "tensor<2xf32>", shape=[2]), r"must be !infrt\.tensor type, but got"),
        (create("f32", T, shape=[1], values=[1.0]), "32-bit float array attribute"),
        (create("f32", T, shape=[-2], values=[]), "negative dim"),
        (PADDLE_STYLE.replace("0.1:f32", '"x"'), "'x' is not a number"),
    ]:
        with pytest.raises(pten.PtenError, match=message):
            pten.parse(text)
    built = pten.Sitting().op(
        "pten_dt.create_inited_tensor.i32", (), {"shape": [2], "values": [1, 2]}
    )
    assert str(built.op.result.type) == "!infrt.tensor<X86, NCHW, I32>"
    assert built.results[0].numpy().tolist() == [1, 2]
