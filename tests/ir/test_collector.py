import gc
import weakref

import pytest

from pten_repl.ir.collector import paused_collector
from pten_repl.ir.program import Program


class Cycle:
    def __init__(self, size):
        self.parts = [[self] for _ in range(size)]


def test_large_work_leaves_no_collection_due():
    gc.collect()
    with paused_collector():
        kept = Cycle(10_000)
    assert gc.isenabled()
    assert any(each is kept for each in gc.get_objects(generation=2))


def test_what_skips_the_young_generations_is_still_freed():
    dropped = []
    for _ in range(200):
        with paused_collector():
            dropped.append(weakref.ref(Cycle(50_000)))
        if dropped[0]() is None:
            return
    pytest.fail("it was never collected")


def test_a_builder_frees_the_garbage_of_the_loop_around_it():
    builder = Program().builder()
    for count in range(1024):
        last = weakref.ref(Cycle(1))
        builder.create("arith.constant", attributes={"value": count % 2})
    assert last() is None


def test_the_settings_of_the_host_are_left_alone():
    gc.freeze()
    try:
        with paused_collector():
            Cycle(10_000)
        assert gc.get_freeze_count() > 0
        gc.disable()
        with paused_collector():
            pass
        assert not gc.isenabled()
    finally:
        gc.unfreeze()
        gc.enable()
