"""A Python expression, with what is known of its value before it runs."""

from sys import float_info

from nldebug.netlogo.builtin.types import ANY, Logo

LARGEST = float_info.max
UNKNOWN = sentinel("UNKNOWN")


class Code:
    """A generated Python expression, with its inferred type."""

    __slots__ = ("bound", "items", "kind", "text", "type", "value")

    def __init__(
        self,
        text: str,
        mask: int,
        *,
        bound: float = LARGEST,
        kind: str = "",
        items: int = ANY,
        value: Logo = UNKNOWN,
    ) -> None:
        self.text = text
        """Safe to use as an operand: a name, a call, or in parentheses."""
        self.type = mask
        self.bound = bound
        """A limit to a number's size. Infinite while it has yet to be checked for overflow."""
        self.kind = kind
        """If set, the text gives a bare list of living agents, and this gives their kind. That
        spares making an agentset which is only counted, filtered or asked."""
        self.items = items
        """The types of its items, if it is a list."""
        self.value = value

    def __str__(self) -> str:
        return self.text

    def respelled(self, text: str) -> Code:
        return Code(text, self.type, bound=self.bound, kind=self.kind, items=self.items)

    @property
    def is_constant(self) -> bool:
        return self.value is not UNKNOWN

    @property
    def is_plain(self) -> bool:
        """Whether it can be used twice, or later, at no cost and with the same result."""
        return self.value is not UNKNOWN or self.text.isidentifier()
