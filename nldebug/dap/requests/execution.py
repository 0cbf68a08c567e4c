"""Requests that run and step the model, forward and back."""

from nldebug.dap.adapter import Adapter
from nldebug.dap.messages import Arguments, Body
from nldebug.dap.table import Group, supports
from nldebug.debugger.statements import StepKind

GROUP = Group(supports("StepBack"))


@GROUP.request("continue")
def continue_(adapter: Adapter, _: Arguments) -> Body:
    adapter.driver.require_rest()
    adapter.after_response(adapter.driver.go_on)
    return {"allThreadsContinued": True}


@GROUP.request("next")
def next_(adapter: Adapter, _: Arguments) -> None:
    _small_step(adapter, "next")


@GROUP.request("stepIn")
def step_in(adapter: Adapter, _: Arguments) -> None:
    _small_step(adapter, "step")


@GROUP.request("stepOut")
def step_out(adapter: Adapter, _: Arguments) -> None:
    """Between steps there is nothing to leave, so this takes a whole step."""
    driver = adapter.driver
    if driver.session.last_stop.inside:
        _small_step(adapter, "finish")
    else:
        adapter.after_response(driver.motion(lambda: driver.session.start(1)))


@GROUP.request("stepBack")
def step_back(adapter: Adapter, _: Arguments) -> None:
    driver = adapter.driver
    follow = adapter.driver.shell.follows
    adapter.after_response(driver.motion(lambda: driver.session.start_step_back(follow=follow)))


@GROUP.request("reverseContinue")
def reverse_continue(adapter: Adapter, _: Arguments) -> None:
    adapter.after_response(adapter.driver.motion(adapter.driver.session.start_reverse_continue))


@GROUP.request("pause")
def pause(adapter: Adapter, _: Arguments) -> None:
    adapter.after_response(adapter.driver.pause)


def _small_step(adapter: Adapter, kind: StepKind) -> None:
    driver = adapter.driver
    follow = adapter.driver.shell.follows
    adapter.after_response(
        driver.motion(lambda: driver.session.start_small_step(kind, follow=follow))
    )
