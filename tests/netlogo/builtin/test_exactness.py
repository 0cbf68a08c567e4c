"""The built-in engine gives NetLogo's results to the last bit. This needs no NetLogo and no corpus.

The values in pinned_6.json and pinned_7.json were recorded from real NetLogo 6.4.0 and 7.0.4, never
from the built-in engine. Each is the start of a result as NetLogo prints it, and a digest of all of
it with the generator's state afterwards. To record them again, with that NetLogo installed:

    python -m tests.netlogo.builtin.test_exactness 6
"""

import hashlib
import json
import sys
import tempfile
from pathlib import Path

import pytest

import nldebug
from tests.modelling import write_model

SUFFIXES = {"6": ".nlogo", "7": ".nlogox"}
MODEL = """
extensions [ matrix rnd ]
patches-own [ heat ]
to setup end
to go end
to-report any-size report (random-float 2 - 1) * 10 ^ (random 19 - 9) end
to-report sample [ f source ] report n-values 1500 [ (runresult f (runresult source)) ] end
to-report heats report map [ p -> [ heat ] of p ] sort patches end
to-report places report map [ t -> [ (list xcor ycor heading) ] of t ] sort turtles end
to-report any-matrix [ height width ]
  report matrix:from-row-list n-values height [ n-values width [ random-float 10 - 5 ] ]
end
to make-network
  create-turtles 25
  ask turtles with [ who > 0 ] [ create-link-with turtle random who ]
  ask n-of 8 turtles [ create-link-with one-of other turtles ]
end
"""

GENERATOR = {
    "random": "n-values 700 [ random 100 ]",
    "random of large and odd limits": "map random [ 1 2.5 -7 0 1024 1e15 -9007199254740992 ]",
    "random-float": "n-values 700 [ random-float 1 ]",
    "one-of": "map [ n -> one-of range n ] (range 1 300)",
    "n-of": "map [ n -> n-of n range 10 ] range 11",
    "shuffle": "shuffle range 100",
    "order of agents": "[ pxcor + 100 * pycor ] of patches",
    "random-normal": "n-values 701 [ random-normal 3 2 ]",
    "random-exponential": "n-values 300 [ random-exponential 2 ]",
    "random-poisson": "n-values 300 [ random-poisson 4.5 ]",
    **{
        f"random-gamma {shape}": f"n-values 1500 [ random-gamma {shape} 2 ]"
        for shape in (0.3, 1, 2.5, 7, 40)
    },
    "weighted with repeats": "n-values 30 [ rnd:weighted-n-of-list-with-repeats 9 range 12 sqrt ]",
    "weighted without repeats": "n-values 30 [ rnd:weighted-n-of-list 17 range 20 exp ]",
    "equal weights": "n-values 30 [ rnd:weighted-n-of-list 3 range 7 [ x -> 0.1 ] ]",
    "zero weights": "n-values 30 [ rnd:weighted-one-of-list range 7 [ x -> 0 ] ]",
}
STRICTMATH = {
    "whole degrees": "map [ x -> (list sin x cos x) ] (range -360 721)",
    "multiples of right angles": "map [ n -> list sin (90 * n) cos (90 * n) ] range 200",
    "sin": "sample [ x -> sin x ] [ -> any-size ]",
    "cos": "sample [ x -> cos x ] [ -> any-size ]",
    "tan": "sample [ x -> tan x ] [ -> random-float 720 - 360 ]",
    "tan of any size": "sample [ x -> tan x ] [ -> any-size ]",
    "asin": "sample [ x -> asin x ] [ -> random-float 2 - 1 ]",
    "acos": "sample [ x -> acos x ] [ -> random-float 2 - 1 ]",
    "ends of asin and acos": "map [ x -> list asin x acos x ] [ -1 -0.5 0 1e-20 0.5 1 ]",
    "atan": "sample [ x -> atan x (random-float 4 - 2) ] [ -> random-float 4 - 2 ]",
    "atan of any size": "sample [ x -> atan x any-size ] [ -> any-size ]",
    "ln": "sample [ x -> ln x ] [ -> abs any-size ]",
    "ln near one": "sample [ x -> ln x ] [ -> 1 + any-size / 1e10 ]",
    "exp": "sample [ x -> exp x ] [ -> (random-float 1400 - 700) / 10 ^ random 12 ]",
    "power": "sample [ x -> x ^ (random-float 20 - 10) ] [ -> abs any-size ]",
    "huge exponents": "sample [ x -> x ^ 1e10 ] [ -> 1 + random-float 2e-9 - 1e-9 ]",
    "powers of ten": "map [ n -> list (10 ^ n) (-10 ^ n) ] (range -30 31)",
    "special powers": "map [ y -> list (1 ^ y) (7 ^ y) ] [ -1 0 0.5 1 2 ]",
}
SORTING = {
    "sort": "sort n-values 200 [ any-size ]",
    "ties": "sort-by [ [ a b ] -> int a <= int b ] n-values 25 [ random-float 4 ]",
    # Each comparison draws, so the generator's state shows how many were made.
    **{
        f"sort-by of {name}": f"sort-by [ [ a b ] -> a + 0 * random 2 < b ] {items}"
        for name, items in {
            "a few": "shuffle range 31",
            "many": "n-values 700 [ random 200 ]",
            "long runs": "reduce se n-values 9 [ sort n-values random 150 [ any-size ] ]",
            "blocks": "reduce se map [ n -> (range (n * 40) (n * 40 + 50)) ] shuffle range 15",
            "a descent": "reverse range 100",
        }.items()
    },
}
OTHERS = {
    "matrix:det": "n-values 20 [ matrix:det any-matrix 5 5 ]",
    "matrix:inverse": "matrix:to-row-list matrix:inverse any-matrix 6 6",
    "least squares": "matrix:to-row-list matrix:solve any-matrix 9 4 any-matrix 9 2",
    "hsb": "n-values 200 [ extract-hsb hsb random-float 360 random-float 100 random-float 100 ]",
    "nearest colours": "n-values 40 [ approximate-rgb random 256 random 256 random 256 ]",
    "shades": "map extract-rgb (range 0 140 0.5)",
    "scale-color": "map [ x -> list scale-color red x 1 7 scale-color sky x 7 1 ] (range 0 8 0.25)",
}
LAYOUTS = {
    "layout-circle": "layout-circle turtles 3.7",
    "layout-spring": "repeat 12 [ layout-spring turtles links 0.2 3 1 ]",
    "layout-spring of some": "repeat 5 [ layout-spring n-of 9 turtles links 0.5 2 4 ]",
    "layout-radial": "layout-radial turtles links turtle 3",
    "layout-tutte": "repeat 4 [ layout-tutte turtles with [ who > 5 ] links 4 ]",
}
TOPOLOGIES = {
    "torus": "true true",
    "box": "false false",
    "vertical cylinder": "true false",
    "horizontal cylinder": "false true",
}

