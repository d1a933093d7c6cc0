"""Export one member of each family of `paddle.vision.models`, as make_models.py does its own."""

from make_models import export, images, main
from paddle.vision import models
from vision_sizes import SIZES


def recipe(name):
    return lambda folder: export(
        folder, getattr(models, name)(), {"image": images(2, 3, SIZES[name])}
    )


if __name__ == "__main__":
    main({name: recipe(name) for name in SIZES})
