"""A member of each family of `paddle.vision.models`, and the side of its input image."""

# AlexNet and GoogLeNet flatten a grid of a fixed size. The deepest need a few pixels in their last
# maps, or their batch norms amplify rounding until Paddle itself is over 1e-4 from a float64 run.
SIZES = {
    "alexnet": 224,
    "densenet121": 64,
    "googlenet": 224,
    "inception_v3": 224,
    "mobilenet_v1": 64,
    "mobilenet_v2": 64,
    "mobilenet_v3_large": 64,
    "resnet34": 64,
    "resnext50_32x4d": 128,
    "shufflenet_v2_swish": 64,
    "shufflenet_v2_x0_25": 64,
    "squeezenet1_0": 64,
    "squeezenet1_1": 64,
    "vgg11": 32,
    "wide_resnet50_2": 128,
}
