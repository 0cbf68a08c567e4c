"""An ESimL file as elements that know their lines, checked against the schema."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from xml.parsers import expat

from nldebug.errors import BadInput

LARGEST_FILE = 16 * 2**20
_SCHEMA = {
    # Element: required attributes, optional attributes, children.
    "ESimL": ("", "Name Version", "EventClass ItemClass ItemPrototype Simulation"),
    "EventClass": ("Name", "", "Property"),
    "ItemClass": (
        "Name",
        "SuperClass",
        "Property EventSink EventDispatcher Script Item Link Event",
    ),
    "Simulation": ("Name", "StartTime EndTime EndCondition Batches", "Property Item Link Event"),
    "Script": ("", "Type", ""),
    "Property": ("Name DataType", "Value", ""),
    "EventDispatcher": ("Name EventClass", "LinkFixed", ""),
    "EventSink": ("Name EventClass", "LinkFixed", ""),
    "Item": ("", "ItemID Name ItemClass ItemPrototype Priority", "PropertyValue Link Event"),
    "ItemPrototype": ("Name ItemClass", "", "PropertyValue"),
    "PropertyValue": ("Name", "Value From", ""),
    "Link": ("", "Name From To Owns", ""),
    "Event": ("EventClass To", "Time", "PropertyValue"),
}


@dataclass(eq=False)
class Element:
    """An XML element, with its file and line for error messages."""

    tag: str
    attributes: dict[str, str]
    file: str
    line: int
    children: list[Element] = field(default_factory=list)
    text: list[tuple[int, str]] = field(default_factory=list)
    """A script, in pieces, each with the line on which it stands."""

    def __getitem__(self, name: str) -> str:
        """An attribute without the spaces around it, or nothing."""
        return self.attributes.get(name, "").strip()

    def all(self, tag: str) -> Iterator[Element]:
        return (child for child in self.children if child.tag == tag)

    def named(self, tag: str) -> dict[str, Element]:
        found: dict[str, Element] = {}
        for child in self.all(tag):
            if (first := found.setdefault(child["Name"], child)) is not child:
                raise child.fault(f"{tag} {child['Name']} is already on line {first.line}.")
        return found

    def fault(self, problem: str) -> BadInput:
        return BadInput(f"{self.file}:{self.line}: {problem}")

    def unknown(self, what: str, name: str, known: Iterable[str]) -> BadInput:
        return self.fault(f"There is no {what} {name!r}. {hint(name, known)}")


def hint(name: str, known: Iterable[str]) -> str:
    names = list(known)
    if close := get_close_matches(name, names, n=1):
        return f"Did you mean {close[0]}?"
    return f"The choices are {', '.join(names[:20])}." if names else "There are none."


def parse(content: bytes, file: str) -> Element:
    parser = expat.ParserCreate()
    stack = [Element("", {}, file, 1)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, file, parser.CurrentLineNumber)
        _check(element, stack[-1])
        stack[-1].children.append(element)
        stack.append(element)

    def text(piece: str) -> None:
        if stack[-1].tag == "Script":
            stack[-1].text.append((parser.CurrentLineNumber, piece))
        elif piece.strip():
            raise refusal(f"Only a Script holds text, but {stack[-1].tag} has {piece.strip()!r}.")

    def doctype(*_: object) -> None:
        raise refusal("A DOCTYPE is refused, as it could define entities. Remove it.")

    def refusal(problem: str) -> BadInput:
        return BadInput(f"{file}:{parser.CurrentLineNumber}: {problem}")

    parser.StartElementHandler = start
    parser.CharacterDataHandler = text
    parser.EndElementHandler = lambda tag: stack.pop()
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        problem = f"This is not well-formed XML: {expat.ErrorString(error.code)}."
        if "invalid token" in problem:
            problem += " Look for a bare < or &, or text that is not in the file's encoding."
        raise BadInput(f"{file}:{error.lineno}: {problem}") from None
    except (LookupError, ValueError) as error:
        raise refusal(f"Cannot decode it: {error}. Save it as UTF-8.") from None
    return stack[0].children[0]


def _check(element: Element, parent: Element) -> None:
    allowed = _SCHEMA[parent.tag][2].split() if parent.tag else ["ESimL"]
    if element.tag not in allowed:
        place = parent.tag or "The top of the file"
        raise element.fault(f"{place} cannot hold {element.tag}. {hint(element.tag, allowed)}")
    required, optional = (names.split() for names in _SCHEMA[element.tag][:2])
    known = [*required, *optional, "Description"]
    for name in element.attributes:
        if name not in known and not name.startswith(("xmlns", "xml:", "xsi:")):
            raise element.unknown(f"{element.tag} attribute", name, known)
    for name in required:
        if not element[name]:
            raise element.fault(f"{element.tag} needs the attribute {name}.")
