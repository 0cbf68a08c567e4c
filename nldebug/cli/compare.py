"""`nldebug compare`: two versions of one model."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from nldebug.cli import options
from nldebug.cli.exit import as_error, clean_exit
from nldebug.cli.launch_options import LaunchOptions, expand_launch_options, read_setting
from nldebug.cli.options import EngineName
from nldebug.cli.terminal import Terminal
from nldebug.errors import BadInput
from nldebug.outputs import STANDARD_OUTPUT, Attempts, refuse_overwrites
lazy from nldebug.cli.progress import ComparisonProgress, aligned
lazy from nldebug.comparing import api
lazy from nldebug.comparing.verdicts import Comparison


def _one_side(option: str, metavar: str | None = None) -> Any:
    return Option(option, metavar=metavar, help=f"For {option[-1].upper()} alone.")


@expand_launch_options
def compare(
    *,
    a: Annotated[str, Argument(metavar="A", help="A model, or a TOML file that names both.")],
    b: Annotated[str | None, Argument(metavar="B", help="The other model.")] = None,
    mapping: Annotated[
        Path | None,
        Option("--map", metavar="FILE", help="TOML: the observables, and how ticks map to time."),
    ] = None,
    lockstep: Annotated[
        bool, Option("--lockstep", help="Side by side, to the first difference.")
    ] = False,
    distribution: Annotated[
        bool, Option("--distribution", help="Many runs of each, and a test.")
    ] = False,
    reports: Annotated[
        list[str] | None, Option("--report", metavar="EXPR", help="An observable of both sides.")
    ] = None,
    steps: Annotated[
        int | None, Option("--steps", metavar="N", help="By default 1000, or 100 in distribution.")
    ] = None,
    every: Annotated[int | None, Option("--every", metavar="N", help="Look every N ticks.")] = None,
    tolerance: Annotated[
        float | None, Option("--tolerance", metavar="X", help="Numbers this close agree.")
    ] = None,
    relative_tolerance: Annotated[
        float | None, Option("--relative-tolerance", metavar="X", help="The same, as a share.")
    ] = None,
    ignore: Annotated[
        list[str] | None,
        Option("--ignore", metavar="NAME", help="A variable or breed not to compare."),
    ] = None,
    rename: Annotated[
        list[str] | None,
        Option("--rename", metavar="OLD=NEW", help="A variable or breed, in A and in B."),
    ] = None,
    runs: Annotated[
        int | None,
        Option("--runs", "--repetitions", metavar="N", help="By default 1, or 60 in distribution."),
    ] = None,
    alpha: Annotated[
        float | None, Option("--alpha", metavar="P", help="The rate of false alarms; 0.05.")
    ] = None,
    margin: Annotated[
        float | None,
        Option("--margin", metavar="G", help="The effect that must be detectable for `same`; 1."),
    ] = None,
    seed: options.Seed = None,
    timeout: options.Timeout = None,
    settings: options.Settings = None,
    settings_a: Annotated[list[str] | None, _one_side("--set-a", "NAME=VALUE")] = None,
    settings_b: Annotated[list[str] | None, _one_side("--set-b", "NAME=VALUE")] = None,
    engine: Annotated[EngineName | None, Option("--engine", help="For NetLogo models.")] = None,
    engine_a: Annotated[EngineName | None, _one_side("--engine-a")] = None,
    engine_b: Annotated[EngineName | None, _one_side("--engine-b")] = None,
    netlogo_version: options.NetLogoVersion = None,
    netlogo_a: Annotated[str | None, _one_side("--netlogo-a", "VERSION")] = None,
    netlogo_b: Annotated[str | None, _one_side("--netlogo-b", "VERSION")] = None,
    launch_options: LaunchOptions,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    as_json: options.AsJson = False,
    html: Annotated[Path | None, options.file("--html", "Write a report with plots.")] = None,
) -> None:
    """Tell whether two versions of a model behave alike.

    The exit status is 0 for the same, 1 for different or failed, and 4 for inconclusive.
    """
    devs_mode = {}
    if launch_options.classic or launch_options.parallel:
        # Either option overrides both keys of a mapping file.
        devs_mode = {"classic": launch_options.classic, "parallel": launch_options.parallel}

    def side(
        model: str | None, own: list[str] | None, engine: EngineName | None, version: str | None
    ) -> dict[str, Any]:
        home = None if engine == "builtin" else launch_options.netlogo_home
        return {
            "model": model,
            "settings": dict(map(read_setting, [*(settings or []), *(own or [])])),
            "engine": engine and engine.value,
            "netlogo": version or netlogo_version,
            "netlogo_home": home and str(home),
            "setup": launch_options.setup,
            "go": launch_options.go,
            "reseed": launch_options.reseed or None,
        } | devs_mode

    with clean_exit(as_json) as interruptions:
        if lockstep and distribution:
            raise BadInput("Give either --lockstep or --distribution.")
        results = {"--json": STANDARD_OUTPUT if as_json else None, "--html": html}
        refuse_overwrites(results, [])
        mode = None
        if lockstep:
            mode = "lockstep"
        elif distribution:
            mode = "distribution"
        changes = {
            "a": side(a, settings_a, engine_a or engine, netlogo_a),
            "b": side(b, settings_b, engine_b or engine, netlogo_b),
            "mode": mode,
            "observables": api.named(reports),
            "steps": steps,
            "every": every,
            "seed": seed,
            "tolerance": tolerance,
            "relative_tolerance": relative_tolerance,
            "ignore": ignore,
            "rename": dict(map(_read_rename, rename or [])),
            "runs": runs,
            "alpha": alpha,
            "margin": margin,
            "timeout": timeout,
        }
        with ComparisonProgress() as progress:
            plan = api.plan_for(mapping, changes, html, progress)
            comparison = api.carry_out(plan, threads, scheduler, progress)
        interruptions.finish_first()
        attempts = Attempts()
        if html:
            api.write_html(comparison, html, attempts)
        if as_json:
            unwritten = as_error(attempts.error) if attempts.error else {}
            Terminal(sys.stdout).say(json.dumps(comparison.as_json() | unwritten))
        stream = sys.stderr if STANDARD_OUTPUT in results.values() else sys.stdout
        Terminal(stream).say(f"{_table(comparison)}{comparison}")
    if attempts.error:
        raise attempts.error
    raise typer.Exit(comparison.exit_status)


def _read_rename(given: str) -> tuple[str, str]:
    old, _, new = map(str.strip, given.partition("="))
    if not (old and new):
        raise BadInput(f"--rename takes OLD=NEW, not {given}")
    return old, new


def _table(comparison: Comparison) -> str:
    rows = [["observable", "differs", "p", "furthest apart", "effect", "distance", "last A", "B"]]
    for each in comparison.findings:
        effect = "no spread" if each.effect is None else f"{each.effect:+.2f}"
        found = ["yes" if each.differs else "no", f"{each.p:.3g}", each.where, effect]
        ends = (f"{band.mean[-1]:.5g}" for band in (each.a, each.b))
        rows.append([each.name, *found, f"{each.distance:.3g}", *ends])
    if not comparison.findings:
        return ""
    return f"{aligned(rows)}Normalised model distance: {comparison.distance:.3g}\n"
