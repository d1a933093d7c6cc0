"""Strings, names and numbers: from their text, and to it."""

import decimal
import functools
import math
import re

import numpy as np

from pten_repl.ir import floats
from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.types import FloatType

BARE_NAME = r"[A-Za-z_][\w$.]*+"
SUFFIX_NAME = r"(?:\d++|[A-Za-z_$.-][\w$.-]*+)"
"""What may follow `%`, `^`, `#` or `!`."""
STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*"'
SKIPPED_STRING = STRING + "?"
"""For searches past strings, which would try an unclosed one again from each quote inside it."""

is_bare_name = re.compile(BARE_NAME, re.ASCII).fullmatch
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_ESCAPED = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_PLAIN_DIGITS = 4000  # Python refuses to convert many more between text and int.
_MAX_DIGITS = 100_000


def quoted(text: str) -> str:
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def _escape(match: re.Match[str]) -> str:
    return "\\\\" if match[0] == "\\" else "\\" + _utf8(match[0]).hex("\\").upper()


def _utf8(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="surrogatepass")


def unescaped(body: str) -> str:
    """The value of a string, given what stands between its quotes."""
    if "\\" not in body:
        return body
    return _ESCAPE.sub(_unescape, _utf8(body)).decode(errors="surrogateescape")


def _unescape(match: re.Match[bytes]) -> bytes:
    if len(match[1]) == 2:
        return bytes.fromhex(match[1].decode())
    if match[1] not in _ESCAPED:
        hint = r"the escapes are \n, \t, \", \\ and two hex digits, such as \0A"
        raise PtenError("this string has an unknown escape", hint=hint)
    return _ESCAPED[match[1]]


def name_text(name: str) -> str:
    """`name` as a keyword if it can be one, or else as a string."""
    return name if is_bare_name(name) else quoted(name)


def integer_value(literal: str) -> int:
    if "x" in literal:
        return int(literal, 16)
    if "." in literal:
        raise PtenError(f"expected an integer, but found {shortened(literal, 40)}")
    if len(literal) > _MAX_DIGITS:
        message = f"a decimal integer may have at most {_MAX_DIGITS:,} digits"
        raise PtenError(message, hint="write it in hexadecimal")
    return int(literal if len(literal) < _PLAIN_DIGITS else decimal.Decimal(literal))


def integer_text(value: int) -> str:
    return str(value) if value.bit_length() < 3 * _PLAIN_DIGITS else hex(value)


def float_bits(literal: str, type_: FloatType) -> bytes:
    """As in MLIR, a decimal is rounded to a double first, and hexadecimal gives the very bits."""
    if "." in literal:
        return floats.encode(type_.name, float(literal))
    if "x" not in literal:
        hint = f"write {shortened(literal, 40)}.0"
        raise PtenError(f"an {type_.name} needs a decimal point", hint=hint)
    if literal.startswith("-"):
        raise PtenError("a hexadecimal float gives its bits, so it cannot have a minus sign")
    bits = int(literal, 16)
    if bits >> type_.width:
        raise PtenError(f"this has more than the {type_.width} bits of an {type_.name}")
    return bits.to_bytes(floats.byte_size(type_.name), "little")


@functools.lru_cache(maxsize=1024)
def float_text(name: str, bits: bytes) -> str:
    """The first of MLIR's usual decimal, the shortest decimal and hexadecimal that is exact."""
    value, width = floats.decode(name, bits), floats.FLOAT_WIDTHS[name]
    if math.isfinite(value):
        text = f"{value:.6e}"
        if floats.encode(name, float(text)) != bits:
            text = str(np.float32(value)) if name == "f32" else repr(value)
        # A reader of the wide formats may skip the double, so only an exact decimal is safe.
        is_safe = width <= 64 or decimal.Decimal(text) == decimal.Decimal(value)
        if "." in text and is_safe and floats.encode(name, float(text)) == bits:
            return text
    return f"0x{int.from_bytes(bits, 'little'):0{(width + 3) // 4}X}"
