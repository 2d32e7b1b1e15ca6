"""What a maintainer waits for. It rebuilds the notebooks, which leaves them as they were."""

import os
from functools import partial

from tests.benchmarks.checks import python, tool_choice
from tests.benchmarks.timing import Row, median_time, side_by_side

SDK, import_sdk = "`import anthropic`", partial(python, "-c", "import anthropic")


def measure():
    yield side_by_side("`build --check`", partial(tool_choice, "build", "--check"), SDK, import_sdk)
    for command in ("build", "validate"):
        one = partial(tool_choice, command, "09")
        yield side_by_side(f"`{command}`, one lesson", one, SDK, import_sdk, rounds=1)
    whole = median_time(partial(tool_choice, "build"), rounds=1)
    yield Row("`build`, the course", whole, note=f"a kernel a notebook, {os.cpu_count()} at once")
