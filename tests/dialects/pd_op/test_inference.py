"""What is known of results before a run."""

from pten_repl.dialects.pd_op import pd_op
from pten_repl.tensors.desc_tensor import DescTensor, VarDesc
from pten_repl.tensors.inference import CostRule


def described(*dims, dtype="float32"):
    return DescTensor(VarDesc("x", dims, dtype))


def test_a_copied_dim_cancels_in_a_reshape():
    assert pd_op.reshape(described(-1, 6, 4), [0, -1, 2]).shape == (-1, 12, 2)
    assert pd_op.reshape(described(-1, 6, 4), [-1, 8]).shape == (-1, 8)


def test_dims_are_foreseen_through_the_ops_that_compute_a_shape():
    x = described(-1, 6, 4)
    dims = pd_op.shape64(x)
    assert pd_op.full_with_tensor(0.0, [dims[2], dims[0], 5]).shape == (4, -1, 5)
    assert pd_op.expand(x[0, 0, 0], pd_op.concat([dims[1:], dims[:1]])).shape == (6, 4, -1)


def test_unknown_image_sizes_leave_the_channels_known():
    features = pd_op.conv2d(described(2, 3, -1, 32), described(8, 3, 3, 3), strides=[2, 2])
    assert features.shape == (2, 8, -1, 15)
    assert pd_op.pool2d(features, [1, 1], adaptive=True).shape == (2, 8, 1, 1)
    assert pd_op.nearest_interp(features, scale=[2, 2]).shape == (2, 8, -1, 30)


def test_flops_count_a_multiply_and_an_add_for_each_weight_and_position():
    x, weight = described(2, 4, 8, 8), described(6, 2, 3, 3)
    out = pd_op.conv2d(x, weight, groups=2)
    (cost,) = (rule for rule in pd_op.conv2d.rules if isinstance(rule, CostRule))
    assert cost.function(out, x, weight) == 2 * (2 * 6 * 6) * (6 * 2 * 3 * 3)
