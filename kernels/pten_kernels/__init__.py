"""Array functions for NumPy and CuPy. They know no IR."""
