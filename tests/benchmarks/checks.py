"""How long a learner waits: for a check, for the whole course, and for the commands."""

import json
import shutil
import statistics
import subprocess
import sys
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from unittest.mock import patch

from grader.lessons.cells import cells_of
from grader.lessons.source import all_lessons
from grader.lessons.tasks import all_tasks, tasks_of
from grader.practice.exchange import ExchangeLog
from grader.replay.shell import Shell
from grader.store.settings import Settings, save_settings
from tests.benchmarks.practice import mock_client
from tests.benchmarks.timing import Row, median_time, side_by_side

SOLUTIONS = Path(__file__).parents[2] / "solutions" / "en"


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


tool_choice = partial(python, "-m", "grader")


def check_times():
    """Each exercise's worked answer, checked where its `check` cell stands."""
    for lesson in all_lessons():
        tasks, shell = {task.id: task for task in tasks_of(lesson)}, Shell()
        with shell.active():
            for cell in cells_of(lesson, all_lessons(), "en", solved=True) if tasks else ():
                assert cell.type != "code" or shell.run(cell.source) is None, cell.id
                for name in shell.take_checks_asked():
                    answer = shell.written_answers.get(name)
                    check = partial(tasks[name].check, shell.namespace, answer)
                    assert check().passed, name
                    yield tasks[name], median_time(check), check


def against_the_sdk_alone(task, check):
    """The baseline sends the same requests, and gets the same replies from a mock transport."""
    with patch.object(ExchangeLog, "add", autospec=True, side_effect=ExchangeLog.add) as logged:
        check()
    exchanges = [call.args[1] for call in logged.call_args_list]
    replies = cycle(json.dumps(exchange.response).encode() for exchange in exchanges)
    client = mock_client(lambda: next(replies), {"content-type": "application/json"})
    return side_by_side(
        f"`{task.id}`",
        check,
        f"its {len(exchanges)} requests through a bare mock transport",
        lambda: [client.messages.create(**exchange.request) for exchange in exchanges],
        rounds=15,
    )


def measure():
    times = list(check_times())
    for kind in ("code", "widget"):
        seconds = {task.id: spent for task, spent, _ in times if task.exercise.kind == kind}
        slowest, among = max(seconds, key=seconds.get), f"of {len(seconds)} exercises"
        what = f"A {kind} check after the first"
        yield Row(f"{what}, median", statistics.median(seconds.values()), note=among)
        yield Row(f"{what}, slowest", seconds[slowest], note=f"`{slowest}`")
    *_, (runner_up, spent, _), (slowest, _, check) = sorted(times, key=lambda timed: timed[1])
    yield Row("The second slowest check", spent, note=f"`{runner_up.id}`")
    yield against_the_sdk_alone(slowest, check)
    with TemporaryDirectory() as scratch:
        finished = shutil.copytree(SOLUTIONS, Path(scratch, "finished"))
        yield side_by_side(
            "`check` on the finished course",
            partial(tool_choice, "check", finished),
            "`import anthropic`",
            partial(python, "-c", "import anthropic"),
            note=f"{len(all_tasks())} exercises",
        )
        save_settings(finished, Settings())  # In a copy, marks are kept.
        yield Row("`check` again, in a copy", median_time(partial(tool_choice, "check", finished)))
        yield side_by_side(
            "`--help`", partial(tool_choice, "--help"), "bare Python", partial(python, "-c", "")
        )
        yield Row(
            "`init`, new copy", median_time(lambda: tool_choice("init", mkdtemp(dir=scratch)))
        )
        copy = Path(scratch, "copy")
        tool_choice("init", copy)
        yield Row("`init`, nothing to update", median_time(partial(tool_choice, "init", copy)))
