"""What things look like in a notebook and in a terminal."""
