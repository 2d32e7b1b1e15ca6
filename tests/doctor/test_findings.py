import asyncio
import contextlib
import itertools
import json
from contextlib import closing
from functools import partial

import anthropic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import diagnose
from grader.checking.limits import LimitedRun
from grader.checking.worker import Worker
from grader.doctor import function, trials
from grader.doctor.endings import Ending
from grader.doctor.function import examine_function
from grader.doctor.traffic import findings_in
from grader.doctor.watch import Watch
from grader.language import CourseError, speaking
from grader.practice import PracticeAPI
from grader.practice.api import MESSAGES
from grader.views import render
from grader.widgets import diagnose as widget
from tests.doctor import agents, larger_agents
from tests.limited_python import without_threads_or_processes
from tests.practice.bodies import body

HEALTHY, FAULTY = agents.HEALTHY | larger_agents.HEALTHY, agents.FAULTY | larger_agents.FAULTY
examine = partial(examine_function, turns=12)


@pytest.fixture(autouse=True)
def few_requests(monkeypatch):
    monkeypatch.setattr(trials, "MOST_REQUESTS", 150)


def statuses(diagnosis):
    return {outcome.trial: outcome.status for outcome in diagnosis.outcomes}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_function_has_no_finding(name):
    assert [finding.message for finding in examine(HEALTHY[name]).findings] == []


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_found_and_nothing_else(name):
    codes, faulty = FAULTY[name]
    diagnosis = examine(faulty)
    assert diagnosis.codes == set(codes.split())
    for language in ("en", "es"):
        with speaking(language):
            view = render.view("diagnosis", diagnosis=diagnosis, with_trials=True)
            assert all(finding.caption.text() in view.text for finding in diagnosis.findings)


def test_each_trial_says_whether_it_was_tried():
    assert set(statuses(examine(HEALTHY["forces once"])).values()) == {"passed"}
    assert statuses(examine(HEALTHY["extraction"]))["endless"] == "unneeded"
    assert examine(HEALTHY["answers a cut call in its own words"]).untried == ["cut"]
    assert {"plain", "thinking"} <= set(examine(HEALTHY["tool that raises"]).untried)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("table of models", "table"),
        ("fixed number of forced steps", "fixed-steps"),
        ("token budget", "budget"),
    ],
)
def test_a_finding_that_is_held_back_leaves_a_note(name, note):
    notes = [outcome.note.key for outcome in examine(HEALTHY[name]).outcomes if outcome.note]
    assert f"doctor.notes.{note}" in notes


def test_an_ignored_finding_spares_its_trial():
    diagnosis = examine(FAULTY["no cap"][1], ignore=["no-cap"])
    assert (diagnosis.codes, statuses(diagnosis)["endless"]) == (set(), "unneeded")


def test_a_runaway_loop_is_priced():
    [finding] = examine(FAULTY["no cap"][1]).findings
    tokens = [exchange.response["usage"] for exchange in finding.exchanges]
    dollars = sum(0.1 * t["input_tokens"] + 0.5 * t["output_tokens"] for t in tokens) / 1e6
    assert len(tokens) == 12
    assert f"${dollars:.2g} at list prices" in finding.message


def test_a_crash_from_what_an_earlier_run_left_behind_is_no_finding():
    stock = ["one"]
    assert not examine(lambda client: (agents.loop(client), stock.pop())).findings


def test_diagnose_needs_no_thread_and_shows_its_report(monkeypatch):
    shown = []
    monkeypatch.setattr(widget, "display", shown.append)
    with without_threads_or_processes():
        diagnosis = diagnose(FAULTY["no cap"][1], turns=12)
    assert diagnosis.codes == {"no-cap"}
    assert "See lesson 9." in shown[0].html


def test_an_async_function_needs_no_thread_inside_a_running_loop():
    async def in_a_cell():
        with without_threads_or_processes():
            return examine(lambda client: agents.side_by_side(client, cap=10**6))

    assert asyncio.run(in_a_cell()).codes == {"no-cap"}


