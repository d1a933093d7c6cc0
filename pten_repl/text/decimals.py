from pten_repl.ir.types import ShapedType


def read_decimals(body: str, type_: ShapedType) -> bytes | None:
    return None
