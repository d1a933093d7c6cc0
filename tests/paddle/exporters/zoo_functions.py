"""Calls of Paddle's public tensor functions."""

import paddle
import paddle.nn.functional as F
from zoo_operands import computed, image, ints, rows, volume

UNARY = (
    "abs acos acosh asin asinh atan atanh ceil cos cosh digamma erf erfinv exp expm1 floor frac "
    "isfinite isinf isnan lgamma log log10 log1p log2 logit neg reciprocal round rsqrt sign sin "
    "sinh sqrt square stanh tan tanh trunc nan_to_num deg2rad ones_like zeros_like numel shape "
    "tril triu diagonal trace nonzero diff diag_embed flatten squeeze clone"
)
BINARY = (
    "add subtract multiply divide maximum minimum fmax fmin mod pow heaviside "
    "equal not_equal less_than less_equal greater_than greater_equal "
    "logical_and logical_or logical_xor kron logaddexp"
)
REDUCING = (
    "sum mean max min prod amax amin argmax argmin logsumexp std var nansum nanmean count_nonzero"
)
ALONG = "cumsum sort argsort cummax cummin logcumsumexp mode unbind unstack flip unsqueeze"
ACTIVATIONS = (
    "relu relu6 elu celu selu gelu silu swish mish sigmoid hardsigmoid hardswish hardtanh "
    "hardshrink softshrink tanhshrink softplus softsign log_sigmoid leaky_relu thresholded_relu "
    "softmax log_softmax glu normalize"
)
EQUATIONS = "...ij,...kj", "...j,jk->k...", "a...,...->a..."


def factorizations(x):
    """Each is put together again, since a vector's sign is free."""
    a = rows(x)[:, :4, :3]
    (u, s, vh), (w, v) = paddle.linalg.svd(a), paddle.linalg.eigh(a[:, :3], "U")
    products = (u * s.unsqueeze(1)) @ vh, paddle.matmul(v * w.unsqueeze(1), v, transpose_y=True)
    return s, w, *products, *paddle.linalg.qr(a), paddle.linalg.eigvalsh(a[:, :3])


def assigned(x):
    y = x * 1
    y[:, 1:9:3] = 2.5
    y[0] = x[1] * 2
    y[1, 4::-2] = 7.0
    return y


def masked(x):
    y = x * 1
    y[y > 0.5] = 0.0
    return y


