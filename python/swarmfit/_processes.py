"""Calls a user's function in other processes, which can be ended in the middle of a call."""

import ctypes
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import numpy as np

from ._calls import Attempt, Caller, Decode, Failure, Replies
from ._keys import Floats

# For a call to end its helpers, before it is killed.
_GRACE_SECONDS = 0.3


def _portable(failure: Failure) -> Failure:
    """An exception loses its traceback on the way, and some cannot be rebuilt at all."""
    where = "In a worker:\n" + "".join(traceback.format_exception(failure.error))
    try:
        error = pickle.loads(pickle.dumps(failure.error))
    except Exception:
        error = RuntimeError(failure.message)
    error.__notes__ = [*getattr(error, "__notes__", ()), where]
    return failure._replace(error=error)


def _end_with_parent(parent: int) -> None:
    """No signal to the parent's group reaches a worker's own."""
    while os.getppid() == parent:
        time.sleep(_GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _rest_openmp() -> None:
    """A forked worker would wait for ever for the threads of, say, scikit-learn's own OpenMP."""
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        paths = {line.split(maxsplit=5)[-1].strip() for line in maps if "/libgomp" in line}
    for path in paths:
        with suppress(OSError, AttributeError):
            ctypes.CDLL(path).omp_pause_resource_all(1)


def _serve(attempt: Attempt, pipe: Connection, inherited: list[Connection]) -> None:
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    np.random.seed()  # or all would draw the parent's next numbers
    # With these open, no worker would see the end of its pipe when the parent is killed.
    for other in inherited:
        other.close()
    with suppress(EOFError, ConnectionError):
        while True:
            took, answer = attempt(pipe.recv())
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            pipe.send((took, _portable(answer) if type(answer) is Failure else answer))


def _context_for(attempt: Attempt) -> Any:
    """A forked worker starts at once and can call a lambda. The user's choice wins if it can."""
    method = multiprocessing.get_start_method(allow_none=True) or "fork"
    if method != "fork":
        try:
            pickle.dumps(attempt)
        except (AttributeError, TypeError, pickle.PicklingError):
            method = "fork"
    return multiprocessing.get_context(method)


class _Worker:
    def __init__(self, context: Any, attempt: Attempt, others: list["_Worker"]) -> None:
        self.pipe, theirs = context.Pipe()
        is_forked = context.get_start_method() == "fork"
        inherited = [self.pipe, *(other.pipe for other in others)] if is_forked else []
        _rest_openmp()
        self.process = context.Process(target=_serve, args=(attempt, theirs, inherited))
        self.process.start()
        theirs.close()
        self.number: int | None = None
        self.since = 0.0

    def start(self, number: int, argument: Any) -> None:
        self.number, self.since = number, time.perf_counter()
        with suppress(ConnectionError):  # it has died, which `reply` will say
            self.pipe.send(argument)

    def reply(self) -> tuple[float, Any] | None:
        is_alive = self.process.is_alive()
        try:
            if self.pipe.poll():
                took, answer = self.pipe.recv()
                return took, answer
            if is_alive:
                return None
        except (EOFError, ConnectionError):
            self.process.join(_GRACE_SECONDS)
        code = self.process.exitcode or 0
        how = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit code {code}"
        return time.perf_counter() - self.since, Failure(f"its worker died: {how}", True, None)

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, number)


def _end(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.pipe.close()
        if worker.number is not None:
            worker.signal(signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    for worker in workers:
        worker.process.join(max(deadline - time.monotonic(), 0))
        worker.signal(signal.SIGKILL)
        worker.process.kill()  # it may not have made its group yet
        worker.process.join()
        worker.process.close()


class ProcessCaller(Caller):
    def __init__(self, attempt: Attempt, decode: Decode, raises: bool) -> None:
        super().__init__(attempt, decode, raises)
        self._context = _context_for(attempt)
        self._workers: list[_Worker] = []

    def __call__(self, numbers: list[int], rows: Floats, seconds: float, replies: Replies) -> None:
        self._drop([w for w in self._workers if w.number is not None and w.number not in numbers])
        running = {worker.number for worker in self._workers}
        idle = [worker for worker in self._workers if worker.number is None]
        for number, row in zip(numbers, rows, strict=True):
            if number not in running:
                (idle.pop() if idle else self._add()).start(number, self.decode(row))
        busy = [worker for worker in self._workers if worker.number is not None]
        ready = wait([worker.pipe for worker in busy], seconds if busy else 0)
        # A dead worker's own children may keep its pipe open.
        for worker in [w for w in busy if w.pipe in ready] or busy:
            if (reply := worker.reply()) is None or worker.number is None:
                continue
            replies.append((worker.number, *reply))
            worker.number = None
            if type(reply[1]) is Failure and reply[1].is_lost:
                self._drop([worker])
        self.raise_failure(replies)

    def _add(self) -> _Worker:
        self._workers.append(_Worker(self._context, self.attempt, self._workers))
        return self._workers[-1]

    def _drop(self, workers: list[_Worker]) -> None:
        self._workers = [worker for worker in self._workers if worker not in workers]
        _end(workers)

    def close(self) -> None:
        self._drop(self._workers)
