"""One worker process, which answers one call at a time through a pipe.

loky's executors do not fit. They replace a worker that has grown by 300 MB, and with it the runs
under way, and they wait for ever for the rest of an answer if its worker is killed in sending it.
"""

import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from multiprocessing import Pipe, resource_tracker
from queue import SimpleQueue
from typing import Any, cast

from loky.backend import get_context
from loky.backend import resource_tracker as lokys_tracker
from loky.backend.reduction import dumps
from loky.backend.utils import kill_process_tree

from nldebug import hashing
from nldebug.errors import NldebugError

DEATH = "it was killed, crashed or ran out of memory."
_ONE_CORE = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Died(NldebugError):
    """A worker process ended before it had answered."""

    def __str__(self) -> str:
        return f"The worker that had the model died: {DEATH}"


class Process:
    """Started when first needed, and again after `kill`."""

    def __init__(self, hash_seed: str | None = None) -> None:
        self._hash_seed = hash_seed or hashing.seed()
        self._child: _Child | None = None

    def submit[T](self, call: Callable[[], T]) -> Future[T]:
        """The future raises Died if the process ends before it has answered."""
        self._child = self._child or _Child(self._hash_seed)
        return cast(Future[T], self._child.caller.submit(self._child.ask, call))

    def kill(self) -> None:
        child = self._child
        self._child = None
        if child:
            child.kill()


class _Child:
    """A running worker process, and the pipe to it."""

    def __init__(self, hash_seed: str) -> None:
        self._pipe, far_end = Pipe()
        environment = _ONE_CORE | os.environ | {hashing.VARIABLE: hash_seed}
        self._process = get_context("loky").Process(target=_serve, args=[far_end], env=environment)
        self.caller = ThreadPoolExecutor(1, "nldebug")
        self._started = self.caller.submit(self._start, far_end)

    def ask(self, call: Callable[[], Any]) -> Any:
        self._started.result()
        try:
            self._pipe.send_bytes(dumps(call))
            answer = self._pipe.recv_bytes()
        except EOFError, OSError:
            raise Died from None
        result, error = pickle.loads(answer)
        if error:
            raise error
        return result

    def kill(self) -> None:
        wait([self._started])
        if self._process.is_alive():
            kill_process_tree(self._process)
        self.caller.shutdown(cancel_futures=True)
        self._pipe.close()

    def _start(self, far_end: Any) -> None:
        """A terminal sends Ctrl-C to the child too, which inherits this thread's signal mask."""
        if os.name == "posix":
            resource_tracker.ensure_running()  # Starting these two would clear the mask.
            lokys_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        with far_end:
            self._process.start()


def _serve(pipe: Any) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    calls: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pipe.recv_bytes())
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # Standard output may be carrying the results.
    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            pipe.send_bytes(_answer(calls.get()))
    finally:
        os._exit(1)


def _answer(call: bytes) -> Any:
    try:
        return dumps((pickle.loads(call)(), None))
    except MemoryError:
        raise  # It ends the process, which costs only the run.
    except Exception as error:
        if not isinstance(error, NldebugError):
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return dumps((None, error))
