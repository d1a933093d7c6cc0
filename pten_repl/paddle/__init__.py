"""PaddlePaddle's files, in and out."""
