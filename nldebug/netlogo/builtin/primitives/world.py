"""The world as a whole: its size, its clock, and clearing it."""

from nldebug.netlogo.builtin.primitives.registry import primitive, template
from nldebug.netlogo.builtin.runtime.errors import LogoError
from nldebug.netlogo.builtin.runtime.world import NO_TICKS, VERSIONS, World

for _name, _attribute in {
    "min-pxcor": "min_x", "max-pxcor": "max_x", "min-pycor": "min_y", "max-pycor": "max_y",
    "world-width": "width", "world-height": "height",
}.items():  # fmt: skip
    template(_name, "-> number", f"w.grid.{_attribute}", bound=1e9)

template("patch-size", "-> number", "w.patch_size")
template("set-patch-size", "number", "w.set_patch_size({0})", agents="O")
template("set-topology", "boolean boolean", "w.grid.set_wrapping({inputs})", version=7)
template("__change-topology", "boolean boolean", "w.grid.set_wrapping({inputs})", version=6)
template("shapes", "-> list", "w.turtle_shapes")
template("link-shapes", "-> list", "w.link_shapes")
template("clear-all ca", "", "w.clear_all()", agents="O")
template("clear-turtles ct", "", "w.clear_turtles()", agents="O")
template("clear-patches cp", "", "w.clear_patches()", agents="O")
template("clear-links", "", "w.clear_links()", agents="O")
template("clear-globals", "", "w.clear_globals()", agents="O")
template("clear-ticks", "", f"w.ticks = {NO_TICKS}", agents="O")
template("setup-plots", "", "M.run_plots(True)")
template("update-plots", "", "M.run_plots(False)")
_RESET_TICKS = "w.ticks = 0.0; M.run_plots(True); M.run_plots(False)"
template("reset-ticks", "", _RESET_TICKS, agents="O")
template("__clear-all-and-reset-ticks", "", f"w.clear_all(); {_RESET_TICKS}", agents="O")
template("netlogo-web?", "-> boolean", "False")
template("netlogo-applet?", "-> boolean", "False", version=6)
template("behaviorspace-run-number", "-> number", "w.run_number")
template("behaviorspace-experiment-name", "-> string", "w.experiment_name")


@primitive("netlogo-version", "-> string")
def netlogo_version(version: int) -> str:
    return VERSIONS[version]


@primitive("ticks", "-> number")
def ticks(world: World) -> float:
    if world.ticks == NO_TICKS:
        raise LogoError("The tick counter has not been started yet. Use RESET-TICKS.")
    return world.ticks


template("tick", "", "w.ticks = {ticks}(w) + 1.0; M.plot_tick()", ticks, agents="O")


@primitive("tick-advance", "number", agents="O")
def tick_advance(world: World, amount: float) -> None:
    if amount < 0:
        raise LogoError("Cannot advance the tick counter by a negative amount.")
    world.ticks = ticks(world) + amount


@primitive("resize-world", "int int int int", agents="O")
def resize_world(world: World, min_x: int, max_x: int, min_y: int, max_y: int) -> None:
    if not (min_x <= 0 <= max_x and min_y <= 0 <= max_y):
        raise LogoError("You must include the point (0, 0) in the world.")
    world.resize((min_x, max_x, min_y, max_y))
