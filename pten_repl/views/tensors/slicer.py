"""The slicer: a widget that draws one plane of a tensor, and slides along the other axes."""

import math
from typing import Any

import numpy as np
from rich.console import RenderableType

from pten_repl.ir.services import Displayable
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor, tensor
from pten_repl.tensors.statistics import stats
from pten_repl.views.html import page
from pten_repl.views.parts import faint, stack, text
from pten_repl.views.rendering import bundle
from pten_repl.views.tensors.colours import Scale
from pten_repl.views.tensors.contents import describe_tensor
from pten_repl.views.tensors.numbers import bracketed
from pten_repl.views.tensors.slices import Planes, drawn_axes
from pten_repl.views.tensors.summary import summary_line


class Slicer(Displayable):
    """`.index` is the slice on show, `.slice` its values, and `.widget` the controls."""

    def __init__(self, whole: DenseTensor) -> None:
        import ipywidgets

        self._title = summary_line(whole)
        self._whole = tensor(whole.to_plain() if whole.is_blocked else whole, lod=())
        found = stats(self._whole)
        self._scale = Scale.covering(found.min, found.max)
        self._drawn = drawn_axes(whole)
        self._is_moving = False
        self.sliders = [
            ipywidgets.IntSlider(0, min=0, max=max(dim - 1, 0), description=f"axis {axis}")
            for axis, dim in enumerate(whole.shape)
        ]
        options = [(f"axis {axis} ({dim:,})", axis) for axis, dim in enumerate(whole.shape)]
        self.choices = [
            ipywidgets.Dropdown(
                options=options, value=axis, description=name, layout={"width": "220px"}
            )
            for name, axis in zip(
                ("rows", "columns")[-len(self._drawn) :], self._drawn, strict=False
            )
        ]
        self.rescale = ipywidgets.Checkbox(
            description="rescale each slice",
            indent=False,
            layout={"width": "150px", "margin": "2px 0 0 16px"},
        )
        self.next_fault = ipywidgets.Button(description="Next NaN or inf")
        self.next_fault.layout.display = None if found.finite_count < found.count else "none"
        self.picture = ipywidgets.HTML()
        controls = ipywidgets.HBox([*self.choices, self.rescale, self.next_fault])
        title = ipywidgets.HTML(page(self._title))
        self.widget = ipywidgets.VBox([title, controls, *self.sliders, self.picture])
        for control in (*self.sliders, *self.choices, self.rescale):
            control.observe(self._update, "value")
        self.next_fault.on_click(self._find_fault)
        self._update()

    @property
    def index(self) -> tuple[int | slice, ...]:
        return tuple(
            slice(None) if axis in self._drawn or not dim else slider.value
            for axis, (dim, slider) in enumerate(zip(self._whole.shape, self.sliders, strict=True))
        )

    @property
    def slice(self) -> DenseTensor:
        plane = self._whole[self.index]
        return plane if self._drawn == sorted(self._drawn) else plane.T

    def close(self) -> None:
        """Release the controls, and with them the tensor."""
        controls = self.widget.children[1]
        for widget in (*controls.children, *self.widget.children, self.widget):
            widget.close()

    def _plane(self) -> RenderableType:
        label = bracketed(":" if isinstance(at, slice) else at for at in self.index)
        label += "" if self._drawn == sorted(self._drawn) else ".T"
        scale = None if self.rescale.value else self._scale
        return stack(text(label, "bold"), describe_tensor(self.slice, scale))

    def _update(self, change: object = None) -> None:
        if self._is_moving:
            return
        chosen = [choice.value for choice in self.choices]
        if len(set(chosen)) < len(chosen):
            # Choosing the axis that the other control has swaps the two.
            chosen = self._drawn[::-1]
            self._move(self.choices, chosen)
        self._drawn = chosen
        for axis, slider in enumerate(self.sliders):
            slider.layout.display = "none" if axis in chosen or not slider.max else None
        self.picture.value = page(self._plane())

    def _move(self, controls: list[Any], values: Any) -> None:
        self._is_moving = True
        try:
            for control, value in zip(controls, values, strict=True):
                control.value = value
        finally:
            self._is_moving = False

    def _find_fault(self, button: object) -> None:
        planes = Planes.of(self._whole, self._drawn)
        sliders = [slider for axis, slider in enumerate(self.sliders) if axis not in self._drawn]
        spoilt = np.flatnonzero(np.concatenate([~np.isfinite(run) for _, run in planes.peaks()]))
        here = sum(s.value * math.prod(planes.leading[at + 1 :]) for at, s in enumerate(sliders))
        if sliders and spoilt.size:
            following = spoilt[np.searchsorted(spoilt, here, "right") % spoilt.size]
            self._move(sliders, planes.index_at(following))
            self._update()

    def __rich__(self) -> RenderableType:
        note = faint("In a running notebook, sliders move through the other slices.")
        return stack(self._title, self._plane(), note)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        return {**bundle(self.__rich__()), "application/vnd.jupyter.widget-view+json": view}


def slicer(thing: Any) -> Slicer:
    """Move through the axes of a tensor or an array."""
    return Slicer(as_tensor(thing))
