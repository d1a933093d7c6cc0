"""SVG by coordinates, with bitmaps inside it."""

import base64
import html
import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_repl.views.theme import GREY

WIDTH = 720
CHAR = 6.7
"""The width of a character of the drawing's font."""


class Drawing:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self.width = self.height = 0.0

    def box(self, x: float, y: float, width: float, height: float, **attributes: Any) -> None:
        self._add("rect", x + width, y + height, x=x, y=y, width=width, height=height, **attributes)

    def ring(self, x: float, y: float, radius: float, **attributes: Any) -> None:
        self._add("circle", x + radius, y + radius, cx=x, cy=y, r=radius, fill="none", **attributes)

    def text(self, x: float, y: float, text: str, anchor: str = "start", **attributes: Any) -> None:
        right = x + len(text) * CHAR * {"start": 1, "middle": 0.5, "end": 0}[anchor]
        self._add(
            "text", right, y + 3, html.escape(text), x=x, y=y, text_anchor=anchor, **attributes
        )

    def bitmap(self, x: float, y: float, width: float, height: float, png: bytes) -> None:
        """Stretched to fill the box, with sharp pixels and a thin frame."""
        self._add(
            "image",
            x + width,
            y + height,
            x=x,
            y=y,
            width=width,
            height=height,
            preserveAspectRatio="none",
            style="image-rendering:pixelated",
            href="data:image/png;base64," + base64.b64encode(png).decode(),
        )
        self.box(x - 0.5, y - 0.5, width + 1, height + 1, fill="none", stroke=GREY, opacity=0.45)

    def _add(
        self, tag: str, right: float, bottom: float, body: str = "", **attributes: Any
    ) -> None:
        self.width, self.height = max(self.width, right), max(self.height, bottom)
        spelt = "".join(
            f' {name.replace("_", "-")}="{value if isinstance(value, str) else round(value, 2)}"'
            for name, value in attributes.items()
        )
        self._parts.append(f"<{tag}{spelt}>{body}</{tag}>" if body else f"<{tag}{spelt}/>")

    def svg(self) -> str:
        width, height = round(self.width) + 12, round(self.height) + 10
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="-2 -4 {width} {height}" fill="{GREY}" font-size="11" '
            f'font-family="Menlo,Consolas,DejaVu Sans Mono,monospace">{"".join(self._parts)}</svg>'
        )


def png(pixels: NDArray[np.uint8], palette: NDArray[np.uint8] | None = None) -> bytes:
    """Rows of RGB pixels, or of indices into `palette`."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    height, width = pixels.shape[:2]
    header = struct.pack(">IIBBBBB", width, height, 8, 2 if palette is None else 3, 0, 0, 0)
    colours = b"" if palette is None else chunk(b"PLTE", palette.tobytes())
    # Each row starts with its filter, which is none.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    body = chunk(b"IDAT", zlib.compress(rows.tobytes()))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + colours + body + chunk(b"IEND", b"")
