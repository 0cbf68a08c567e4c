"""Requests that open, reopen and close a model."""

from nldebug.dap.adapter import Adapter
from nldebug.dap.configuration import Configuration
from nldebug.dap.driver import Driver
from nldebug.dap.messages import Arguments
from nldebug.dap.table import Group, supports
from nldebug.errors import BadInput

GROUP = Group(supports("ConfigurationDoneRequest", "RestartRequest", "TerminateRequest"))


class RestartArguments(Arguments):
    """The arguments of `restart`."""

    arguments: Configuration | None = None


@GROUP.request("launch")
def launch(adapter: Adapter, configuration: Configuration) -> None:
    if adapter.launched:
        raise BadInput("A model is open already.")
    _open(adapter, configuration)


@GROUP.request("configurationDone")
def configuration_done(adapter: Adapter, _: Arguments) -> None:
    if adapter.launched and not adapter.is_configured:
        adapter.after_response(adapter.launched.begin)
    adapter.is_configured = True


@GROUP.request("restart")
def restart(adapter: Adapter, given: RestartArguments) -> None:
    """The files are read again. A seed that was chosen at random stays, so that the bug does."""
    configuration = given.arguments or adapter.driver.configuration
    if configuration.seed is None and not configuration.replay:
        configuration = configuration.model_copy(update={"seed": adapter.driver.session.seed})
    _open(adapter, configuration)


@GROUP.request("terminate")
def terminate(adapter: Adapter, _: Arguments) -> None:
    adapter.close_model()
    adapter.after_response(lambda: adapter.editor.send_event("terminated"))


def _open(adapter: Adapter, configuration: Configuration) -> None:
    """A model that does not load leaves the one before it as it was."""
    session, begin = configuration.open(adapter.editor, adapter.folder)
    adapter.close_model()
    driver = adapter.launched = Driver(
        session,
        begin,
        configuration,
        adapter.editor,
        adapter.breakpoints,
        adapter.tasks.put,
    )
    if adapter.is_closed:  # The editor left while the model was loading.
        adapter.close_model()
        return
    adapter.editor.say(f"{driver.title} on {session.about.description}")
    if not configuration.no_debug:
        adapter.breakpoints.attach(session)
    if adapter.is_configured:
        adapter.after_response(driver.begin)
