"""Export tiny models of well-known designs: python make_architectures.py OUT_DIR [NAME...]

Each folder is laid out as make_models.py's are.
"""

import numpy as np
from make_models import normal, rng
from make_zoo import export, export_each
from zoo_architectures import ARCHITECTURES


def drawn(name, shape, dtype, bound=None):
    shape = [abs(dim) for dim in shape]
    values = normal(name, *shape) if bound is None else rng(name).integers(bound, size=shape)
    return np.asarray(values, dtype)


def export_architecture(folder, name):
    make, inputs = ARCHITECTURES[name]
    feeds = {key: drawn(key, *spec) for key, spec in inputs.items()}
    shapes = {key: [max(dim, -1) for dim in spec[0]] for key, spec in inputs.items()}
    export(folder, make(), feeds, shapes)


if __name__ == "__main__":
    export_each(export_architecture, ARCHITECTURES)
