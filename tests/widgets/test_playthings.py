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
from grader.widgets.play.support import fields_of
from tests.figures.pictures import lines
from tests.practice.standin.test_local_model import model  # noqa: F401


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
        return {field.path: field.origin for field in lab.values()["fields"]}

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
    tiers = diagram.values()["rows"][-1].tiers
    assert ["read" in tier for tier in tiers] == [index < tiers_read for index in range(3)]


@settings(max_examples=20)
@given(st.sets(st.sampled_from(TIERS)), st.lists(st.sampled_from(CHANGES), max_size=5))
def test_read_then_written_then_uncached_whatever_is_done(marks, changes):
    order = ["read", "written", "uncached"]
    for *_, tiers, cost, _ in CacheDiagram(list(marks), changes).values()["rows"]:
        states = [state for tier in tiers for state in tier]
        assert states == sorted(states, key=order.index)
        assert all(tiers) and cost > 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: explore_modes(model="gpt"),
        lambda: loop_stepper(steps=10**9),
        lambda: cache_diagram(marks=["prompt"]),
    ],
)
def test_an_unknown_argument_is_named(call):
    with pytest.raises(CourseError, match="It takes"):
        call()


@pytest.mark.parametrize("language", LANGUAGES)
def test_only_stated_values_are_joined_to_words(language):
    use_language(language)
    lab = SchemaLab(incident_tool()["input_schema"], "incident-vague")
    assert [field.words for field in lab.values()["fields"]] == ["", "checkout-api", ""]
    lab.document.value = "incident-full"
    assert all(field.words and field.words in lab.text.value for field in lab.values()["fields"])


def test_the_lab_takes_a_document_of_your_own_and_keeps_it():
    own = "<b>Write</b> to `eva@example.org` with sk-ant-abcdefghijk"
    lab = SchemaLab({"type": "object", "properties": {"email": {"type": "string"}}}, own)
    lab.draw()
    assert [(f.origin, f.words) for f in lab.values()["fields"]] == [("found", "eva@example.org")]
    drawn = " ".join(lines(lab.picture.value))
    assert "<b>Write</b> to `" in drawn and "abcdefghijk" not in drawn
    lab.document.value = "incident-full"
    lab.text.value += " More."
    edited = lab.text.value
    assert lab.document.value == "own"
    lab.document.value = "incident-vague"
    lab.document.value = "own"
    assert lab.text.value == edited


@pytest.mark.parametrize("written", ["1,250.50", "1250.5", "1.250,50"])
def test_a_number_is_joined_however_it_is_written(written):
    schema = {"type": "object", "properties": {"total": {"type": "number"}}}
    assert fields_of({"total": 1250.5}, f"The total is {written}.", schema)[0].words == written


@settings(max_examples=25)
@given(st.text(max_size=300))
def test_any_text_is_a_document_and_a_question(text):
    schema_lab(document=text)
    loop_stepper(steps=2, question=text)


@pytest.mark.parametrize("text", [7, "x" * 20_001], ids=["number", "long"])
@pytest.mark.parametrize(
    ("plaything", "argument"),
    [(schema_lab, "document"), (loop_stepper, "question"), (explore_modes, "question")],
)
def test_what_is_no_text_or_too_long_is_named(plaything, argument, text):
    with pytest.raises(CourseError, match=f"`{argument}` takes"):
        plaything(**{argument: text})


def test_the_stepper_starts_again_on_your_question_and_shows_a_refusal():
    stepper = LoopStepper("tool", 4)
    assert stepper.values()["night"].totals[-1] > 100
    stepper.question.value = "Did deploy d-7 finish?"
    assert len(stepper.values()["turns"]) == 1 and "d-7&#34;" in stepper.picture.value
    stepper.question.value = ""
    assert "<b>400</b>" in stepper.picture.value and stepper.next.disabled


@pytest.mark.parametrize(
    ("changes", "left_by"),
    [
        (["choice", "choice"], [None, None, 1]),
        (["nothing", "model", "model"], [None, None, None, 2]),
        (["choice", "wait", "choice"], [None] * 4),
    ],
)
def test_a_switch_back_names_the_entry_that_is_still_alive(changes, left_by):
    diagram = CacheDiagram(TIERS, changes)
    assert [row.left_by for row in diagram.values()["rows"]] == left_by
    diagram.draw()
    assert ("five minutes" in diagram.picture.value) == any(left_by)
    assert MODEL in diagram.picture.value


def test_your_own_text_goes_to_the_kernels_local_model_which_is_named(model, monkeypatch, shown):  # noqa: F811
    monkeypatch.setattr("grader.practice.connection.local_model_by_default", model.url)
    own = "Is the zebra awake?"
    model.calls = [{"name": "record_incident", "arguments": {"animal": "zebra"}}]
    schema_lab({"type": "object", "properties": {"animal": {"type": "string"}}}, own)
    model.calls = [{"name": "get_deploy_status", "arguments": {"deploy_id": "zebra"}}]
    loop_stepper(question=own)
    assert all("local model tiny" in output["text/html"] for output in shown)
    assert "zebra" in lines(shown[0]["text/html"])
    model.reply = 500, "{}"
    explore_modes(own)
    assert shown[-1]["text/html"].count("<b>500</b>") == 4
