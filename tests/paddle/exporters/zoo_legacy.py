"""What only Paddle 2 can export."""

import paddle
from paddle import static
from zoo_operands import computed, image, ints, rows


def two_ranks(x):
    y = x.sum(0) if x.mean() > -100 else x * 2
    return y.exp() + 1


def legacy(op, inputs, outputs="Out", **attrs):
    """An op of Paddle 1 that no function of Paddle 2.6 makes any longer, though it still runs."""
    block = static.default_main_program().current_block()
    made = {slot: block.create_var(dtype="float32") for slot in outputs.split()}
    block.append_op(type=op, inputs=inputs, outputs=made, attrs=attrs)
    return made[outputs.split()[0]]


def resized(op, x, **attrs):
    return legacy(f"{op}_interp", {"X": image(x)}, interp_method=op, **attrs)


def sequences(x):
    """The LoD ops. Each result is pooled, as only a tensor with no LoD is fetched as an array."""
    words = legacy("lod_reset", {"X": x.reshape([72, 6])}, target_lod=[0, 8, 40, 72])
    words.desc.set_lod_level(1)
    padded, lengths = static.nn.sequence_pad(words, paddle.zeros([1]))
    offsets = paddle.to_tensor([[1], [0], [4]])
    ids = legacy("lod_reset", {"X": words[:, :1].abs(), "Y": words}).astype("int64")
    results = [
        static.nn.sequence_unpad(padded * 2, lengths),
        static.nn.sequence_concat([words, words]),
        static.nn.sequence_expand_as(x, words),
        static.nn.sequence_reshape(words, 12),
        static.nn.sequence_enumerate(ids, 3, 7).astype("float32"),
        legacy("row_conv", {"X": words, "Filter": x[:, :6]}),
        paddle.split(words, 2, 1)[1],
        paddle.topk(words, 2)[1].astype("float32"),
        paddle.concat([words, words]),
        static.nn.sequence_slice(words, offsets, offsets + 2),
    ]
    for result in results:
        result.desc.set_lod_level(1)
    return [static.nn.sequence_pool(result, "sqrt") for result in results]


def quantized(x, scale, axis):
    inputs = {"Scale": scale.abs() + 1, "ZeroPoint": scale * 0}
    steps = legacy("quantize_linear", inputs | {"X": x}, "Y", quant_axis=axis, bit_length=6)
    return steps, legacy("dequantize_linear", inputs | {"X": steps}, "Y", quant_axis=axis)


def suppressed(x):
    corners = rows(x)[:, :, :2]
    inputs = {"BBoxes": paddle.concat([corners, corners + 2], 2), "Scores": rows(x)[:, :3]}
    limits = {"score_threshold": 0.1, "nms_top_k": 8, "keep_top_k": 5}
    boxes = legacy("multiclass_nms", inputs, **limits)
    boxes.desc.set_lod_level(1)
    return static.nn.sequence_pool(boxes, "sum")


LEGACY = {
    "quantized": lambda x: [*quantized(x, x[0, :1], -1), *quantized(rows(x), x[0, :12], 1)],
    "suppressed": suppressed,
    "fc": lambda x: legacy(
        "fc",
        {"Input": rows(x), "W": rows(x)[0], "Bias": x[1, :12]},
        in_num_col_dims=2,
        activation_type="relu",
    ),
    "sequences": sequences,
    "axis": lambda x: [
        legacy("elementwise_add", {"X": image(x), "Y": x[0, :4]}, axis=1),
        legacy("elementwise_mul", {"X": image(x), "Y": x[:, :4]}, axis=0),
        legacy("elementwise_sub", {"X": x[0, :6], "Y": image(x)}, axis=2),
    ],
    "mul": lambda x: legacy("mul", {"X": image(x), "Y": x[0].reshape([36, 4])}, x_num_col_dims=2),
    "matmul1": lambda x: legacy(
        "matmul", {"X": rows(x), "Y": rows(-x)}, transpose_Y=True, alpha=0.5
    ),
    "flatten2": lambda x: [
        legacy("flatten2", {"X": image(x)}, "Out XShape", axis=a) for a in range(4)
    ],
    "lookup_table": lambda x: legacy("lookup_table", {"Ids": ints(x[:, :1], 12), "W": rows(x)[0]}),
    "resize1": lambda x: [
        resized("nearest", x, scale=2.0),
        resized("bilinear", x, out_h=5, out_w=9),
    ],
    "top_k1": lambda x: legacy("top_k", {"X": x}, "Out Indices", k=2),
    "expand1": lambda x: legacy("expand", {"X": x}, expand_times=[2, 1]),
    "last_row": lambda x: x[computed(x, -1), ::2],  # Paddle 3.3 picks no row at all.
    "two_ranks": two_ranks,
    "mean1": lambda x: legacy("mean", {"X": x}),
    "lrn": lambda x: legacy("lrn", {"X": image(x)}, "Out MidOut", n=3, alpha=0.1),
    "affine_channel": lambda x: legacy(
        "affine_channel", {"X": image(x), "Scale": x[0, :4], "Bias": x[1, :4]}, data_layout="NCHW"
    ),
    "batch_size_like": lambda x: legacy(
        "fill_constant_batch_size_like", {"Input": x}, shape=[1, 2], value=2.0
    ),
    "zeros_like1": lambda x: legacy("fill_zeros_like", {"X": x}),
    "norm1": lambda x: legacy("norm", {"X": rows(x)}, "Out Norm", axis=1, epsilon=1e-6),
    "reverse": lambda x: legacy("reverse", {"X": x}, axis=[1]),
    "shuffle_channel": lambda x: legacy("shuffle_channel", {"X": image(x)}, group=2),
}