CASES = {name: ("", code) for name, code in (GENERATOR | STRICTMATH | SORTING | OTHERS).items()}
CASES |= {name: (f"make-network {code}", "places") for name, code in LAYOUTS.items()}
CASES |= {
    f"{command} of {values} on a {name}": (
        f"TOPOLOGY {wraps} ask patches [ set heat {heat} ] repeat 2 [ {command} heat 0.37 ]",
        "heats",
    )
    for command in ("diffuse", "diffuse4")
    for values, heat in {"any numbers": "random-float 9", "ties": "random 4 / 10"}.items()
    for name, wraps in TOPOLOGIES.items()
}


def open_model(folder, version, **options):
    return nldebug.open(
        write_model(folder / f"pinned{SUFFIXES[version]}", MODEL), seed=1, **options
    )


def result(session, version, case):
    commands, reporter = CASES[case]
    commands = f"resize-world -5 6 -4 4 TOPOLOGY true true clear-all random-seed 42 {commands}"
    topology = {"6": "__change-topology", "7": "set-topology"}[version]
    session.do(commands.replace("TOPOLOGY", topology))
    text = session.evaluate(f'(word ({reporter}) " " __random-state)', allow_effects=True)
    return f"{text[:60]} ... {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def pinned_file(version):
    return Path(__file__).with_name(f"pinned_{version}.json")


@pytest.fixture(scope="module", params=SUFFIXES)
def engine_and_values(request, tmp_path_factory):
    version = request.param
    with open_model(tmp_path_factory.mktemp("pinned"), version, engine="builtin") as session:
        yield session, version, json.loads(pinned_file(version).read_text())


@pytest.mark.parametrize("case", CASES)
def test_a_result_is_the_one_recorded_from_netlogo(engine_and_values, case):
    session, version, pinned = engine_and_values
    assert result(session, version, case) == pinned[case]


def record(version):
    with (
        tempfile.TemporaryDirectory() as folder,
        open_model(Path(folder), version, engine="netlogo", netlogo_version=version) as session,
    ):
        values = {case: result(session, version, case) for case in CASES}
    pinned_file(version).write_text(json.dumps(values, indent=1) + "\n")


if __name__ == "__main__":
    record(sys.argv[1])
