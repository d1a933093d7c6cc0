"""How each kind of thing begins, which is what tells whether an optional one is there."""

import re

from pten_repl.ir.floats import FLOAT_WIDTHS

TYPE_KEYWORDS = ("tensor", "vector", "memref", "complex", "tuple", "index", "none", *FLOAT_WIDTHS)
_END_OF_WORD = r"(?![\w$.])"


def any_keyword(*words: str) -> str:
    return f"(?:{'|'.join(map(re.escape, words))}){_END_OF_WORD}"


STARTS_TYPE = rf"[!(]|[su]?i\d+{_END_OF_WORD}|{any_keyword(*TYPE_KEYWORDS)}"
STARTS_NUMBER = r"-?\d"
STARTS_ATTRIBUTE = rf'[#"\[{{@]|{STARTS_NUMBER}|{STARTS_TYPE}|' + any_keyword(
    *("true", "false", "unit", "loc", "dense", "dense_resource", "sparse", "array"),
    *("affine_map", "affine_set", "distinct", "strided"),
)
