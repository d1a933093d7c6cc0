"""Tensors, their metadata and storage formats, backends and kernels."""