def test_a_client_of_the_functions_own_is_diverted():
    own = anthropic.Anthropic(api_key="unused", base_url="http://127.0.0.1:9")
    assert examine(lambda _: FAULTY["no cap"][1](own)).codes == {"no-cap"}


def test_a_function_that_spins_is_ended(monkeypatch):
    def spins(client):
        agents.loop(client)
        for _ in itertools.count():
            with contextlib.suppress(BaseException):
                pass

    monkeypatch.setattr(function, "STEPS", 5000)
    assert set(statuses(examine(spins)).values()) == {"untried"}


def test_a_check_can_call_the_doctor():
    seen, run = [], LimitedRun(vars(agents), seconds=60)
    with closing(Worker()) as worker:
        run.run(lambda: seen.append(examine(FAULTY["no cap"][1]).codes), worker)
    assert (seen, run.error, run.stopped_by) == ([{"no-cap"}], None, None)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("text", "takes a function"),
        (lambda client, question: None, "takes a function"),
        (lambda client: None, "sent no message request"),
        (lambda client: input(), "waits for typed input"),
        (agents.agent(model="claude-1"), "doesn't know that model"),
    ],
)
def test_what_cannot_be_diagnosed_says_why(given, said):
    with pytest.raises(CourseError, match=said):
        examine(given)


TRACEBACK = """Traceback (most recent call last):
  File "a.py", line 3, in %s
    order = given["id"]
KeyError: 'id'
"""


@pytest.mark.parametrize(
    ("errors", "is_accident"),
    [
        ("TypeError: Cannot read properties of undefined\n    at main (a.js:3)\nNode.js v24", True),
        ("Error: The model refused\n    at main (a.js:3)\n\nNode.js v24", False),
        ("TypeError: Unexpected stop: refusal\n    at main (a.js:3)\n\nNode.js v24", False),
        ("TypeError: reply.content[0].text.trim is not a function\n    at a.js:3", True),
        ('  File "a.py", line 3, in f\n    if cut: raise KeyError("no")\nKeyError: no', False),
        ("panic: runtime error: index out of range [0]\n\ngoroutine 1:", True),
        ("IndexError: no\n\nDuring handling:\n\nRuntimeError: refused", False),
        ('  File "a.py", line 3, in f\n    raise TypeError("no")\nTypeError: no', False),
        ("The model refused.", False),
        ("ReplyTypeError: no call\n    at main (a.js:3)", False),
        (TRACEBACK % "<module>" + "Closing.", True),
        (TRACEBACK % "main", True),
        (TRACEBACK % "run_tool" + "The model refused.", False),
        (TRACEBACK % "read" + TRACEBACK.replace("KeyError: 'id'", "Refused: no") % "main", False),
        ('  File "/app/lib/a.py", line 3, in f\n    raise TypeError("no")\nTypeError: no', False),
    ],
)
def test_an_accident_is_told_from_giving_up(errors, is_accident):
    assert Ending(failed=True, errors=errors).is_accident is is_accident


_WORDS = st.sampled_from(["role", "content", "type", "id", "tool_use_id", "text", "tool_result"])
_ANYTHING = st.recursive(
    st.none() | st.integers(0, 1) | _WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=50)
@given(st.sampled_from(["messages", "tools", "tool_choice", "system", "model"]), _ANYTHING)
def test_a_request_of_any_shape_can_be_judged_and_shown(field, value):
    watch = Watch()
    api = PracticeAPI(on_exchange=watch.add)
    for request in (body(), body() | {field: value}):
        api.handle("POST", MESSAGES, json.dumps(request).encode())
        assert "→" in next(watch.news()).text()
    findings, last = findings_in(api.exchanges), api.exchanges[-1]
    assert bool(findings) == (last.status == 400 and last.error_code != "not-simulated")
    assert bool(render.text("findings", findings=findings)) == bool(findings)
