import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import cache_diagram, explore_modes, loop_stepper, schema_lab
from grader.exercises.shared.cached_chat import CHANGES, TIERS
from grader.exercises.shared.examples import incident_tool
from grader.language import LANGUAGES, CourseError, use_language
from grader.practice import MODEL, NO_FORCING_MODEL
from grader.widgets.play.cache import CacheDiagram
from grader.widgets.play.loop import MAX_STEPS, LoopStepper
from grader.widgets.play.modes import ModeExplorer
from grader.widgets.play.schema import SchemaLab


def statuses(explorer):
    return [column.exchange.status for column in explorer.values()["columns"]]


def test_the_explorer_shows_what_vanished_and_follows_its_controls():
    explorer = ModeExplorer(None, MODEL, False)
    forced = ["thinking", "text"]
    assert [c.vanished for c in explorer.values()["columns"]] == [[], forced, forced, ["tool_use"]]
    explorer.one_call.value = True
    assert statuses(explorer) == [200, 200, 200, 400]
    explorer.model.value = NO_FORCING_MODEL
    assert statuses(explorer) == [200, 400, 400, 400]
    assert "not supported for this model" in explorer.picture.value


@pytest.mark.parametrize("question", [None, "", 'Weather in "Oslo" {now}: true?\\ <b>'])
def test_the_explorers_python_does_what_it_shows(question, capsys):
    explorer = ModeExplorer(question, MODEL, True)
    explorer.draw()
    assert "\\ <b>" not in explorer.picture.value
    values = explorer.values()
    exec(values["python"], {})
    for line, column in zip(capsys.readouterr().out.splitlines(), values["columns"], strict=True):
        blocks = [block["type"] for block in column.exchange.response.get("content", ())]
        assert line.partition(" ")[2] == str(blocks or column.exchange.status)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_lab_tells_made_up_values_from_stated_and_absent_ones(language):
    use_language(language)
    lab = SchemaLab(incident_tool()["input_schema"], "incident-vague")

    def origins():
        return {path: origin for path, _, origin in lab.values()["fields"]}

    assert origins() == {"severity": "guessed", "component": "stated", "customer_impact": "guessed"}
    schema = json.loads(lab.editor.value)
    schema["properties"]["severity"]["enum"].append("unknown")
    schema["properties"]["root_cause"] = {"type": "string"}
    schema["required"].append("root_cause")
    lab.editor.value = json.dumps(schema)
    assert origins()["severity"] == "absent"
    lab.document.value = "incident-full"
    assert list(origins().values()) == ["stated", "stated", "stated", "guessed"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("{'type': 'object'}", "not valid JSON"),
        ("[" * 5000, "not valid JSON"),
        (" " * 20_001, "up to 20000"),
        ("7", "400"),
        ('{"type": "object", "properties": {"a": {"type": "text"}}}', "400"),
    ],
    ids=range(5),
)
def test_the_lab_explains_a_bad_schema_and_keeps_it(text, says):
    lab = SchemaLab({}, "incident-vague")
    lab.editor.value = text
    lab.draw()
    assert says in lab.picture.value
    assert lab.editor.value == text


@pytest.mark.parametrize(
    ("policy", "turns", "state"),
    [("tool", MAX_STEPS, "stopped"), ("any", MAX_STEPS, "stopped"), ("relax", 3, "answered")],
)
def test_only_the_relaxed_loop_ends(policy, turns, state):
    stepper = LoopStepper(policy, MAX_STEPS - 1)
    stepper.next.click()
    values = stepper.values()
    assert (len(values["turns"]), values["state"], stepper.next.disabled) == (turns, state, True)
    assert any(repeat for _, repeat, _ in values["turns"]) == (state == "stopped")


@pytest.mark.parametrize(
    ("change", "tiers_read"),
    [("nothing", 3), ("choice", 2), ("system", 1), ("tools", 0), ("model", 0), ("wait", 0)],
)
def test_a_change_loses_its_tier_and_the_later_ones(change, tiers_read):
    diagram = CacheDiagram(TIERS, [])
    diagram.change.value = change
    diagram.next.click()
    _, tiers, _ = diagram.values()["rows"][-1]
    assert ["read" in tier for tier in tiers] == [index < tiers_read for index in range(3)]


@settings(max_examples=20)
@given(st.sets(st.sampled_from(TIERS)), st.lists(st.sampled_from(CHANGES), max_size=5))
def test_read_then_written_then_uncached_whatever_is_done(marks, changes):
    order = ["read", "written", "uncached"]
    for _, tiers, cost in CacheDiagram(list(marks), changes).values()["rows"]:
        states = [state for tier in tiers for state in tier]
        assert states == sorted(states, key=order.index)
        assert all(tiers) and cost > 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: explore_modes(model="gpt"),
        lambda: schema_lab(document="other"),
        lambda: loop_stepper(steps=10**9),
        lambda: cache_diagram(marks=["prompt"]),
    ],
)
def test_an_unknown_argument_is_named(call):
    with pytest.raises(CourseError, match="It takes"):
        call()
