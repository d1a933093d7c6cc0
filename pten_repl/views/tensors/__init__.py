"""Views of tensors: their values, their statistics and their memory."""
