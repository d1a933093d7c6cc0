"""Seeded random calls of the ops that have the most attributes, to compare with Paddle."""

import random

from pten_repl.dialects.pd_op.samples import case, ints
from pten_repl.ir.diagnostics import PtenError
from tests.dialects.pd_op.cases import Case


def some(rng, low, high, count):
    return [rng.randint(low, high) for _ in range(count)]


def flip(rng):
    return rng.random() < 0.5


def image(rng, channels, rank, layouts):
    layout, dims = rng.choice(layouts), some(rng, 3, 8, rank)
    shape = (2, *dims, channels) if layout.endswith("C") else (2, channels, *dims)
    return shape, layout


def geometry(rng, rank, most_padding):
    return {
        "strides": some(rng, 1, 3, rank),
        "paddings": some(rng, 0, most_padding, rng.choice([rank, 2 * rank])),
        "padding_algorithm": rng.choice(["EXPLICIT", "EXPLICIT", "SAME", "VALID"]),
    }


def convolution(rng):
    rank, groups, (inputs, outputs) = rng.choice([2, 2, 3]), rng.randint(1, 3), some(rng, 1, 2, 2)
    layouts = ["NCHW", "NHWC"] if rank == 2 else ["NCDHW", "NDHWC"]
    x, layout = image(rng, groups * inputs, rank, layouts)
    attrs = geometry(rng, rank, 2) | {"groups": groups, "dilations": some(rng, 1, 2, rank)}
    if flip(rng):
        weight = (groups * outputs, inputs, *some(rng, 1, 3, rank))
        return f"conv{rank}d", case(x, weight, data_format=layout, **attrs)
    weight = (groups * inputs, outputs, *some(rng, 1, 3, rank))
    attrs["output_padding"] = [rng.randrange(stride) for stride in attrs["strides"]]
    # Paddle's transposed convolutions go by these two names at any rank.
    layout = "NHWC" if layout.endswith("C") else "NCHW"
    return f"conv{rank}d_transpose", case(x, weight, data_format=layout, **attrs)


def pool(rng):
    rank = rng.choice([2, 2, 3])
    x, layout = image(rng, 2, rank, ["NCHW", "NHWC"] if rank == 2 else ["NCDHW", "NDHWC"])
    attrs = geometry(rng, rank, 1) | {"pooling_type": rng.choice(["max", "avg"])}
    attrs |= {"ceil_mode": flip(rng), "exclusive": flip(rng)}
    # Paddle 3.3 ignores `adaptive` in a max pool; its layers use max_pool2d_with_index there.
    attrs["adaptive"] = attrs["pooling_type"] == "avg" and rng.random() < 0.3
    sizes = some(rng, 2, 4, rank)
    if rank == 2:
        return "pool2d", case(x, sizes, data_format=layout, **attrs)
    return "pool3d", case(x, kernel_size=sizes, data_format=layout, **attrs)


def resize(rng):
    ranks = {"linear": 1, "bilinear": 2, "bicubic": 2, "trilinear": 3, "nearest": rng.randint(2, 3)}
    method, rank = rng.choice(list(ranks.items()))
    x, layout = image(rng, 2, rank, ["NCHW", "NHWC"])
    attrs = {"align_corners": flip(rng), "align_mode": rng.randint(0, 1), "data_format": layout}
    if flip(rng):
        attrs["scale"] = [rng.choice([0.4, 0.5, 1.0, 1.1, 1.5, 2.0, 2.7]) for _ in range(rank)]
    else:
        attrs |= zip(["out_w", "out_h", "out_d"], some(rng, 1, 13, rank), strict=False)
    return f"{method}_interp", case(x, **attrs)


def slicing(rng):
    x, axes = tuple(some(rng, 1, 5, 3)), sorted(rng.sample(range(3), rng.randint(1, 2)))
    starts, ends = some(rng, -6, 6, len(axes)), some(rng, -6, 6, len(axes))
    steps = [rng.choice([-2, -1, 1, 2, 3]) for _ in axes]
    return rng.choice(
        [
            ("slice", case(x, starts, ends, axes=axes, infer_flags=[1] * len(axes))),
            ("strided_slice", case(x, starts, ends, steps, axes=axes)),
            ("set_value", case(x, starts, ends, steps, axes=axes, shape=[1], values=[9.0])),
        ]
    )


def whole_numbers(rng):
    dtype = rng.choice(["int32", "int64"])
    x, y = ints(-9, 9, 3, 4, dtype=dtype), ints(*rng.choice([(1, 5), (-4, 0)]), 4, dtype=dtype)
    binary = "add subtract multiply divide floor_divide remainder maximum less_than"
    if flip(rng):
        return rng.choice(binary.split()), case(x, y)
    return rng.choice(["sum", "mean", "prod", "max", "min"]), case(x, [rng.randint(-2, 1)])


def variations(count):
    """Calls that we refuse, such as a window larger than its image, are left out."""
    rng, found = random.Random(0), []
    for number in range(count):
        name, sample = rng.choice([convolution, pool, resize, slicing, whole_numbers])(rng)
        drawn = Case(name, 1000 + number, sample)
        try:
            drawn.eager()
        except PtenError:
            continue
        found.append(drawn)
    return found
