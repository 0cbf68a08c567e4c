"""The turtles on a patch and the links of a turtle, in order of arrival.

A list is quickest for a few. But all new turtles start on one patch, and searching a list for each
one that leaves would take quadratic time.
"""

FEW = 32
"""Below this number, a member is simply removed from its list."""
_MANY = 4 * FEW


class OrderedAgentSet[T](dict[T, None]):
    """A list of agents in order of arrival, from which any can be removed in constant time."""

    __slots__ = ()

    def append(self, member: T) -> None:
        self[member] = None

    def remove(self, member: T) -> None:
        del self[member]


def without_member[T](
    member: T, group: list[T] | OrderedAgentSet[T]
) -> list[T] | OrderedAgentSet[T]:
    """The group once a member has left, in the form that suits its size."""
    if type(group) is list and len(group) > _MANY:
        group = OrderedAgentSet(dict.fromkeys(group))
    group.remove(member)
    return list(group) if type(group) is OrderedAgentSet and len(group) <= FEW else group
