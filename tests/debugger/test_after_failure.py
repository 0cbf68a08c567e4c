import pytest

from nldebug import BadInput, RunFailed

MODEL = """
from nldebug.devs import AtomicDEVS
class Countdown(AtomicDEVS):
    def __init__(self):
        super().__init__("countdown")
        self.state = 3
    def timeAdvance(self): return 1
    def intTransition(self):
        self.state -= 1
        return self.state + 0 // self.state
"""


def test_a_refused_run_does_not_hide_that_the_last_step_failed(start, tmp_path):
    (path := tmp_path / "countdown.py").write_text(MODEL)
    session = start(path)
    with pytest.raises(RunFailed):
        session.run()
    with pytest.raises(BadInput, match="cannot go on"):
        session.advance()
    assert (session.goto(2).step, session.evaluate("model.state")) == (2, 1)
