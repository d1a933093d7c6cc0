"""The TableGen language, as LLVM 19 evaluates it: text in, records out."""
