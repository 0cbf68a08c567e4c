"""The names that a model declares."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Breed:
    """A breed of turtles or links, with the variables that it adds."""

    plural: str
    singular: str
    variables: Sequence[str]
    is_link: bool = False


@dataclass(frozen=True)
class Declarations:
    """The model's names, in lower case and NetLogo's order, built-in variables included."""

    globals: Sequence[str]
    turtle_variables: Sequence[str]
    patch_variables: Sequence[str]
    link_variables: Sequence[str]
    breeds: Sequence[Breed]
