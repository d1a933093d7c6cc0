"""The verbs as magics and as a command line."""
