"""Times our way and its baseline in turns, so that both meet the same machine."""

import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float | None = None
    note: str = ""


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_time(action, rounds=5):
    return statistics.median(timed(action) for _ in range(rounds))


def side_by_side(what, ours, baseline, theirs, rounds=5, note=""):
    pairs = [(timed(ours), timed(theirs)) for _ in range(rounds)]
    our_time, their_time = (statistics.median(times) for times in zip(*pairs, strict=True))
    return Row(what, our_time, baseline, their_time, note)
