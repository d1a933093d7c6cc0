"""PIR, the IR of Paddle 3, as JSON and as printed text."""
