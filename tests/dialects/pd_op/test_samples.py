"""Each op's samples against Paddle's recorded results, and against the op's own inference."""

import numpy as np
import pytest

from pten_repl.dialects.pd_op import pd_op
from pten_repl.dialects.pd_op.operands import UnforeseeableError
from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.dense_tensor import tensor
from pten_repl.tensors.kernels import Kernel
from pten_repl.text.parsing import parse
from tests.dialects.pd_op.cases import SAMPLED, assert_matches, cases_of, each_tensor
from tests.dialects.pd_op.oracle import LEGACY, recorded

each_op = pytest.mark.parametrize("name", SAMPLED)


@pytest.fixture(scope="module")
def answers():
    return recorded()


def assert_same(case, got, want):
    assert got.keys() == want.keys(), case
    for place in want:
        assert_matches(got[place].numpy(), want[place].numpy(), f"{case}, result {place}")
        assert case.name not in LEGACY or got[place].lod == want[place].lod, case


@each_op
def test_matches_what_paddle_gave(name, answers, backend):
    for case in cases_of(name):
        assert str(case) in answers, "record again: python -m tests.dialects.pd_op.oracle"
        assert_same(case, case.eager(backend), answers[str(case)])


@each_op
def test_runs_as_a_program_whatever_dims_are_unknown(name, answers):
    """A run checks each result against the inferred type, and lends its inputs read-only."""
    for case in cases_of(name):
        want = answers[str(case)]
        # `squeeze` takes an axis that it is given, if its size is unknown, to have size 1.
        for unknown in ((), (0,)) if name == "squeeze" else ((), (0,), range(9)):
            try:
                program, inputs = case.program(want, unknown=unknown)
            except PtenError as error:
                assert unknown, error
                assert UnforeseeableError in causes(error), error
                continue
            if case.number == 0 and not unknown:
                program = parse(program.text())
            assert_same(case, dict(zip(want, run(program, inputs), strict=True)), want)


def causes(error):
    return [type(error), *causes(error.__context__)] if error else []


@each_op
def test_takes_strided_operands(name, answers):
    def scattered(given):
        spaced = np.stack([given.numpy()] * 2, -1).copy("F")[..., 1]
        return tensor(np.flip(np.flip(spaced).copy("F")) if given.ndim else spaced, given.lod)

    for case in cases_of(name):
        results = case.results(each_tensor(case.arguments(), scattered))
        assert_same(case, results, answers[str(case)])


ONLY_WIDE = {"as_complex"}  # There are no narrow complex numbers.


@pytest.mark.parametrize("floats", ["float16", "bfloat16"])
def test_narrow_floats_give_what_float32_gives(floats, backend):
    def widen(given):
        return (
            tensor(given.numpy().astype("float32"), given.lod) if given.dtype == floats else given
        )

    for case in (case for name in set(SAMPLED) - ONLY_WIDE for case in cases_of(name, floats)):
        got = case.eager(backend)["0.0"].numpy()
        wide = case.results(each_tensor(case.arguments(), widen))
        with np.errstate(over="ignore"):
            want = wide["0.0"].numpy().astype(got.dtype)
        assert_matches(got, want, str(case), 2 * 2.0 ** {"float16": -10, "bfloat16": -7}[floats])


def test_every_op_has_a_kernel_and_a_page(context):
    for op in pd_op.ops.values():
        assert context.find_op(op.name).rules(Kernel), op
        assert op.schema.summary.endswith("."), op


def test_an_in_place_twin_computes_the_same_and_keeps_its_operand():
    x = tensor(np.float32([-1, 2]))
    assert pd_op.relu_(x).tolist() == [0, 2]
    assert x.tolist() == [-1, 2]


def test_no_op_is_hidden_by_a_member_of_its_dialect():
    assert [name for name, op in pd_op.ops.items() if getattr(pd_op, name) is not op] == []


def test_rows_keep_their_lod():
    x = tensor(np.arange(12.0).reshape(3, 4), lod=[[0, 1, 3]])
    for each in (*pd_op.split(x, [1, 3], 1), *pd_op.topk(x, 2), pd_op.concat([x, x], 1)):
        assert each.lod == x.lod
    assert pd_op.concat([x, x], 0).lod == ((0, 1, 3, 4, 6),)
