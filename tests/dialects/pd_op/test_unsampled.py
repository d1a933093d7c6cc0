"""Ops with no samples: random ones, and those that Paddle runs only in place or on a GPU."""

import numpy as np
import pytest

from pten_repl.dialects.pd_op import pd_op
from pten_repl.dialects.pd_op.linalg import spelt_out

X = np.random.default_rng(0).standard_normal((2, 4, 3, 2), np.float32)
MANY = [40_000]


def test_distributions():
    uniform, normal = (
        pd_op.uniform(MANY, 2.0, 4.0).numpy(),
        pd_op.gaussian(MANY, mean=1, std=3).numpy(),
    )
    assert (
        uniform.min() >= 2 and uniform.max() <= 4 and uniform.mean() == pytest.approx(3, abs=0.03)
    )
    assert (normal.mean(), normal.std()) == pytest.approx((1, 3), abs=0.12)
    assert set(pd_op.randint(MANY, low=-1, high=2).tolist()) == {-1, 0, 1}
    assert sorted(pd_op.randperm(n=9).tolist()) == list(range(9))
    assert pd_op.bernoulli(np.full(MANY, 0.2)).numpy().mean() == pytest.approx(0.2, abs=0.02)
    assert sorted(pd_op.multinomial([3.0, 0.0, 1.0], 2).tolist()) == [0, 2]
    winners = pd_op.gumbel_softmax(np.log(np.tile([0.2, 0.8], (*MANY, 1))), hard=True).numpy()
    assert winners.mean(0) == pytest.approx([0.2, 0.8], abs=0.02)


def test_only_a_seed_repeats_a_draw():
    assert pd_op.gaussian([4], seed=7).tolist() == pd_op.gaussian([4], seed=7).tolist()
    assert pd_op.gaussian([4]).tolist() != pd_op.gaussian([4]).tolist()


def test_dropout_in_training_keeps_the_mean():
    out, mask = pd_op.dropout(np.ones(MANY), None, 0.25, mode="upscale_in_train")
    np.testing.assert_allclose(out, mask.numpy() / 0.75)
    assert out.numpy().mean() == pytest.approx(1, abs=0.03)


def test_rms_norm():
    out, _ = pd_op.rms_norm(X, X[0, 0], normalized_shape=[3, 2], epsilon=0.1)
    want = X / np.sqrt((X**2).mean((2, 3), keepdims=True) + 0.1) * X[0, 0]
    np.testing.assert_allclose(out, want, rtol=1e-5)


def test_ops_that_paddle_writes_over_an_operand():
    target = np.zeros(2, np.float32)
    assert pd_op.full_(target, shape=[2], value=3).tolist() == [3, 3]
    assert pd_op.assign_value_(target, shape=[2], dtype="int32", values=[1, 2]).tolist() == [1, 2]
    assert pd_op.assign_out_(target + 4, target).tolist() == [4, 4]
    assert not target.any()


def test_other_names_and_views():
    np.testing.assert_array_equal(pd_op.shuffle_channel(X, group=2), X[:, [0, 2, 1, 3]])
    np.testing.assert_array_equal(pd_op.view_shape(X, dims=[-1, 6]), X.reshape(-1, 6))
    np.testing.assert_array_equal(pd_op.view_dtype(X, dtype="int16"), X.view("int16"))
    assert pd_op.empty([2]).tolist() == pd_op.empty_like(X[0, 0, 0]).tolist() == [0, 0]


def test_factors_multiply_back():
    u, s, vh = (part.numpy() for part in pd_op.svd(X))
    np.testing.assert_allclose((u * s[..., None, :]) @ vh, X, atol=1e-5)
    assert pd_op.svd(X, full_matrices=True)[0].shape == (2, 4, 3, 3)
    square = X[0, 0, :2]
    w, v = (part.numpy() for part in pd_op.eigh(square, uplo="U"))
    np.testing.assert_allclose((v * w) @ v.T, np.triu(square) + np.triu(square, 1).T, atol=1e-5)


def test_dequantizing_scales_each_channel():
    steps, scales, zero = np.int8([[127, -127], [0, 127]]), np.float32([2, 4]), np.float32([0])
    out, *_ = pd_op.dequantize_linear(steps, scales, zero, zero, zero, quant_axis=1)
    assert out.tolist() == [[2, -4], [0, 4]]


def test_an_equation_is_spelt_out_for_paddle():
    assert spelt_out("...ij,...jk", [4, 3]) == "baij,ajk->baik"
