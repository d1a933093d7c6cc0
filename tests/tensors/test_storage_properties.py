import pickle
from dataclasses import dataclass

from pten_repl.tensors.dense_tensor import tensor
from pten_repl.tensors.storage_properties import (
    NPUStorageProperties,
    OneDNNStorageProperties,
    StorageProperties,
)


@dataclass
class Tiles(StorageProperties):
    sizes: list


def test_each_kind_knows_its_own():
    instances = [NPUStorageProperties(), OneDNNStorageProperties(), Tiles([]), None]
    for position, kind in enumerate((NPUStorageProperties, OneDNNStorageProperties, Tiles)):
        assert [kind.classof(each) for each in instances] == [at == position for at in range(4)]
        assert kind.type_info() in StorageProperties.kinds()
        assert instances[position].type_info().name == kind.__name__
    assert StorageProperties().type_info().name == "Unknown"


def test_a_class_defined_again_is_the_same_kind():
    def cell():
        class Banked(StorageProperties):
            pass

        return Banked

    assert cell().classof(cell()())


def test_a_users_kind_survives_every_copy_deeply():
    original = tensor([1, 2])
    original.storage_properties = Tiles([[4, 4]])
    clones = [original.copy(), pickle.loads(pickle.dumps(original))]
    copies = [original.storage_properties.copy(), *(t.storage_properties for t in clones)]
    original.storage_properties.sizes[0].clear()
    assert copies == [Tiles([[4, 4]])] * 3
