"""Which view each kind of tensor gets."""

import numpy as np

from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.desc_tensor import DescTensor, VarDesc
from pten_repl.tensors.meta import DenseTensorMeta
from pten_repl.tensors.statistics import Stats
from pten_repl.tensors.storage_properties import StorageProperties
from pten_repl.views.describing import describe
from pten_repl.views.parts import text
from pten_repl.views.tensors.contents import describe_tensor
from pten_repl.views.tensors.metadata import MetaReport, meta
from pten_repl.views.tensors.metadata_view import describe_properties, describe_report
from pten_repl.views.tensors.slicer import Slicer
from pten_repl.views.tensors.summary import describe_stats

describe.register(DenseTensor, describe_tensor)
describe.register(np.ndarray, lambda array: describe_tensor(as_tensor(array)))
describe.register(Stats, describe_stats)
describe.register(StorageProperties, describe_properties)
describe.register(MetaReport, describe_report)
describe.register(DenseTensorMeta, lambda thing: describe_report(meta(thing)))
describe.register(VarDesc, lambda thing: describe_report(meta(thing)))
describe.register(
    DescTensor,
    lambda thing: describe_report(meta(thing)) if thing.initialized else text(repr(thing)),
)
describe.register(Slicer, Slicer.__rich__)
