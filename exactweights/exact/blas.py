"""Keep BLAS to one thread for a while, and ignore its floating-point flags."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np


@contextmanager
def quiet_blas() -> Iterator[None]:
    """Its other threads gain little on our sizes, and on a busy machine they slow it tenfold.

    Some builds raise flags for no cause, so callers look at the values instead.
    """
    with _controller().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
