"""Run a solver in a process of its own, so that a hang or a crash costs one case."""

import os
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pickle import PicklingError
from threading import Thread
from typing import Any, Self

import numpy as np
from loky import BrokenProcessPool, ProcessPoolExecutor

from exactweights.audit.answer import Answer
from exactweights.audit.case import Case
from exactweights.audit.solver import Function, Solver
from exactweights.errors import InputError, quote
from exactweights.exact.doubles import Reals

LOADING = 120.0  # seconds for a solver's imports
PATIENCE = 10.0  # seconds for a case, until one has hung


class Sandbox:
    def __init__(self, solver: Solver, timeout: float | None) -> None:
        if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout <= 86_400):
            raise InputError(f"the timeout is {quote(timeout)}; give seconds, up to a day")
        self._solver, self._timeout = solver, timeout
        self._pool: ProcessPoolExecutor | None = None
        self._slowest, self._hung = 0.0, False
        self._lifeline = Pipe(duplex=False)  # nothing is sent; it closes when this process ends

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        for end in self._lifeline:
            end.close()

    def ask(self, case: Case) -> Answer:
        pool = self._pool or self._start()
        # A solver that hung once will again, and its own pace then tells how long to wait.
        limit = self._timeout or max(1 if self._hung else PATIENCE, round(20 * self._slowest))
        start = time.monotonic()
        try:
            answer: Answer = pool.submit(_call, case.matrix).result(limit)
        except TimeoutError:
            self._stop()
            self._hung = True
            return Answer(failure=f"hung: it gave no answer in {limit:g} s", cause="hung")
        except BrokenProcessPool:
            self._stop()
            return Answer(failure="crashed the interpreter", cause="crashed")
        self._slowest = max(self._slowest, time.monotonic() - start)
        return answer

    def _start(self) -> ProcessPoolExecutor:
        pool = self._pool = ProcessPoolExecutor(
            1, initializer=_settle_in, initargs=self._lifeline[:1]
        )
        try:
            trouble = pool.submit(_load, self._solver.load).result(LOADING)
        except TimeoutError:
            trouble = f"its import took over {LOADING:g} s"
        except BrokenProcessPool:
            trouble = "the interpreter crashed"
        except PicklingError:
            trouble = 'it holds something that cannot be pickled; give it as "file.py:function"'
        if trouble:
            raise InputError(f"cannot load {self._solver.name}: {trouble}")
        return pool

    def _stop(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None


# What follows runs in the worker.

_function: Function


def _settle_in(lifeline: Connection) -> None:
    # What a solver prints, even from C, must not mix with the report.
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    Thread(target=_end_with, args=[lifeline], daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    """A hung solver must not outlive an audit that was killed."""
    wait([lifeline])
    os._exit(1)


def _load(load: Callable[[], Function]) -> str:
    global _function
    try:
        _function = load()
    except BaseException as error:
        return _line(error)
    return "" if callable(_function) else f"it is {quote(_function)}, not a function"


def _call(M: Reals) -> Answer:
    given = M.copy()
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        for kind in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
            warnings.simplefilter("ignore", kind)
        try:
            answer = Answer.of(_function(given), len(M))
        except BaseException as error:  # SystemExit too
            answer = Answer(failure=f"raised {_line(error)}", cause=type(error).__name__)
    if not answer.failure and not np.array_equal(given, M):
        answer = Answer(failure="changed its input", cause="changed")
    return replace(answer, warning=_line(heard[0].message)) if heard else answer


def _line(event: Any) -> str:
    text = " ".join(str(event).split()).rstrip(".")
    return f"{type(event).__name__}: {text}"[:200] if text else type(event).__name__
