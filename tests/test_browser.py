import pytest

from pten_repl.shell.lab import TOUR, copy_notebooks
from tests.jupyterlab import command, opened

pytestmark = pytest.mark.browser

PICTURES = "[...document.querySelectorAll('.jp-OutputArea img')].map(each => each.naturalWidth)"


def test_the_tour_shows_its_pictures_saved_and_live_and_completes(tmp_path):
    copy_notebooks(tmp_path / "lab")
    with opened(tmp_path / "lab" / TOUR, tmp_path) as page:
        page.wait_for_function(f"{PICTURES}.length >= 5 && {PICTURES}.every(width => width > 0)")
        saved = len(page.evaluate(PICTURES))  # The notebook is not trusted yet.
        command(page, "notebook:clear-all-cell-outputs")
        page.wait_for_function(f"{PICTURES}.length == 0")
        command(page, "notebook:run-all-cells")
        page.wait_for_function(f"{PICTURES}.filter(width => width > 0).length == {saved}")
        assert page.locator(".jp-OutputArea [data-mime-type*='stderr']").count() == 0
        assert page.locator(".jp-OutputArea mjx-container").count() == 0
        command(page, "notebook:insert-cell-below")
        command(page, "notebook:enter-edit-mode")
        page.keyboard.type("%pten doc toy.sq")
        page.keyboard.press("Tab")
        page.locator(
            ".jp-Completer-item, .jp-mod-active .cm-line", has_text="toy.square"
        ).first.wait_for()
