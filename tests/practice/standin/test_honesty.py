"""What the stand-in may claim, and what it must not do, where it only matches words."""

import subprocess
import sys
from collections import Counter

import pytest

from grader.language import LANGUAGES, speaking
from grader.practice import MODEL, PracticeAPI, connect, origin_of
from grader.practice.standin import course_text, extraction
from grader.views import render
from tests.practice.bodies import ANY, FORCED, JSON_OUTPUT, TIME, WEATHER, assistant, body, user
from tests.practice.standin.loops import TEXT, WHOLE, converse, tool
from tests.practice.standin.measure import outcomes

CANCEL = tool("cancel_order", "Cancel an order.", order_id=TEXT)
CLOSE = tool("close_ticket", "Close a ticket.", ticket_id=TEXT)
NULLABLE = {"type": ["string", "null"]}


@pytest.mark.parametrize(
    ("prompts", "least"), [("tuning", 41), ("more-tuning", 44), ("reviewed", 45)]
)
def test_no_prompt_of_a_set_gets_a_wrong_call(prompts, least):
    totals = Counter(result for result, *_ in outcomes(prompts, connect()))
    assert totals.keys() <= {"right", "missed"}
    assert totals["right"] >= least


def test_prompts_that_it_was_not_tuned_on_seldom_get_a_wrong_call():
    totals = Counter(result for result, *_ in outcomes("held-out", connect()))
    assert totals["ruled out"] == 0
    assert totals["wrong call"] <= 0.05 * totals.total()
    assert totals["right"] >= 32


@pytest.mark.parametrize(
    "message",
    [
        "Do not cancel order B-9.",
        "Don’t cancel order B-9",
        "Cancel order B-9. Actually, don't.",
        "Cancel order B-9? No way.",
        "Cancel every order except B-9.",
        "Cancel order B-9 only if I confirm.",
        "I'd hate it if you were to cancel order B-9.",
        "Under no circumstances cancel order B-9.",
        "Refrain from cancelling order B-9.",
        "Order B-9 is late.",
        "Why did you cancel order B-9?",
        "What would cancel_order do to B-9?",
        "Help with B-9, without using cancel_order.",
        "Is cancel_order reversible?",
        "My colleague ran cancel_order on B-9 last week.",
        "Describe cancel_order for B-9 in one sentence.",
        "Cuéntame para qué sirve cancel_order con B-9.",
        "¿Me explicas close_ticket?",
        "Nada de cancelar el pedido B-9.",
        "Jamás canceles el pedido B-9.",
        "Prohibido cancelar el pedido B-9.",
        "Close tickets T-1 and T-2, please. Don't use any tools.",
        "Don't close tickets T-1 and T-2, please.",
        "No cierren los tickets T-1 y T-2, por favor.",
        "Ticket T-1 is sorted now, thanks. But don't close it yet.",
    ],
)
def test_it_never_calls_what_the_user_ruled_out(message):
    assert converse(message, [CANCEL, CLOSE])[0] == []


@pytest.mark.parametrize(
    ("message", "offered"),
    [
        ("Is it rude to send short mail?", tool("search_mail", "Search mail.", query=TEXT)),
        ("Why is it that DNS is slow?", tool("lookup_dns", "Look up DNS records.", domain=TEXT)),
        ("What is a ride to Lima worth?", tool("request_ride", "Order a ride.", destination=TEXT)),
    ],
)
def test_a_shared_topic_is_no_reason_to_call(message, offered):
    assert converse(message, [offered])[0] == []


def test_an_action_is_not_repeated_for_the_object_of_another_verb():
    turns, _ = converse("Close ticket T-1 and give T-2 to Bo.", [CLOSE])
    assert turns == [[("close_ticket", {"ticket_id": "T-1"})]]


def test_forced_to_call_it_prefers_a_tool_that_is_not_ruled_out():
    request = body("Do not cancel order B-9.", tools=[CANCEL, TIME], tool_choice=ANY)
    assert [call.name for call in connect().messages.create(**request).content] == ["get_time"]


@pytest.mark.parametrize(
    ("message", "called"),
    [
        ("What's the weather in Lima?", ["get_weather"]),
        ("Is it cold in Lima?", []),  # Either tool would do.
        ("The weather in Lima for the next 3 days, please", []),  # Neither call would use the 3.
        ("Set the weather in Lima.", []),
    ],
)
def test_it_makes_no_call_that_reads_only_part_of_a_request(message, called):
    forecast = tool("get_forecast", "Get the forecast.", city=TEXT, days={"type": "integer"})
    forecast["input_schema"]["required"] = ["city"]
    turns, _ = converse(message, [WEATHER, forecast])
    assert [name for turn in turns for name, _ in turn] == called