FUNCTIONS = {
    **{
        n: lambda x, n=n: getattr(paddle, n)(rows(F.sigmoid(x) + (n == "acosh")))
        for n in UNARY.split()
    },
    **{
        n: lambda x, n=n: getattr(paddle, n)(x[:, :9].abs() + 1, x[0, 9:18]) for n in BINARY.split()
    },
    **{
        n: lambda x, n=n: [getattr(paddle, n)(rows(x), axis=1, keepdim=True), getattr(paddle, n)(x)]
        for n in REDUCING.split()
    },
    **{n: lambda x, n=n: getattr(paddle, n)(rows(x), axis=1) for n in ALONG.split()},
    **{n: lambda x, n=n: getattr(F, n)(3 * x) for n in ACTIVATIONS.split()},
    "equal_all": lambda x: paddle.equal_all(x, x + 0),
    "isclose": lambda x: paddle.isclose(x, x * 1.01, atol=0.01),
    "allclose": lambda x: paddle.allclose(x, x * 1.01, rtol=0.1),
    "floor_divide": lambda x: ints(x, 50) // (ints(x[0], 7) + 1),
    "atan2": lambda x: paddle.atan2(x, x * x - 1),
    "median": lambda x: paddle.median(rows(x), 1),
    "dist": lambda x: paddle.dist(x, x * 2, 3),
    "all_any": lambda x: [(x > 0).all(axis=1), (x > 2).any(axis=0, keepdim=True), (x > 0).any()],
    "bitwise": lambda x: [
        ints(x, 9) & ints(x, 5),
        ints(x, 9) | 3 * ints(x, 2),
        ~ints(x, 9) ^ ints(x, 4),
    ],
    "scalars": lambda x: [
        2 - x,
        2 / x,
        x**2,
        -x,
        x > 1,
        paddle.logical_not(x > 0),
        x.astype("float64") * 0.1,
    ],
    "tuned": lambda x: [
        F.gelu(x, True),
        F.leaky_relu(x, 0.3),
        F.elu(x, 0.4),
        F.hardtanh(x, -0.2, 0.3),
        F.softshrink(x, 0.2),
        F.hardshrink(x, 0.7),
        F.softplus(x, 2, 1),
        F.hardsigmoid(x, 0.3, 0.2),
        F.thresholded_relu(x, 0.3),
        F.celu(x, 2.0),
        F.selu(x, 1.5, 2.0),
        paddle.stanh(x, 0.3, 2.0),
        paddle.logit(x, 0.2),
        F.softmax(rows(x), 1),
        F.log_softmax(rows(x), 1),
    ],
    "clip": lambda x: [x.clip(-0.5, 0.3), x.clip(min=x.mean()), x.clip(max=x.mean())],
    "scale": lambda x: [paddle.scale(x, 2.0, 1.0, False), paddle.scale(x, x[0, :1])],
    "cumprod": lambda x: paddle.cumprod(rows(x), 2),
    "cumsum_flat": lambda x: paddle.cumsum(x),
    "sum_dtype": lambda x: [(x > 0).sum(1), x.sum([0, 1], "float64")],
    "norms": lambda x: [
        paddle.norm(rows(x), 2, 1),
        paddle.norm(rows(x), "fro", [1, 2]),
        paddle.norm(x, 1, 1, True),
    ],
    "topk": lambda x: [paddle.topk(x, 3), paddle.topk(x, computed(x, 2), 0, False)],
    "kthvalue": lambda x: paddle.kthvalue(x, 3, 1, True),
    "descending": lambda x: paddle.argsort(x, 0, True),
    "argmax32": lambda x: paddle.argmax(x, -1, dtype="int32"),
    "unique": lambda x: paddle.unique(ints(x, 9), True, True, True),
    "unique_consecutive": lambda x: paddle.unique_consecutive(ints(x, 2), True, True),
    "searchsorted": lambda x: paddle.searchsorted(x[0].sort(), x, right=True),
    "bincount": lambda x: paddle.bincount(ints(x[0], 7), minlength=9),
    "histogram": lambda x: paddle.histogram(x, 5, -2, 2),
    "where": lambda x: paddle.where(x > 0, x, x[0] * 2),
    "masked_select": lambda x: [paddle.masked_select(x, x > 1), x[x > 1]],
    "masked_fill": lambda x: paddle.masked_fill(x, x > 1, 3.0),
    "gather": lambda x: [paddle.gather(x, ints(x[0, :5], 3)), paddle.gather(x, ints(x[0], 9), 1)],
    "gather_nd": lambda x: paddle.gather_nd(x, ints(x[:, :2], 3)),
    "index_select": lambda x: paddle.index_select(x, ints(x[0, :5], 9), 1),
    "index_sample": lambda x: paddle.index_sample(x, ints(x[:, :5], 9)),
    "index_add": lambda x: paddle.index_add(x, ints(x[0, :4], 9), 1, x[:, :4]),
    "index_put": lambda x: paddle.index_put(x, [ints(x[0, :4], 3), paddle.arange(4)], x[1, :4]),
    "take_along_axis": lambda x: paddle.take_along_axis(x, ints(x[:, :5], 9), 1),
    "put_along_axis": lambda x: paddle.put_along_axis(
        x, ints(x, 9), x * 2, 1, "add", broadcast=False
    ),
    "scatter": lambda x: paddle.scatter(x, ints(x[:, 0], 3), x * 2, overwrite=False),
    "scatter_nd_add": lambda x: paddle.scatter_nd_add(x, ints(x[:, :2], 3), x[:, 0]),
    "multiplex": lambda x: paddle.multiplex([x, -x], ints(x[:, :1], 2).astype("int32")),
    "indexing": lambda x: [
        x[1],
        x[:, ::-2],
        x[..., None, 3:-3],
        x[-1, 2],
        x[0, 1::2],
        x[:, computed(x, 2) :],
    ],
    "backwards": lambda x: [
        x[:, computed(x, 5) :: -2],
        x[-1, 9 : computed(x, 2) : -1],
        x[computed(x, -1)],
    ],
    "short": lambda x: [x[-5:] * 2, x[:7] + 1],
    "blind_squeeze": lambda x: (x[: computed(x, 1)].squeeze() * 2).exp(),
    "fancy": lambda x: [x[[0, 2]], rows(x)[:, [1, 3], [2, 0]]],
    "assigned": assigned,
    "masked": masked,
    "reshape": lambda x: [
        x.reshape([0, 2, -1]),
        x.reshape([paddle.shape(x)[0], 12, 12]),
        x.reshape(paddle.shape(rows(x))),
    ],
    "transpose": lambda x: [
        image(x).transpose([0, 2, 3, 1]),
        x.t(),
        paddle.moveaxis(image(x), 1, 3),
    ],
    "split": lambda x: [x.split(3, 1), x.split([4, -1, 9], 1), x.chunk(2, -1)],
    "joined": lambda x: [
        paddle.concat([x, x], 1),
        paddle.stack([x, -x], 2),
        paddle.add_n([x, x, x]),
    ],
    "tile": lambda x: [x.tile([2, 1, 2]), x.tile([computed(x, 2), 1])],
    "expand": lambda x: [
        x[0].expand([2, -1]),
        x[:1].expand_as(x),
        x[0].broadcast_to(paddle.shape(x)),
    ],
    "broadcast_tensors": lambda x: paddle.broadcast_tensors([x[0], x[:, :1]]),
    "roll": lambda x: [x.roll(5), x.roll([1, -2], [0, 1])],
    "repeat_interleave": lambda x: [
        x.repeat_interleave(2, 1),
        x.repeat_interleave(ints(x[:, 0], 3) + 1, 0),
    ],
    "meshgrid": lambda x: paddle.meshgrid(x[0, :3], x[1, :4]),
    "crop": lambda x: paddle.crop(x, [2, 5], [1, 3]),
    "diag": lambda x: [paddle.diag(x[0, :4], 1), paddle.diag(rows(x)[0], -1)],
    "created": lambda x: [
        paddle.arange(computed(x, 5)),
        paddle.linspace(0, 1, 5),
        paddle.eye(3, 4),
        paddle.full([computed(x, 2), 3], 0.1, "float64"),
        paddle.full([2], x[0, 0]),
        paddle.full_like(x, 3, "int32"),
        paddle.to_tensor([[1, 2], [3, 2**40]]),
        paddle.to_tensor([True, False]),
        paddle.to_tensor([0.5, 1.5]),
        paddle.ones([2], "bool"),
    ],
    "one_hot": lambda x: F.one_hot(ints(x, 5), 5),
    "sequence_mask": lambda x: [
        F.sequence_mask(ints(x[0], 5), 6),
        F.sequence_mask(ints(x[0], 5), dtype="float32"),
    ],
    "matmul": lambda x: [paddle.matmul(x, x, True), paddle.matmul(x, x, False, True), x @ x[0]],
    "products": lambda x: [
        paddle.bmm(rows(x), rows(x)),
        paddle.mv(x, x[0]),
        paddle.dot(x, x),
        paddle.outer(x[0], x[1, :3]),
    ],
    "addmm": lambda x: paddle.addmm(rows(x)[0], rows(x)[1], rows(x)[2], 0.5, 2.0),
    "einsum": lambda x: paddle.einsum("bij,bkj->bik", rows(x), rows(x)),
    "cross": lambda x: paddle.cross(x[:, :3], x[:, 3:6], 1),
    "inverse": lambda x: [paddle.inverse(rows(x) + 9 * paddle.eye(12)), paddle.linalg.det(rows(x))],
    "lerp": lambda x: paddle.lerp(x, x * x, 0.3),
    "increment": lambda x: paddle.increment(x[0, :1] * 1, 2.0),
    "cosine_similarity": lambda x: F.cosine_similarity(x, x * x),
    "cross_entropy": lambda x: F.cross_entropy(x, ints(x[:, 0], 9)),
    "losses": lambda x: [
        F.smooth_l1_loss(x, x * x),
        F.kl_div(x, F.softmax(x)),
        F.nll_loss(x, ints(x[:, 0], 9)),
        F.log_loss(F.sigmoid(x[:, :1]), F.sigmoid(x[:, 1:2])),
        F.mse_loss(x, x * x),
        F.binary_cross_entropy(F.sigmoid(x), F.sigmoid(-x)),
        F.binary_cross_entropy_with_logits(x, F.sigmoid(-x)),
    ],
    "random": lambda x: [
        x + 0 * paddle.randn(paddle.shape(x)),
        x + 0 * paddle.uniform([computed(x, 144)]),
        paddle.randint(3, 4, [2]),
    ],
    "label_smooth": lambda x: F.label_smooth(x),
    "pad": lambda x: [
        *(F.pad(image(x), [1, 2, 0, 3], mode) for mode in ("reflect", "replicate", "circular")),
        F.pad(image(x), [1, 2, 0, 1], value=2.0, data_format="NHWC"),
        F.pad(x, [0, 1, 2, 0], value=1.5),
    ],
    "nearest": lambda x: [
        F.interpolate(image(x), [9, 4]),
        F.interpolate(image(x), scale_factor=1.5, data_format="NHWC"),
    ],
    "bilinear": lambda x: [
        F.interpolate(image(x), [9, 4], None, "bilinear", True),
        F.interpolate(image(x), None, 2, "bilinear", False, 1),
        F.interpolate(image(x), paddle.shape(rows(x))[1:], None, "bilinear"),
        F.interpolate(image(x), [computed(x, 5), 7], None, "bilinear"),
    ],
    "bicubic": lambda x: F.interpolate(image(x), [9, 4], mode="bicubic"),
    "trilinear": lambda x: F.interpolate(
        volume(x), [3, 5, 4], mode="trilinear", data_format="NCDHW"
    ),
    "linear_resize": lambda x: F.interpolate(rows(x), [7], mode="linear", data_format="NCW"),
    "grid_sample": lambda x: F.grid_sample(
        image(x), F.affine_grid(x[:, :6].reshape([-1, 2, 3]), [3, 4, 5, 5])
    ),
    "shuffles": lambda x: [
        F.pixel_shuffle(image(x), 2),
        F.pixel_unshuffle(image(x), 3),
        F.channel_shuffle(image(x), 2),
    ],
    "unfold": lambda x: F.fold(F.unfold(image(x), 3, 2, 1).reshape([3, 36, 9]), [6, 6], 3, 2, 1),
    "temporal_shift": lambda x: F.temporal_shift(image(x), 3),
    "maxout": lambda x: F.maxout(image(x), 2),
    "pool1d": lambda x: [
        F.max_pool1d(rows(x), 3, 2, 1),
        F.avg_pool1d(rows(x), 2),
        F.adaptive_avg_pool1d(rows(x), 5),
    ],
    "pool2d": lambda x: [
        F.max_pool2d(image(x), 3, 2, ceil_mode=True),
        F.avg_pool2d(image(x), 3, 2, 1, exclusive=False),
        F.avg_pool2d(image(x), 3, 2, "SAME", data_format="NHWC"),
        F.adaptive_avg_pool2d(image(x), [4, 5]),
    ],
    "pool3d": lambda x: [F.max_pool3d(volume(x), 2), F.adaptive_avg_pool3d(volume(x), 2)],
    "pool_indices": lambda x: [
        F.max_pool2d(image(x), 2, return_mask=True),
        F.adaptive_max_pool2d(image(x), 4),
    ],
    "unpool": lambda x: F.max_unpool2d(
        *F.max_pool2d(image(x), 2, return_mask=True), 2, output_size=[6, 6]
    ),
    "dropout": lambda x: [
        F.dropout(x, 0.3, training=False),
        F.dropout(x, 0.3, training=False, mode="downscale_in_infer"),
    ],
    "ellipsis": lambda x: [paddle.einsum(e, image(x), rows(x)[0, :6, :6]) for e in EQUATIONS],
    "factorizations": factorizations,
    "nextafter": lambda x: paddle.nextafter(x, -x) - x,
    "shard_index": lambda x: paddle.shard_index(ints(x[:, :1], 9), 9, 2, 1),
    "roi_align": lambda x: paddle.vision.ops.roi_align(
        image(x), paddle.to_tensor([[0.0, 1, 4, 5]] * 3), paddle.ones([3], "int32"), 2
    ),
}
