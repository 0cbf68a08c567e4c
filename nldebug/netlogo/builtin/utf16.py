"""Strings as Java holds them: one character for each UTF-16 unit."""


def to_utf16(string: str) -> str:
    """Strings in a run count and sort by UTF-16 units, as Java's do."""
    if string.isascii() or max(string) <= "\uffff":
        return string
    return "".join(map(chr, memoryview(string.encode("utf-16", "surrogatepass")).cast("H")[1:]))


def from_utf16(string: str) -> str:
    if string.isascii():
        return string
    return string.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
