"""The tools and values that the checks of several lessons share, in the learner's language."""

from functools import cache

from grader.checking.trial import Trial
from grader.language import current_language, say
from grader.practice import MODEL, MODELS
from grader.practice.builders import record, tool
from grader.practice.exchange import Json
from grader.practice.standin import course_text

CITIES = ("Asunción", "Cusco", "Halifax", "Mérida", "Nairobi", "Osaka", "Porto", "Valparaíso")
OTHER_FORCING_MODEL = next(m.id for m in MODELS.values() if m.forcing and m.id != MODEL)
OTHER_REFUSING_MODEL = [m.id for m in MODELS.values() if not m.forcing][-1]
STATUS = "get_deploy_status"


def weather_tool() -> Json:
    return tool("get_weather", say("examples.weather"), city="string")


def deploy_tool() -> Json:
    return tool(STATUS, say("examples.deploy"), deploy_id="string")


def time_tool() -> Json:
    return tool("get_time", say("examples.time"), city="string")


def log_tool() -> Json:
    return tool("get_job_log", say("examples.log"), job_id="string")


def ticket_tools() -> list[Json]:
    return [
        tool("create_ticket", say("examples.create-ticket"), summary="string"),
        tool("search_tickets", say("examples.search-tickets"), query="string"),
        tool("close_ticket", say("examples.close-ticket"), ticket_id="string"),
    ]


def incident_tool() -> Json:
    return tool(
        "record_incident",
        say("examples.incident"),
        severity={"type": "string", "enum": ["sev1", "sev2", "sev3"]},
        component="string",
        customer_impact="boolean",
    )


def invoice_tool() -> Json:
    line = record(item="string", quantity="integer", price="number")
    lines = {"type": "array", "items": line}
    return tool("record_invoice", say("examples.invoice"), number="string", lines=lines)


def order_tools() -> list[Json]:
    return [
        tool("find_order", say("examples.find-order"), order_id="string"),
        tool("refund_order", say("examples.refund-order"), order_id="string"),
    ]


def handbook() -> str:
    """A system prompt long enough to be cached on any current model."""
    return _handbook(current_language())


@cache
def _handbook(language: str) -> str:
    return "\n".join(say("examples.rule", number=number) for number in range(1, 61))


def deploy_result(name: str, input: Json) -> str:
    return say("examples.log-result" if name == "get_job_log" else "examples.deploy-result")


def fresh_id(trial: Trial, prefix: str) -> str:
    return f"{prefix}-{trial.random.randrange(1000, 10_000)}"


def incident_chat(trial: Trial, text_id: str = "incident-full") -> str:
    severity = trial.random.choice(["sev1", "sev2", "sev3"])
    return course_text(text_id, component=fresh_id(trial, "api"), severity=severity)


def document_and_tool(trial: Trial, *, contact: bool) -> tuple[str, Json]:
    """The incident that the lessons extract, or else a contact."""
    if not contact:
        return incident_chat(trial), incident_tool()
    name = trial.random.choice(["Ines Okafor", "Tomás Lindqvist", "Mei Navarro"])
    note = course_text("contact", name=name, email=f"{fresh_id(trial, 'hello')}@example.com")
    return note, tool("extract_contact", say("examples.contact"), name="string", email="string")


def forecast(trial: Trial) -> str:
    return f"{trial.random.randrange(5, 35)} °C, {trial.random.randrange(20, 95)}% RH"
