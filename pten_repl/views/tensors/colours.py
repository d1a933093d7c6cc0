"""The colours of values: pale at zero, warm above it, blue below, and loud where not finite."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rich.style import Style

_STOPS = (
    *((24, 60, 130), (52, 112, 190), (122, 170, 220), (196, 218, 238)),
    (243, 241, 236),
    *((250, 212, 160), (242, 160, 86), (208, 96, 40), (134, 40, 22)),
)
ZERO = 48
LEVELS = 2 * ZERO + 1


class Mark(NamedTuple):
    """One kind of value that is not finite."""

    name: str
    value: float
    letter: str
    code: int


NAN = Mark("NaN", math.nan, "N", LEVELS)
POS_INF = Mark("+inf", math.inf, "+", LEVELS + 1)
NEG_INF = Mark("-inf", -math.inf, "-", LEVELS + 2)
MARKS = (NAN, POS_INF, NEG_INF)

_RAMP = [
    np.interp(np.linspace(0, len(_STOPS) - 1, LEVELS), range(len(_STOPS)), channel)
    for channel in zip(*_STOPS, strict=True)
]
PALETTE = np.vstack([np.transpose(_RAMP), (255, 0, 200), (0, 200, 70), (130, 50, 255)])
PALETTE = PALETTE.round().astype(np.uint8)
"""The red, green and blue of each code: the ramp, then the marks."""


class Scale(NamedTuple):
    """Values from `low` to `high` take the codes from `first` to `last`."""

    low: float
    high: float
    first: int
    last: int

    @staticmethod
    def covering(low: float, high: float) -> "Scale":
        if not (low or high) or math.isnan(low):
            return Scale(0, 0, ZERO, ZERO)
        if low < 0 < high:
            reach = max(-low, high)
            return Scale(low, high, *(round(ZERO + end / reach * ZERO) for end in (low, high)))
        # Values that are all far from zero spread over the ramp, or they would look the same.
        if high > 0:
            return Scale(low, high, ZERO + round(min(low / high, 0.2) * ZERO), LEVELS - 1)
        return Scale(low, high, 0, ZERO - round(min(high / low, 0.2) * ZERO))

    @np.errstate(all="ignore")
    def codes(self, values: NDArray[np.float64]) -> NDArray[np.uint8]:
        share = np.clip(np.nan_to_num(fraction(values, self.low, self.high)), 0, 1)
        codes = np.asarray(np.rint(self.first + share * (self.last - self.first)), np.uint8)
        return marked(codes, values)


@np.errstate(all="ignore")
def fraction(values: NDArray[np.float64], low: float, high: float) -> Any:
    """How far each value is from `low` to `high`, whose difference may overflow."""
    reach = float(max(-low, high)) or 1.0
    return (values / reach - low / reach) / (high / reach - low / reach)


def marked(codes: NDArray[np.uint8], values: NDArray[np.float64]) -> NDArray[np.uint8]:
    codes[np.isnan(values)] = NAN.code
    codes[values == math.inf] = POS_INF.code
    codes[values == -math.inf] = NEG_INF.code
    return codes


def hex_colour(rgb: Sequence[int] | NDArray[np.uint8]) -> str:
    return "#{:02x}{:02x}{:02x}".format(*rgb)


def ink_on(rgb: Sequence[int] | NDArray[np.uint8]) -> str:
    """The text colour that reads on this background, whatever the theme."""
    return "#1a1a1a" if np.dot(rgb, (0.3, 0.59, 0.11)) > 125 else "#ffffff"


def cell_style(rgb: Sequence[int] | NDArray[np.uint8]) -> Style:
    return Style(color=ink_on(rgb), bgcolor=hex_colour(rgb))
