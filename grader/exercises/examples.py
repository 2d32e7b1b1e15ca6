"""The tools and values that the checks of several lessons share, in the learner's language."""

from typing import Any

from grader.checking.trial import Trial
from grader.checking.wire import Json
from grader.language import say

CITIES = ("Asunción", "Cusco", "Halifax", "Mérida", "Nairobi", "Osaka", "Porto", "Valparaíso")


def tool(name: str, description: str, /, **fields: str | Json) -> Json:
    """A tool whose fields are all required. Each is given as a JSON type or as a schema."""
    properties = {
        field: {"type": kind} if isinstance(kind, str) else kind for field, kind in fields.items()
    }
    schema = {"type": "object", "properties": properties, "required": list(fields)}
    return {"name": name, "description": description, "input_schema": schema}


def weather_tool() -> Json:
    return tool("get_weather", say("examples.weather"), city="string")


def deploy_tool() -> Json:
    return tool("get_deploy_status", say("examples.deploy"), deploy_id="string")


def fresh_id(trial: Trial, prefix: str) -> str:
    return f"{prefix}-{trial.random.randrange(1000, 10_000)}"


def forecast(trial: Trial) -> str:
    return f"{trial.random.randrange(5, 35)} °C, {trial.random.randrange(20, 95)}% RH"


def ask(trial: Trial, model: str, question: str, /, **settings: Any) -> Any:
    """One request of the check's own, for a prediction or an exhibit."""
    messages: Any = [{"role": "user", "content": question}]
    return trial.client.messages.create(
        model=model, messages=messages, **{"max_tokens": 1024} | settings
    )
