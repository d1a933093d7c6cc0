"""Python's branches and loops, which `paddle.jit.to_static` turns into ops."""

import paddle
from make_models import PIR


def growing(x):
    out = x[:, :2]
    while paddle.shape(out)[1] < 9:
        out = paddle.concat([out, out[:, -2:] * 0.5], axis=1)
    return out


def collecting(x):
    steps = []
    for i in range(paddle.shape(x)[0]):
        steps.append(x[i] * (i + 1).astype("float32"))
    return paddle.stack(steps), paddle.concat(steps)


def arrays(x):
    array = paddle.tensor.create_array("float32")
    i = paddle.zeros([1], "int64")
    while i < 3:
        paddle.tensor.array_write(x * i.astype("float32"), i, array)
        i = i + 1
    return paddle.tensor.array_read(array, i - 1) + 1, paddle.tensor.array_length(array)


def breaking(x):
    total = paddle.zeros([144])
    for i in range(paddle.shape(x)[0]):
        if x[i].sum() > 1000:
            continue
        total = total + x[i]
        if total.abs().max() > 2.9:
            break
    return total


def nested(x):
    i, total = paddle.zeros([], "int64"), x.mean()
    j = i + 0  # If a loop is first to set it, Paddle 3.3 fails one export in two.
    while i < 3:
        j = paddle.zeros([], "int64")
        while j < i:
            total = total * 2 + 1
            j = j + 1
        i = i + 1
    return total


def first_set_in_loop(x):
    for i in range(paddle.shape(x)[0]):
        row = x[i] + 1
    return row


def one_armed(x):
    y = x + 1
    if x.mean() > -100:
        y = y * 2
    if x.mean() > 100:
        y = y * 3
    elif x.max() > 0:
        y = y - 1
    return y


def returning(x):
    if x.mean() > 100:
        return x * 2
    return x - 2


def assigned_in_loop(x):
    y = paddle.zeros_like(x)
    for i in range(paddle.shape(x)[0]):
        if x[i].mean() > -100:
            y[i] = x[i] * 2
    return y


def popping(x):
    items = [x]
    for i in range(paddle.shape(x)[0]):
        items.append(items[-1] * 2 + items[i])
    first = items.pop(0)
    return paddle.concat(items, 1), first + 1


class Doubling(paddle.autograd.PyLayer):
    @staticmethod
    def forward(ctx, x):
        return x.tanh() * 2

    @staticmethod
    def backward(ctx, grad):
        return grad


def py_layer(x):
    return Doubling.apply(x) + 1


CONTROL_FLOW = {
    f.__name__: f
    for f in (
        growing,
        collecting,
        arrays,
        breaking,
        nested,
        first_set_in_loop,
        one_armed,
        returning,
        assigned_in_loop,
        py_layer,
    )
}
if PIR:  # Paddle 2.6 cannot export it.
    CONTROL_FLOW["popping"] = popping
