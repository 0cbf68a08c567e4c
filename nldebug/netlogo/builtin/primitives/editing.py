"""`set items lput item items` and its like, without copying a list that nothing else can see.

NetLogo's lists share their structure, so models build and use up long ones item by item. Each
function here is also given what the variable holds once the other inputs have been evaluated.
"""

import sys
from sys import getrefcount

from nldebug.netlogo.builtin.primitives import lists
from nldebug.netlogo.builtin.primitives.registry import WORDS, primitive
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Node
from nldebug.netlogo.builtin.types import Logo

_UNSHARED = 4 if sys.version_info < (3, 14) else 0
"""The variable, two parameters and the input of `getrefcount`. Python 3.14 counts fewer."""


def in_place(place: Node, value: Node) -> Node:
    """The value of a `set`, as an edit if it is made from the variable that it replaces."""
    edit = WORDS.get(f"({value.op})")
    if not edit or not any(
        arg.op == place.op and arg.subject is place.subject for arg in value.args
    ):
        return value
    if place.op == nodes.VARIABLE and (place.subject.built_in or place.subject.control):
        return value  # These can refuse a value, and must then keep the old one.
    if len(value.args) + 1 != len(edit.syntax.right):
        return value
    node = Node(edit.op, value.token, [*value.args, place], value.type)
    node.word, node.scope = edit, value.scope
    return node


@primitive("(lput)", "any list any -> list")
def append(item: Logo, items: list[Logo], held: Logo) -> list[Logo]:
    if items is not held or getrefcount(items) != _UNSHARED:
        items = items[:]
    items.append(item)
    return items


@primitive("(fput)", "any list any -> list")
def prepend(item: Logo, items: list[Logo], held: Logo) -> Logo:
    if items is not held or getrefcount(items) != _UNSHARED:
        return [item, *items]
    items.insert(0, item)
    return items


@primitive("(sentence)", "any any any -> list")
def extend(items: Logo, more: Logo, held: Logo) -> Logo:
    if items is not held or getrefcount(items) != _UNSHARED or type(items) is not list:
        return lists.sentence(items, more)
    items += more if type(more) is list else (more,)
    return items


@primitive("(but-first)", "list|string any -> list|string", like=0)
def drop_first(name: str, items: Logo, held: Logo) -> Logo:
    if getrefcount(items) != _UNSHARED or not _has(items, 0):
        return lists.but_first(name, items)
    del items[0]
    return items


@primitive("(but-last)", "list|string any -> list|string", like=0)
def drop_last(name: str, items: Logo, held: Logo) -> Logo:
    if getrefcount(items) != _UNSHARED or not _has(items, 0):
        return lists.but_last(name, items)
    del items[-1]
    return items


@primitive("(remove-item)", "int list|string any -> list|string", like=1)
def drop(name: str, index: int, items: Logo, held: Logo) -> Logo:
    if items is not held or getrefcount(items) != _UNSHARED or not _has(items, index):
        return lists.remove_item(name, index, items)
    del items[index]
    return items


@primitive("(replace-item)", "int list|string any any -> list|string", like=1)
def replace(name: str, index: int, items: Logo, value: Logo, held: Logo) -> Logo:
    if items is not held or getrefcount(items) != _UNSHARED or not _has(items, index):
        return lists.replace_item(name, index, items, value)
    items[index] = value
    return items


def _has(items: Logo, index: int) -> bool:
    return type(items) is list and 0 <= index < len(items)
