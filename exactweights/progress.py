"""Reports on long work. They go to the `exactweights` logger, which is silent unless asked."""

import logging

logger = logging.getLogger("exactweights")


def announce(step: str, *values: object) -> None:
    logger.info(step, *values)