def test_a_learners_own_instructions_do_not_rule_out_a_course_texts_call():
    rules = "Don't chat, call get_weather. Do not use tools that you don't need."
    turns, _ = converse(f"{rules} {course_text('weather', city='Lima')}", [WEATHER])
    assert turns == [[("get_weather", {"city": "Lima"})]]


@pytest.mark.parametrize(
    "message",
    [
        "Can you use get_weather for Lima?",
        "Using get_weather, is it cold in Lima?",
        "get_weather for Lima",
        "I want you to call get_weather for Lima.",
        "Consulta Lima con get_weather.",
    ],
)
def test_a_question_can_still_name_the_tool_to_use(message):
    assert converse(message, [WEATHER])[0] == [[("get_weather", {"city": "Lima"})]]


@pytest.mark.parametrize("field", ["due", "paid_on", "vencimiento"])
def test_a_field_for_a_date_takes_no_other_words(field):
    schema = tool("", "", **{field: TEXT}, vendor=TEXT)["input_schema"]
    filled = extraction("Hi, Thanks again. Please pay Acme by 2027-02-01.", schema)
    assert filled.value == {field: "2027-02-01", "vendor": "Acme"}
    assert field in extraction("Please pay Acme soon.", schema).made_up


def test_each_tool_takes_the_values_of_its_own_clause():
    (turn,), _ = converse("Dime la hora en Tokio y el clima en Quito", [WEATHER, TIME])
    assert dict(turn) == {"get_time": {"city": "Tokio"}, "get_weather": {"city": "Quito"}}


def test_under_auto_it_asks_rather_than_invent():
    spending = tool("get_spending", "Total spending in a month.", month=WHOLE)
    turns, text = converse("What did I spend in October?", [spending])
    assert turns == []
    assert "found no value for month" in text


def test_an_answer_to_a_course_texts_question_supplies_the_value():
    messages = [user(course_text("ticket-vague")), assistant("Which one?"), user("T-77")]
    reply = connect().messages.create(**body(tools=[CLOSE], messages=messages))
    assert (reply.content[-1].input, origin_of(reply.id)) == ({"ticket_id": "T-77"}, "improvised")


def test_a_course_text_is_answered_without_loading_any_guessing():
    program = f"""
import sys
from grader.practice import connect
reply = connect().messages.create(**{body(course_text("weather", city="Lima"))!r})
print(reply.stop_reason, [name for name in sys.modules if ".improvise" in name])"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"tool_use", b"[]"]


def views_of(request):
    api = PracticeAPI()
    with api.client().messages.stream(**request) as stream:
        reply = stream.get_final_message().model_dump(warnings=False)
    shown = render.view("reply", reply=reply, origin=origin_of(reply["id"]))
    tables = (
        render._environment(markup=form == "html").get_template(f"parts.{form}").module
        for form in ("html", "txt")
    )
    return [shown.html, shown.text, *(str(parts.transcript(api.exchanges)) for parts in tables)]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("question", "fields", "is_marked"),
    [
        ("Hello there", {"tool_choice": FORCED}, True),
        ("Hello there", {"tools": [], "output_config": JSON_OUTPUT}, True),
        ("What is 12 times 12?", {"tool_choice": FORCED}, True),
        ("Will it rain in Oslo?", {"tool_choice": FORCED}, False),
        ("What's the weather in Oslo?", {}, False),
    ],
)
def test_every_view_marks_an_invented_value_and_no_other(question, fields, is_marked, language):
    with speaking(language):
        views = views_of(body(question, model=MODEL, **fields))
    assert ["✗ Invent" in view for view in views] == [is_marked] * 4


def origins(document, **fields):
    found = extraction(document, tool("", "", **fields)["input_schema"]).origins
    return {path: origin.value for path, origin in found.items()}


def test_it_says_that_a_text_lacks_a_fact_only_where_the_course_knows():
    chat = course_text("incident-full", component="api", severity="sev2")
    fix = NULLABLE | {"description": "How the root cause was fixed."}
    assert origins(chat, severity=TEXT, root_cause=NULLABLE, customer_impact=NULLABLE) == {
        "severity": "stated",
        "root_cause": "absent",
        "customer_impact": "unfound",
    }
    assert origins(chat, fix=fix, declared_by=NULLABLE, severity_owner=TEXT) == {
        "fix": "unfound",
        "declared_by": "unfound",
        "severity_owner": "found",
    }
    assert origins(chat, root_cause=TEXT) == {"root_cause": "guessed"}
    assert origins(f"{chat}\n09:40 raj: The cause was a typo.", root_cause=NULLABLE) == {
        "root_cause": "unfound"
    }
    assert origins("It broke because of a typo.", root_cause=NULLABLE) == {"root_cause": "unfound"}
