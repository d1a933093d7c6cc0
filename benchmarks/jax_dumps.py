"""StableHLO modules, freshly lowered by JAX and printed in generic form."""

import jax
import jax.numpy as jnp
import numpy as np


def _attention(x, weights):
    q, k, v = (x @ w for w in weights[:3])
    mixed = jax.nn.softmax(q @ k.T / np.sqrt(x.shape[-1])) @ v
    x = x + mixed
    x = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)
    return x + jax.nn.gelu(x @ weights[3])


def _transformer(layers):
    def loss(weights, x):
        for layer in weights:
            x = _attention(x, layer)
        return (x**2).sum()

    weights = [[np.ones((16, 16), np.float32)] * 4] * layers
    return jax.grad(loss), weights, np.ones((8, 16), np.float32)


def _convolution(kernels, x):
    for kernel in kernels:
        x = jax.nn.relu(jax.lax.conv(x, kernel, (1, 1), "SAME"))
        x = jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, (1, 1, 2, 2), (1,) * 4, "SAME")
    return x.sum()


def _control(x):
    total, steps = jax.lax.scan(lambda carry, row: (carry + row, carry.max()), x[0], x)
    total = jax.lax.while_loop(lambda t: t.sum() < 100, lambda t: t * 2, total)
    return jax.lax.cond(steps[0] > 0, jnp.sort, jnp.cumsum, total)


def _constants(x):
    table = np.random.default_rng(0).standard_normal((16, 16))
    narrow = (jnp.bfloat16, jnp.float16, jnp.float8_e4m3fn, jnp.float8_e5m2, jnp.float4_e2m1fn)
    parts = [jnp.asarray(table, dtype).astype(x.dtype) for dtype in narrow]
    masked = jnp.where(table > 0, x, -jnp.inf)
    return masked + sum(parts), jnp.fft.fft(x) * np.array([1 + 2j] * 8 + [np.nan] * 8)


def _random(key):
    return jax.random.normal(key, (4, 4)), jax.random.permutation(key, 10)


def _linear_algebra(x):
    return jnp.linalg.solve(x, x), jnp.linalg.svd(x), x.at[jnp.argmax(x, 0)].add(1.0)


def dumps(layers=2, locations=True):
    """The text of each module, by name. `layers` sets the size of the two networks."""
    square = np.ones((16, 16), np.float32)
    kernels = [np.ones((3, 3, 3, 3), np.float32)] * layers
    calls = {
        "transformer": _transformer(layers),
        "convolution": (jax.grad(_convolution), kernels, np.ones((1, 3, 8, 8), np.float32)),
        "control": (_control, square),
        "constants": (_constants, square),
        "random": (_random, jax.random.key(0)),
        "linear_algebra": (_linear_algebra, square),
    }
    return {
        name: jax.jit(function)
        .lower(*arguments)
        .compiler_ir()
        .operation.get_asm(print_generic_op_form=True, enable_debug_info=locations)
        for name, (function, *arguments) in calls.items()
    }
