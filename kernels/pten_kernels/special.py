"""Special functions that NumPy lacks. SciPy has them, but takes too long to import."""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from pten_kernels.arrays import Array, ArrayModule

# For the normal distribution function F, log(F / (1 - F)) is x times a nearly flat function of
# x**2. These fit it, highest power first, so that F is within 3e-8 everywhere.
_LOG_ODDS = (
    3.512342510e-09,
    -2.645267136e-07,
    7.929489235e-06,
    -1.106123894e-04,
    -6.518994678e-05,
    7.266616914e-02,
    1.595769883e00,
)
_TILE = 1 << 15
_FAR = 28.0


def polynomial(x: Array, coefficients: Sequence[float]) -> Array:
    """Highest power first."""
    total = x * coefficients[0]
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    total += coefficients[-1]
    return total


def tiled(xp: ArrayModule, function: Callable[[Array], Array], x: Array) -> Array:
    """`function(x)` for an elementwise chain, in pieces that stay in a CPU's cache."""
    if xp is not np or x.size <= 2 * _TILE:
        return function(x)
    flat, out = x.ravel(), np.empty(x.size, x.dtype)
    for start in range(0, x.size, _TILE):
        out[start : start + _TILE] = function(flat[start : start + _TILE])
    return out.reshape(x.shape)


def gelu(xp: ArrayModule, x: Array) -> Array:
    """`x` times the normal distribution function of `x`, to the precision of its dtype."""
    if x.dtype != np.float32:
        return 0.5 * x * erfc(xp, x * -math.sqrt(0.5))
    exponent = [-coefficient for coefficient in _LOG_ODDS]

    def piece(x: Array) -> Array:
        odds = polynomial(x * x, exponent)
        odds *= x
        odds = xp.exp(odds)
        odds += 1
        return x / odds

    return tiled(xp, piece, x)


def erfc(xp: ArrayModule, x: Array) -> Array:
    wide = x.astype(np.float64)
    distance = xp.minimum(xp.abs(wide), _FAR)
    t = 2 / (2 + distance)
    tail = t * xp.exp(polynomial(2 * t - 1, _tail_coefficients()) - distance * distance)
    return xp.where(wide < 0, 2 - tail, tail).astype(x.dtype)


def erf(xp: ArrayModule, x: Array) -> Array:
    wide = x.astype(np.float64)
    # Near 0, 1 - erfc would cancel; Taylor's series does not.
    series = [
        (-1) ** n * 2 / (math.sqrt(math.pi) * math.factorial(n) * (2 * n + 1)) for n in range(13)
    ]
    near = wide * polynomial(wide * wide, series[::-1])
    return xp.where(xp.abs(wide) < 0.5, near, 1 - erfc(xp, wide)).astype(x.dtype)


def erfinv(xp: ArrayModule, x: Array) -> Array:
    size = xp.abs(x.astype(np.float64))
    tail = 1 - size
    root = xp.sqrt(-xp.log1p(-size * size))  # Within 13% of the answer.
    for _ in range(6):  # Newton's method on log(erfc), which is nearly a parabola.
        left = erfc(xp, root)
        excess = xp.where(size < 0.5, size - erf(xp, root), left - tail)
        root = root + xp.log1p(excess / tail) * left * xp.exp(root * root) * math.sqrt(math.pi) / 2
    return xp.copysign(xp.where(size == 1, np.inf, root), x).astype(x.dtype)


def lgamma(xp: ArrayModule, x: Array) -> Array:
    wide = x.astype(np.float64)
    z = xp.where(wide < 0.5, 1 - wide, wide)
    far = z + 12  # Stirling's series is exact enough out there.
    series = polynomial(1 / (far * far), (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)) / far
    value = (far - 0.5) * xp.log(far) - far + 0.5 * math.log(2 * math.pi) + series
    value = value - sum(xp.log(z + step) for step in range(12))
    value = xp.where((z == 1) | (z == 2), 0, value)
    reflected = xp.log(math.pi / xp.abs(xp.sin(math.pi * (wide - xp.rint(wide))))) - value
    return xp.where(xp.isinf(wide), np.inf, xp.where(wide < 0.5, reflected, value)).astype(x.dtype)


def digamma(xp: ArrayModule, x: Array) -> Array:
    wide = x.astype(np.float64)
    z = xp.where(wide < 0.5, 1 - wide, wide)
    far = z + 12
    series = polynomial(1 / (far * far), (1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12, 0))
    value = xp.log(far) - 0.5 / far - series - sum(1 / (z + step) for step in range(12))
    reflected = value - math.pi / xp.tan(math.pi * (wide - xp.rint(wide)))
    at_pole = (wide < 0) & (wide == xp.rint(wide))
    return xp.where(at_pole, np.nan, xp.where(wide < 0.5, reflected, value)).astype(x.dtype)


@functools.cache
def _tail_coefficients() -> list[float]:
    """log(erfc(z) * exp(z**2) / t) as a polynomial in 2t - 1, where t is 2 / (2 + z)."""

    def exact(u: float) -> float:
        t = (u + 1) / 2
        z = 2 / t - 2
        if z < 2:
            return math.log(math.erfc(z) / t) + z * z
        fraction = z  # Laplace's continued fraction, which needs no exp(z**2).
        for depth in range(120, 0, -1):
            fraction = z + depth / 2 / fraction
        return -math.log(math.sqrt(math.pi) * fraction * t)

    chebyshev = np.polynomial.chebyshev
    fitted = chebyshev.chebinterpolate(np.vectorize(exact), 24)
    return [float(coefficient) for coefficient in chebyshev.cheb2poly(fitted)[::-1]]
