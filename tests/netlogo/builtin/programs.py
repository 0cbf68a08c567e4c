"""Writes random NetLogo programs. They may fail, and both engines must then say the same."""

import re
from random import Random

DECLARATIONS = """
extensions [ array csv matrix rnd table ]
globals [ g h log-book ]
breed [ ants ant ] breed [ bees bee ]
directed-link-breed [ roads road ] undirected-link-breed [ bonds bond ]
turtles-own [ u ] ants-own [ load ] patches-own [ p ] links-own [ k ]
to setup
  clear-all reset-ticks set log-book []
  ask patches [ set p random 4 ]
  create-ants 12 [ setxy random-xcor random-ycor ] create-bees 8 [ fd random 4 set u who ]
end
to note [ value ] set log-book lput (word value) log-book end
to-report twice [ x ] report x * 2 + random 2 end
to wander rt random-float 90 if random 4 = 0 [ stop ] fd 1.5 set u u + 1 end
to go end
"""

# Each rule is a choice of phrases, in which a capitalised word stands for another rule.
GRAMMAR = {
    "Constant": "0 | 1 | 2 | 3 | -1 | 0.5 | 2.5 | 7 | -4.25 | 90 | 1234.56789",
    "Size": "0 | 1 | 1.5 | 2 | 3 | 4.5 | 9",
    "Number": """Constant | g | random Size | random-float Number | (Number + Number)
        | (Number * Number) | (Number - Number) | (Number / Number) | (Number mod Number)
        | (Number ^ Constant) | sin Number | cos Number | tan Number | atan Number Number
        | asin random-float 1 | acos (1 - random-float 2) | exp random-float 9 | ln Number
        | sqrt abs Number | round Number | precision Number (random 5 - 1) | ceiling Number
        | remainder Number Number | random-normal 0 2 | random-gamma (0.2 + Size) 2 | twice Number
        | random-poisson 3 | random-exponential 2 | count Set | sum List | mean List | median List
        | variance List | item Size List | reduce + List | scale-color red Number 0 9
        | approximate-hsb Number 60 80 | approximate-rgb Number 60 Number | (log Number 3)
        | (ifelse-value Test [ Number ] [ Number ]) | ([ Mine ] of one-of Turtles)
        | floor Number | int Number | subtract-headings Number Number | wrap-color Number
        | standard-deviation List | max List | random-pxcor | random-ycor
        | (sum [ link-length + link-heading ] of links)""",
    "Mine": """xcor | u | p | who | heading | dx | (Number + ycor) | distancexy Number Number
        | towardsxy Number Number | distance one-of Patches | (sum [ p ] of neighbors)
        | count Near | count my-links | count link-neighbors | distance-nowrap one-of Patches
        | towardsxy-nowrap Number Number
        | dy | towards one-of Turtles | towards-nowrap one-of Patches
        | distancexy-nowrap Number Number | count my-out-links | count turtles-here""",
    "Test": """(Number < Number) | (Number = Number) | any? Set | (count Set > Size)
        | (count Set = 0) | (Test and Test) | (Test or Test) | member? Number List
        | all? Turtles [ MyTest ]
        | shade-of? Number Number | (Set = Set) | member? one-of Turtles Turtles""",
    "MyTest": "(Mine > Number) | (random 2 = 0) | (breed = ants) | can-move? Size | any? Near",
    "List": """[ 3 1 2 1 ] | (n-values 40 [ random 9 ]) | (range Constant 9 0.7) | shuffle List
        | ([ Mine ] of Turtles) | ([ p ] of Patches) | sort List | (sort-by <= List) | modes List
        | (sort-by [ [ a b ] -> a + random 3 < b ] List) | (map twice List) | up-to-n-of Size List
        | (filter [ x -> x > Number ] List) | (sentence List Number) | remove-duplicates List
        | (map [ t -> [ who ] of t ] sort-on [ Mine ] Turtles) | hsb Number 50 Number
        | extract-hsb Number | (rnd:weighted-n-of-list Size List abs) | table:keys table:counts List
        | (rnd:weighted-n-of-list-with-repeats 4 List abs) | matrix:forecast-linear-growth List
        | csv:from-row csv:to-row List | array:to-list array:from-list List
        | extract-rgb Number | (remove Number List) | (insert-item random 5 List Number)
        | (sublist List 1 random 5) | bf List | (fput Number List) | rgb Number Number 9""",
    "Set": "Turtles | Patches | links | roads",
    "Turtles": """turtles | ants | bees | (Turtles with [ MyTest ]) | (up-to-n-of Size Turtles)
        | (Turtles with-max [ Mine ]) | (max-n-of 3 Turtles [ Mine ]) | (turtles-on Patches)
        | (turtle-set Turtles Turtles) | (ants-on Turtles)
        | (rnd:weighted-n-of 3 Turtles [ who ])
        | (Turtles with-min [ Mine ]) | (min-n-of 2 Turtles [ Mine ])
        | (Turtles who-are-not Turtles) | (turtle-set [ both-ends ] of links)""",
    "Patches": """patches | (patches with [ pxcor = Constant ]) | (patches with [ p > Number ])
        | (n-of Size patches) | (patches with [ pycor = g ])
        | (patches at-points [ [ 1 2 ] [ 9 0 ] ])
        | ([ patches in-radius Size ] of one-of patches)
        | (patch-set [ neighbors ] of Turtles)
        | ([ Patches in-cone-nowrap Size 200 ] of one-of turtles)""",
    "Near": """other turtles-here | (turtles in-radius Size) | (bees in-cone Size 120)
        | (other ants with [ u > [ u ] of myself ]) | ants-on neighbors4 | out-road-neighbors
        | (Turtles in-radius Size) | turtles-at Constant 1 | (Turtles in-radius-nowrap Size)
        | (Turtles in-cone-nowrap Size 90) | other turtles
        | in-link-neighbors | (turtle-set [ other-end ] of my-links) | other bees
        | turtles-on patch-ahead Size""",
    "Act": """fd (Number mod 9) | bk Size | rt Number
        | lt Mine | jump Size | setxy Number Number | wander
        | set u Mine | set p Number | set load Mine | set color Number | set breed bees | pen-down
        | move-to one-of Patches | face one-of Turtles | uphill p | downhill4 p | hatch 1
        | hatch-ants 1 [ Act ] | if MyTest [ die ] | if MyTest [ stop ] | Act Act | Act Act Act
        | ask Near [ Act ] | ask one-of turtles [ Act ]
        | create-roads-to other Near [ set k random 5 ]
        | create-bonds-with n-of 2 other turtles | ask my-links [ tie ] | ask my-in-links [ die ]
        | ask patches in-cone Size 100 [ set p p + random 3 ] | repeat 2 [ Act ] | note Mine
        | note patch-right-and-ahead Number Size | note one-of other turtles with [ MyTest ]
        | carefully [ Act ] [ note error-message ] | carefully [ note myself ] [ note 0 ]
        | with-local-randomness [ Act ] | ifelse MyTest [ Act ] [ Act ] | set xcor Number
        | facexy Number Number | facexy-nowrap Number Number | face-nowrap one-of Turtles | home
        | downhill p | uphill4 p | pen-erase | pen-up | ask my-out-links [ untie ]
        | create-roads-from other Near | ask my-links [ set tie-mode "free" ]
        | note link-with one-of Turtles | note in-link-from one-of Turtles
        | note out-link-neighbor? one-of Turtles | note patch-left-and-ahead Number Size
        | note patch-at-heading-and-distance Number Number | note patch-at Number Number
        | set heading Number | set ycor Number | without-interruption [ Act ]""",
    "Command": """ask Turtles [ Act Act ] | ask turtles [ Act ] | ask-concurrent ants [ Act Act ]
        | note Number | note List | note Test | set g Number | set h Set | note one-of Set
        | note min-one-of Turtles [ Mine ] | ask Patches [ set p Number sprout-bees random 2 ]
        | diffuse p 0.37 | diffuse4 p 0.6 | layout-spring turtles links 0.2 3 1
        | layout-circle Turtles 3 | layout-radial turtles links one-of turtles
        | foreach sort ants [ one -> if one != nobody [ ask one [ wander fd Size ] ] ]
        | set h [ [ y z ] -> y + Number * (z - 1) ] | set h table:from-list (list (list 1 Set))
        | run (word "set g " Number) | cro 3 | crt 2 [ Act ]
        | note matrix:inverse matrix:from-row-list n-values 3 [ n-values 3 [ random-float 5 ] ]
        | note max-one-of Patches [ p ] | note position Number List | tick-advance Size
        | ask one-of turtles [ watch-me ] | clear-links | note link Size Size""",
}
RULES = {name: [" ".join(p.split()) for p in text.split("|")] for name, text in GRAMMAR.items()}


def phrase(rule: str, random: Random, depth: int = 4) -> str:
    """Once deep enough, it takes one of the first choices, which are the simplest."""
    chosen = random.choice(RULES[rule] if depth > 0 else RULES[rule][:2])
    return re.sub(r"\b[A-Z]\w+", lambda word: phrase(word[0], random, depth - 1), chosen)


def program(seed: int, version: str) -> list[str]:
    random = Random(seed)
    topology = "set-topology" if version.startswith("7") else "__change-topology"
    wraps = f"{topology} {random.choice(['true', 'false'])} {random.choice(['true', 'false'])}"
    size = " ".join(str(sign * random.randint(1, 6)) for sign in (-1, 1, -1, 1))
    start = f"random-seed {seed} resize-world {size} {wraps} setup"
    return [start, *(phrase("Command", random) for _ in range(14))]
