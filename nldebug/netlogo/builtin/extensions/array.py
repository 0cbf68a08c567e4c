"""The array extension."""

from nldebug.netlogo.builtin.primitives.registry import primitive, template
from nldebug.netlogo.builtin.runtime.errors import ExtensionError
from nldebug.netlogo.builtin.runtime.values import ExtensionObject, text
from nldebug.netlogo.builtin.runtime.world import World
from nldebug.netlogo.builtin.types import Logo


class Array(ExtensionObject):
    """A value of the array extension: a list of fixed length whose items can be set."""

    extension = "array"
    java_class = "org.nlogo.extensions.array.ArrayExtension$LogoArray"

    def __init__(self) -> None:
        self.items: list[Logo] = []

    def contents(self) -> list[Logo]:
        return self.items[:]

    def fill(self, contents: list[Logo]) -> None:
        self.items = contents[:]

    def text(self, exporting: bool) -> str:
        return super().text(exporting)[1:-1]


def _items(array: Logo, index: int | None = None) -> list[Logo]:
    if type(array) is not Array:
        raise ExtensionError(f"not an array: {text(array)}")
    if index is not None and not 0 <= index < len(array.items):
        raise ExtensionError(
            f"{index} is not a valid index into an array of length {len(array.items)}"
        )
    return array.items


template("array:length", "any -> number", "len({_items}({0})) + 0.0", _items)
template("array:to-list", "any -> list", "{_items}({0})[:]", _items)


@primitive("array:from-list", "list -> any")
def from_list(world: World, items: list[Logo]) -> Array:
    world.register(array := Array())
    array.fill(items)
    return array


@primitive("array:item", "any int -> any")
def item(array: Logo, index: int) -> Logo:
    return _items(array, index)[index]


@primitive("array:set", "any int any")
def set_item(array: Logo, index: int, value: Logo) -> None:
    _items(array, index)[index] = value
