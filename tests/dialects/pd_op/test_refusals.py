"""Bad calls get an error that names the cause, the same on both backends."""

import numpy as np
import pytest

from pten_repl.dialects.pd_op import pd_op
from pten_repl.dialects.pd_op.samples import case, given, normal
from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from tests.dialects.pd_op.cases import Case

IMAGE = (1, 4, 5, 5)
BAD = [
    ("embedding", case(given([1, 5]), (5, 2)), "id 5 is out of range for an axis of size 5"),
    ("embedding", case(given([-1]), (5, 2)), "id -1 is out of range"),
    ("embedding", case((2,), (5, 2)), "must be integers"),
    ("gather", case((3, 2), given([3])), "index 3 is out of range"),
    ("gather_nd", case((3, 2), given([0, -3])), "index -3 is out of range"),
    ("index_select", case((3, 2), given([2]), axis=1), "index 2 is out of range"),
    ("take_along_axis", case((3, 2), given([[2]]), axis=1), "index 2 is out of range"),
    ("scatter", case((3, 2), given([3]), (1, 2)), "index 3 is out of range"),
    ("index_put", case((3, 2), [given([7])], (2,)), "index 7 is out of range"),
    ("one_hot", case(given([4]), 4), "class 4 is out of range"),
    ("nll_loss", case((1, 3), given([3])), "label 3 is out of range"),
    ("slice", case((3, 2), [3], [4], axes=[0], decrease_axis=[0]), "index 3 is out of range"),
    ("topk", case((2, 3), 4), "k is 4, but the axis has 3"),
    ("add", case((2, 3), (2, 2)), "do not broadcast"),
    ("remainder", case(given([1]), given([0])), "divided by zero"),
    ("matmul", case((2, 3), (2, 3)), "inner dims must agree, but are 3 and 2"),
    ("matmul", case((2, 2), normal(2, 2, dtype="float64")), "one dtype"),
    ("reshape", case((2, 3), [4, -1]), r"cannot reshape \[2, 3\] to \[4, -1\]"),
    ("split", case((5, 2), [2, 2], 0), "cannot split a dim of 5"),
    ("concat", case([(2, 3), (3, 2)], 0), "other dims must agree"),
    ("sum", case((2, 3), [2]), "has no axis 2"),
    ("max", case((0, 3), [0]), "no extreme among no elements"),
    ("relu", case(given([1])), "works on floats"),
    ("conv2d", case(IMAGE, (2, 3, 3, 3)), "channels and the filter's must agree"),
    ("conv2d", case(IMAGE, (2, 4, 7, 7)), "a window of 7 does not fit a dim of 5"),
    ("conv2d", case(IMAGE, (2, 4, 3, 3), strides=[0, 1]), "strides must be 2 positive"),
    ("conv2d", case(IMAGE, (2, 4, 3, 3), data_format="CHWN"), "data_format"),
    ("pad3d", case((1, *IMAGE), [5, 0, 0, 0, 0, 0], mode="reflect"), "too small to reflect"),
    ("bilinear_interp", case(IMAGE), "needs a size or a scale"),
    ("inverse", case(given([[1, 2], [2, 4]], "float32")), "singular"),
    ("sequence_pool", case((3, 2)), "has no LoD"),
    ("full", case(shape=[10**7, 10**7], value=0), "memory"),
    ("tile", case((2, 2), [10**7, 10**7]), "memory"),
    ("arange", case(0, 10**15, 1), "memory"),
    ("nearest_interp", case(IMAGE, scale=[1e6, 1e6]), "memory"),
    ("conv2d", case(IMAGE, (2, 4, 3, 3), paddings=[10**7, 10**7]), "memory"),
    ("pool2d", case(IMAGE, [10**9, 10**9], adaptive=True), "memory"),
]


@pytest.mark.parametrize(("name", "sample", "message"), BAD)
def test_eagerly_and_in_a_program(name, sample, message, backend):
    bad = Case(name, 0, sample)
    with pytest.raises(PtenError, match=message):
        bad.eager(backend)
    with pytest.raises(PtenError, match=message):
        run(*bad.program(["0.0"], unknown=range(9)), backend)


def test_a_recurrent_network_refuses_dropout_in_training():
    sample = pd_op.rnn.samples[0]
    with pytest.raises(PtenError, match="export the model in eval mode"):
        pd_op.rnn(*sample.arguments(), **sample.attrs, dropout_prob=0.5, is_test=False)


def test_an_empty_batch_keeps_its_other_dims():
    assert pd_op.reshape(np.zeros((0, 3, 4)), [0, -1]).shape == (0, 12)
    assert pd_op.reshape(np.zeros((0, 3)), [3, 0]).shape == (3, 0)
    images, weight = np.zeros((0, 2, 5, 5)), np.ones((3, 2, 3, 3))
    assert pd_op.pool2d(pd_op.conv2d(images, weight), [2, 2]).shape == (0, 3, 2, 2)
