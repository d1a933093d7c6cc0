import copy
import gc
import math
import pickle
import struct
import sys
import threading
import weakref

import numpy as np
import pytest

import pten_repl as pten
from pten_repl.ir.attributes import ArrayAttr, DictionaryAttr, FloatAttr, IntegerAttr, UnitAttr
from pten_repl.ir.types import FloatType, IndexType, IntegerType, TensorType, TupleType


@pytest.fixture
def box():
    spec = pten.DialectSpec("demo")

    @spec.attribute
    class Box(pten.Attribute):
        value: object

    pten.declare(spec)
    return Box


def test_equal_types_are_one_object_however_they_are_asked_for(context):
    f32 = FloatType("f32")
    assert TensorType((2, 3), f32) is TensorType.get(context, [np.int64(2), 3], f32)
    assert TensorType(shape=(2, 3), element_type=f32) is pten.parse_type("tensor<2x3xf32>")
    assert TensorType((2, 3), f32) is not TensorType((3, 2), f32)
    assert type(TensorType(np.array([7, 9]), f32).shape[0]) is int


def test_keys_are_exact(box):
    other_nan = struct.unpack("<d", struct.pack("<Q", 0x7FF8_0000_0000_0001))[0]
    values = [0.0, -0.0, 0, False, 1, 1.0, True, "1", b"1", None, math.nan, other_nan]
    values += [(1,), (1.0,), (True,), ((1,),), (), 1 + 0j, complex(1, -0.0)]
    boxes = [box(value) for value in values]
    assert len(set(map(id, boxes))) == len(values)
    assert all(box(value) is made for value, made in zip(values, boxes, strict=True))
    assert box(float("nan")) is box(math.nan)
    assert math.copysign(1, box(-0.0).value) == -1


def test_builtin_numbers_go_by_their_bits():
    f32, i8 = FloatType("f32"), IntegerType(8)
    assert FloatAttr(0.0, f32) is not FloatAttr(-0.0, f32)
    assert FloatAttr(math.nan, f32) is FloatAttr(math.nan, f32)
    assert FloatAttr(0.1, f32) is FloatAttr(np.float32(0.1), f32)
    assert IntegerAttr(255, i8) is IntegerAttr(-1, i8)
    with pytest.raises(pten.PtenError, match="out of range"):
        IntegerAttr(256, i8)


def test_dictionaries_ignore_order():
    a, b = UnitAttr(), IntegerAttr(1, IndexType())
    assert DictionaryAttr({"a": a, "b": b}) is DictionaryAttr([("b", b), ("a", a)])


def test_instances_are_immutable_and_copy_as_themselves(box):
    held = [1, 2]
    made = box(held)
    held.append(3)
    assert made.value == (1, 2)
    with pytest.raises(AttributeError, match="immutable"):
        made.value = 3
    with pytest.raises(AttributeError, match="immutable"):
        del made.value
    assert copy.deepcopy(made) is made
    assert pickle.loads(pickle.dumps(ArrayAttr([made]))) is ArrayAttr([made])


def test_a_handle_leads_to_its_storage_definition_and_dialect(context, box):
    made = pten.AttributeManager.get(box, context, 5)
    assert isinstance(made.storage, pten.AttributeStorage)
    abstract = made.storage.abstract_attribute
    assert abstract is pten.AbstractAttribute.lookup(pten.TypeId.get(box), context)
    assert abstract.dialect is context.dialect("demo")
    assert box.classof(made)
    assert not box.classof(UnitAttr())
    assert IndexType().storage.abstract_type is pten.AbstractType.lookup(IndexType.type_id, context)
    with pytest.raises(pten.PtenError, match="no AbstractType"):
        pten.AbstractType.lookup(box.type_id, context)


def test_the_manager_registers_a_class_by_itself(context):
    class Tag(pten.Attribute):
        pass

    with pytest.raises(pten.PtenError, match="not declared"):
        Tag()
    pten.AttributeManager.register(Tag, context, "tags")
    assert Tag() is context.attribute_storage_manager.get_parameterless_storage(Tag.type_id)
    assert pten.parse_attribute("#tags.Tag") is Tag()


def test_contexts_share_nothing(box):
    here, other = FloatType("f32"), pten.IrContext()
    there = FloatType("f32", context=other)
    assert here is not there
    assert other.find_dialect("demo") is None
    with pytest.raises(pten.PtenError, match="another context"):
        TupleType([here, there])
    with pytest.raises(pten.PtenError, match="not declared"):
        box.get(other, 1)


def test_unused_instances_are_freed_but_singletons_stay():
    kept, dropped = weakref.ref(IndexType()), weakref.ref(IntegerType(12345))
    gc.collect()
    assert kept() is not None
    assert dropped() is None


def test_threads_agree_on_every_instance(context):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    start, seen = threading.Barrier(6), []

    def ask():
        start.wait()
        f32 = FloatType.get(context, "f32")
        seen.append([TensorType.get(context, (n,), f32) for n in range(1500)])

    threads = [threading.Thread(target=ask) for _ in range(6)]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert len(seen) == 6
    assert all(len(set(map(id, same))) == 1 for same in zip(*seen, strict=True))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: IntegerType("32"), "must be int"),
        (lambda: IntegerType(), "cannot be made of 0"),
        (lambda: IntegerType(widht=3), "did you mean 'width'"),
        (lambda: TupleType([{}]), "a dict cannot be a parameter"),
        (lambda: TensorType((-2,), FloatType("f32")), "cannot be -2"),
    ],
)
def test_bad_parameters_are_named(make, message):
    with pytest.raises(pten.PtenError, match=message):
        make()


def test_nesting_is_limited():
    nested = IndexType()
    with pytest.raises(pten.PtenError, match="at most 256"):
        for _ in range(300):
            nested = TupleType([nested])
