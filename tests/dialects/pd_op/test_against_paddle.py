"""Ops against Paddle itself. Each call is saved as a model, so its signature is checked too."""

import pytest

from tests.dialects.pd_op.cases import SAMPLED, assert_matches, cases_of
from tests.dialects.pd_op.oracle import LEGACY, ask_paddle
from tests.dialects.pd_op.variations import variations

pytestmark = pytest.mark.oracle

# In float64, Paddle has no kernel for the first three, and misreads box_coder's `variance`.
ONLY_FLOAT32 = {"log_loss", "lrn", "sequence_conv", "box_coder"}
ONLY_FLOAT32 |= {"quantize_linear", "row_conv"}  # Nor for these.


def check(cases, folder):
    answers = ask_paddle(cases, folder)
    for case in cases:
        want = answers[str(case)]
        assert not isinstance(want, str), f"{case} {case.sample.attrs}: {want}"
        for place, got in case.eager().items():
            assert_matches(got, want[place], f"{case} {case.sample.attrs}, result {place}")
            assert case.name not in LEGACY or got.lod == want[place].lod, case


def test_samples(tmp_path):
    check([case for name in SAMPLED for case in cases_of(name)], tmp_path)


def test_samples_in_float64(tmp_path):
    names = [name for name in SAMPLED if name not in ONLY_FLOAT32]
    check([case for name in names for case in cases_of(name, "float64")], tmp_path)


def test_random_attributes(tmp_path):
    cases = variations(1500)
    assert len(cases) > 1400
    check(cases, tmp_path)
