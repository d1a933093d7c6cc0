import pickle

import pytest

import pten_repl as pten
from pten_repl.ir.files import read_source, writing
from pten_repl.ir.source import Source


def error_at(text, word, **more):
    start = text.index(word)
    return pten.PtenError("bad", at=Source(text, "f.mlir").span(start, start + len(word)), **more)


def test_an_error_shows_where_what_and_what_to_try():
    lines = ["f.mlir:2:5: error: bad", "  two oops", "      ^^^^", "  hint: try this"]
    error = error_at("one\ntwo oops\n", "oops", hint="try this")
    assert str(error).split("\n") == lines
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_the_caret_minds_tabs_wide_characters_and_long_lines():
    assert error_at("\t张量 oops", "oops").lines()[2] == " " * 11 + "^^^^"
    _, excerpt, caret = error_at("x" * 5000 + "oops" + "y" * 5000, "oops").lines()
    assert len(excerpt) < 110
    assert excerpt[caret.index("^") :].startswith("oops")


def test_control_characters_cannot_drive_the_terminal():
    assert "\x1b" not in str(error_at("\x1b[2J oops", "oops", hint="\x1b[31m"))


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "model.mlir").touch()
    with pytest.raises(pten.PtenError, match=r"did you mean 'model\.mlir'"):
        read_source(tmp_path / "modle.mlir")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), writing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept", "old")]
