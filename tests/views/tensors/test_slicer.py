import gc
import weakref

import numpy as np
import pytest

from pten_repl.views.tensors.slicer import slicer


def test_the_controls_choose_the_slice():
    array = np.arange(1000, 1120).reshape(2, 3, 4, 5)
    widget = slicer(array)
    widget.sliders[0].value, widget.sliders[1].value = 1, 2
    assert widget.slice.tolist() == array[1, 2].tolist()
    assert ">1119<" in widget.picture.value
    widget.choices[0].value = 0
    assert widget.slice.tolist() == array[:, 2, 0].tolist()
    widget.choices[1].value = 0
    assert widget.slice.tolist() == array[:, 2, 0].T.tolist()
    assert [slider.layout.display for slider in widget.sliders] == ["none", None, None, "none"]


def test_the_button_visits_each_spoilt_slice_in_turn():
    array = np.zeros((4, 5, 2, 2))
    array[1, 3, 0, 0], array[3, 0, 1, 1] = np.nan, -np.inf
    widget, visited = slicer(array), []
    for _ in range(3):
        widget.next_fault.click()
        visited.append(widget.index[:2])
    assert visited == [(1, 3), (3, 0), (1, 3)]


@pytest.mark.parametrize("dims", [(), (5,), (0, 3, 3), (1, 1, 1), (2, 0, 2, 2)])
def test_any_shape_has_a_widget_and_a_still(dims):
    shown = slicer(np.zeros(dims))._repr_mimebundle_()
    assert set(shown) == {"text/plain", "text/html", "application/vnd.jupyter.widget-view+json"}


def test_closing_releases_the_tensor():
    array = np.zeros((3, 3, 3))
    memory, widget = weakref.ref(array), slicer(array)
    widget.close()
    del array, widget
    gc.collect()
    assert memory() is None
