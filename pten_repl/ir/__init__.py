"""The IR core: contexts, uniquing, definitions, operations and the verifier."""
