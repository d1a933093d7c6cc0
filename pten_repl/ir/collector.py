"""Keeping Python's cycle collector from rescanning IR while it grows.

IR is all cycles and nearly all of it lives on, so young collections find nothing in it, and full
ones come again and again as it grows. New IR therefore goes straight to the oldest generation.
The collector does not count what arrives that way, so the count is kept here.
"""

import contextlib
import gc
import sys
from collections.abc import Iterator

_MANY_OBJECTS = 2000
_JOBS_PER_COLLECTION = 4
_BLOCKS_PER_OBJECT = 2


class _Promoted:
    """What has skipped the young generations since the last full collection."""

    collections = 0
    jobs = 0
    objects = 0


@contextlib.contextmanager
def paused_collector() -> Iterator[None]:
    """For work that frees little of what it makes, such as building IR or importing."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
        if (made := gc.get_count()[0]) > _MANY_OBJECTS:
            promote(made)
    finally:
        gc.enable()


def promote(objects: int, *, starts_job: bool = True) -> None:
    """Make all young objects old without scanning them, or collect if enough have gone that way."""
    if gc.get_freeze_count() > _MANY_OBJECTS:  # They are the host's, and must stay frozen.
        return
    if (collections := gc.get_stats()[-1]["collections"]) != _Promoted.collections:
        _Promoted.collections, _Promoted.jobs, _Promoted.objects = collections, 0, 0
    _Promoted.jobs += starts_job
    _Promoted.objects += objects
    # Python's own rule, which keeps the cost linear: wait for a quarter of the heap to be new.
    is_worthwhile = 4 * _BLOCKS_PER_OBJECT * _Promoted.objects > sys.getallocatedblocks()
    if _Promoted.jobs > _JOBS_PER_COLLECTION and is_worthwhile:
        gc.collect()
    else:
        gc.freeze()
        gc.unfreeze()


def promote_survivors(objects: int, *, starts_job: bool) -> None:
    """As `promote`, where other code has run meanwhile and may have left garbage."""
    if gc.isenabled():
        gc.collect(1)
        promote(objects, starts_job=starts_job)
