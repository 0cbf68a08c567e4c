"""Every visit that an engine makes, with all its sites armed."""

from contextlib import closing, suppress

from nldebug.debugger.target import Launch, TargetIO
from nldebug.errors import Halted, ModelError
from nldebug.netlogo.engines import EngineChoice
from nldebug.netlogo.files import read_model
from nldebug.netlogo.language.values import written


def described(frame):
    values = {name: written(value) for name, value in frame.locals().items()}
    return frame.procedure, frame.site, frame.agent, frame.asked_by, values


def visits(path, engine_name, version, commands, most=5000, frames=None):
    """The sites, and for each visit its place, agent and frames. Errors have frames too."""
    model, seen = read_model(path), []
    launch = Launch(str(path), 1, {}, engine_name, netlogo_version=version)
    engine = EngineChoice(launch, model, TargetIO(lambda _: None, lambda _: None)).open(model)
    with closing(engine):
        probes = engine.probes()

        def note(visit):
            site, stack = probes.sites[visit.site], list(map(described, visit.frames()[:frames]))
            place = f"{site.source.place(site.offset)} {site.source.text[site.offset :][:20]!r}"
            seen.append((place, visit.is_after, visit.agent_name, stack))
            if len(seen) >= most:
                raise Halted

        probes.listen(note)
        for number in range(len(probes.sites)):
            probes.arm(number)
            probes.arm_after(number, True)
        with suppress(Halted):
            for code in commands:
                try:
                    engine.run(code)
                except ModelError as error:
                    failed = list(map(described, probes.post_mortem()))
                    seen.append((error.failure.message, False, error.failure.agent, failed))
        return [(site.source.name, site.offset, site.procedure) for site in probes.sites], seen
