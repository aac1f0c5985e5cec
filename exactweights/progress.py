"""Reports on long work. They go to the `exactweights` logger, which is silent unless asked."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

WIDTH = 20

logger = logging.getLogger("exactweights")
_under_a_bar = ContextVar("under_a_bar", default=False)


def announce(step: str, *values: object) -> None:
    if not _under_a_bar.get():
        logger.info(step, *values)


@contextmanager
def bar() -> Iterator[Callable[[float, str], None]]:
    """Give a function that shows the share done and a label. Finer steps and bars are silent."""
    outermost = not _under_a_bar.get()

    def show(share: float, label: str) -> None:
        if outermost:
            logger.info("[%s] %s", ("#" * int(WIDTH * min(share, 1))).ljust(WIDTH, "-"), label)

    token = _under_a_bar.set(True)
    try:
        yield show
    finally:
        _under_a_bar.reset(token)
