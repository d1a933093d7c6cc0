"""Tensors of three or four channels, drawn as pictures."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pten_kernels.statistics_sketch import means

from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.statistics import Stats
from pten_repl.views.tensors.colours import LEVELS, PALETTE, fraction, marked
from pten_repl.views.tensors.drawing import Drawing, png
from pten_repl.views.tensors.heat_map import arrange, ring_marks
from pten_repl.views.tensors.numbers import digits_between, rounded
from pten_repl.views.tensors.slices import block_for

_MOST = 8
_PIXELS = 18_000


class Images(NamedTuple):
    values: NDArray[np.float64]
    """Image, row, column, colour."""
    labels: list[str]
    black: float
    white: float
    caption: str

    @staticmethod
    def of(tensor: DenseTensor, channels: int, found: Stats) -> "Images":
        xp = tensor.backend.xp
        batch = xp.moveaxis(tensor.array, channels, -1)
        batch = batch if tensor.ndim == 4 else batch[None]
        total, rows, columns, _ = batch.shape
        count = min(total, _MOST)
        block = block_for(rows, columns, _PIXELS // count, (200, 350))
        values = means(xp, batch[:count, :, :, :3], (1, *block, 1))
        black, white = found.min, found.max
        if black >= 0 and (white <= 1 or tensor.dtype == np.uint8):
            black, white = 0, 1 if white <= 1 else 255
        digits = digits_between(black, white)
        which = f"{count} of {total:,} " if count < total else ""
        caption = f"{which}as RGB, from {rounded(black, digits)} to {rounded(white, digits)}"
        caption += f"; a pixel is the mean of {block[0]}×{block[1]}" if block != (1, 1) else ""
        labels = [f"[{at}]" if total > 1 else "" for at in range(count)]
        return Images(values, labels, black, white, caption)

    def paint(self, values: NDArray[np.float64]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The pixels, and the code of each that is not finite."""
        share = np.clip(np.nan_to_num(fraction(values, self.black, self.white)), 0, 1)
        # Sixty-four levels look the same as 256, in a smaller file.
        pixels = (np.rint(share * 63) * (255 / 63)).round().astype(np.uint8)
        codes = marked(np.zeros(values.shape, np.uint8), values).max(axis=-1)
        pixels[codes >= LEVELS] = PALETTE[codes[codes >= LEVELS]]
        return pixels, codes

    def svg(self) -> str:
        drawing = Drawing()
        pixels, codes = self.paint(self.values)
        boxes = arrange(self.labels, pixels.shape[1:], 0, 290)
        for label, box, image in zip(self.labels, boxes, pixels, strict=True):
            if label:
                drawing.text(box.x, box.y - 5, label)
            drawing.bitmap(*box, png(image))
        ring_marks(drawing, codes, boxes)
        drawing.text(0, drawing.height + 16, self.caption)
        return drawing.svg()
