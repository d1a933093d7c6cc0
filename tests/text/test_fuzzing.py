"""Damaged text gives a located error or a sound program, with or without the shortcuts."""

import random
import re

import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Span
from pten_repl.text.parsing import parse
from pten_repl.text.replay import Replayer
from pten_repl.text.scanner import Scanner
from tests.text.generators import make
from tests.text.samples import ATTRIBUTES, BRANCHES, PROGRAM, TYPES

TOKEN = re.compile(r"[%^#!@]?[\w.]+|\s+|.", re.DOTALL)
STRAYS = ["%", "#", '"', "//", "\n", "\0", "é", "-1", "99999999999999999999", "loc(#x)", "%0#1"]


def outcome(text, verify=True):
    """The error, or the program's text, which must read back as the same program."""
    try:
        program = parse(text, verify)
    except PtenError as error:
        assert isinstance(error.at, Span), error
        return str(error)
    generic = program.text(generic=True)
    assert parse(program.text(), verify).text(generic=True) == generic
    return program.text(generic=True, locations=True)


def mutated(rng, text):
    tokens = TOKEN.findall(text)
    for _ in range(rng.randint(1, 2)):
        at, other = rng.randrange(len(tokens)), rng.choice(tokens)
        similar = rng.choice([each for each in tokens if each[:1] == tokens[at][:1]])
        tokens[at] = rng.choice(["", other, similar, similar, tokens[at] * 2, rng.choice(STRAYS)])
    return "".join(tokens)


def small_texts():
    attributes = [f'"my.op"() {{a = {each}}} : () -> ()' for each in ATTRIBUTES + TYPES]
    return [*attributes, BRANCHES]


def test_every_truncation():
    for text in small_texts():
        for end in range(len(text)):
            outcome(text[:end])
    for end in range(0, len(PROGRAM), 11):
        outcome(PROGRAM[:end])


def test_mutations():
    rng, texts = random.Random(0), small_texts()
    for _ in range(1000):
        outcome(mutated(rng, rng.choice(texts)))
    for text in (PROGRAM, parse(PROGRAM).text(generic=True)):
        for round_ in range(60):
            outcome(mutated(rng, text), verify=round_ % 2)


@pytest.mark.parametrize("form", ["generic", "custom", "located"])
def test_the_shortcuts_change_no_outcome(monkeypatch, form):
    text = make(60, 1, custom=form != "generic")
    if form == "located":
        text = parse(text).text(locations=True)
    rng = random.Random(form)
    texts = [text, " ".join(text.split()), *(mutated(rng, text) for _ in range(60))]
    monkeypatch.setattr("pten_repl.text.replay._WINDOW", 700)
    quick = [outcome(each) for each in texts]
    monkeypatch.setattr(Replayer, "learn", lambda *_: None)
    monkeypatch.setattr(Scanner, "remembered", lambda self, extent, known, read: read())
    assert [outcome(each) for each in texts] == quick
