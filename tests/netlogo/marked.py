"""A model whose lines are found by the marks in their comments."""

import re

WORLD = """
    __includes ["lib.nls"]
    globals [total]
    turtles-own [energy]
    to setup
      create-ordered-turtles 3 [ set energy 10 * who ] ; <make>
      reset-ticks ; <start>
    end
    to go
    BODY
      tick ; <tick>
    end
    to-report double [x]
      let result 2 * x ; <double>
      report result ; <report>
    end
"""
LIBRARY = "to eat [amount]\n  set energy energy + amount ; <eat>\n  fd 1 ; <walk>\nend\n"


def where(session):
    """As `agent@mark`, with `o` for the observer and who numbers for turtles."""
    place = session.last_stop.place
    if place is None:
        return f"step{session.step}"
    mark = re.search(r"<([a-z]+)>", place.code)[1]
    assert session.places[mark] == f"{place.file}:{place.line}"
    return f"{place.agent.replace('observer', 'o').replace('turtle ', '')}@{mark}"
