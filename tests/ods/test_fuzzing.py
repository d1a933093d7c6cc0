"""Broken TableGen gives a located error, or else records; never another exception."""

import random
import re

import pytest

import pten_repl as pten
from pten_repl.ir.source import Source
from pten_repl.ods.tablegen.parser import read_records
from tests.ods.llvm import SAMPLES


def mutants(name, count, seed=0):
    rng = random.Random(seed)
    text = (SAMPLES / name).read_text()
    words = re.findall(r'"[^"\n]*"|[!$#]?\w+|\s+|.', text)
    solid = [index for index, word in enumerate(words) if not word.isspace()]
    for _ in range(count):
        changed = list(words)
        for index in rng.sample(solid, rng.choice([1, 1, 2])):
            alike = [word for word in words if word[0].isalnum() == words[index][0].isalnum()]
            changed[index] = rng.choice(["", "?", rng.choice(words), *rng.sample(alike, 3)])
        yield "".join(changed) if rng.random() < 0.9 else text[: rng.randrange(len(text))]


def count_refusals(read, texts):
    refused = 0
    for text in texts:
        try:
            read(text)
        except pten.PtenError as error:
            assert error.at is not None, error
            assert str(error)
            refused += 1
    return refused


@pytest.mark.parametrize("name", ["control.td", "operators.td"])
def test_the_language(name):
    assert count_refusals(lambda text: read_records(Source(text)), mutants(name, 150)) > 75


@pytest.mark.parametrize("name", ["toy.td", "gadgets.td"])
def test_dialects(name):
    assert count_refusals(pten.declare, mutants(name, 80)) > 40
