"""Operands of many kinds, all made from the one input `x`, float32[3, 144]."""

import paddle


def ints(x, high):
    return (x.abs() * 1000).astype("int64") % high


def image(x):
    return x.reshape([-1, 4, 6, 6])


def volume(x):
    return x.reshape([-1, 2, 4, 3, 6])


def rows(x):
    return x.reshape([-1, 12, 12])


def computed(x, number):
    """`number`, as a tensor that only a run can tell."""
    return (paddle.shape(x)[0] * 0 + number).astype("int32")
