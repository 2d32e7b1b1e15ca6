"""What the words of a tool or a result suggest. They serve to hold a finding back."""

import re

from grader.checking import wire
from grader.practice.exchange import Json

_FINISHING_NAME = re.compile(
    r"(?<![a-z])(final|finish|done|complete|submit|respond|reply|answer|conclude|end|stop|termina"
    r"|respuesta|entregar)(?:ize|izar|er|r|_task)?(?![a-z])"
)
_FINISHING_PURPOSE = re.compile(
    r"\bfinal (answer|resp|result|report)|\b(ends?|finish(es)?) (the|this) (conversation|task)"
    r"|when you (are|'re) (done|finished)|respuesta final",
    re.IGNORECASE,
)
_RECORDING_NAME = re.compile(r"record|extract|extrae|classif|clasific|regist|save|guarda|emit")
_FAILURE = re.compile(
    r"error|invalid|inválid|fail|fall[oó]|exception|must|missing|required|try again|\bfix\b|falta",
    re.IGNORECASE,
)
_ACCEPTANCE = re.compile(
    r"\b(ok|done|saved|stored|recorded|logged|created|success\w*|guardad.|registrad.)\b",
    re.IGNORECASE,
)
_VALIDATION = re.compile(
    r"field required|validation ?error|is a required property|invalid_type|invalid input: expected"
    r"|incomplete arguments",
    re.IGNORECASE,
)
_NOT_RUN = re.compile(
    r"\bcut\b|truncat|max_tokens|token limit|incomplete|interrupt|skip|cancel|refus|discard"
    r"|shorter|too long|resend|más cort|demasiado larg|reenv"
    r"|(not|n't|never) (been |be )?(run|execut)|cortad|se cortó|trunca|incomplet|rechaz|omiti"
    r"|no se ejecut",
    re.IGNORECASE,
)


def finishes(tool: Json) -> bool:
    """Whether calling it seems to be how the model ends its work."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool["name"]).lower()
    purpose = tool.get("description") or ""
    return bool(_FINISHING_NAME.search(name) or _FINISHING_PURPOSE.search(purpose))


def records(tool: Json) -> bool:
    """Whether its input seems to be the program's output, which a retry would ask for again."""
    return finishes(tool) or bool(_RECORDING_NAME.search(tool["name"].lower()))


def is_failure(result: Json, within: int = 300) -> bool:
    return bool(result.get("is_error") or _FAILURE.search(wire.text(result)[:within]))


def says_accepted(result: Json) -> bool:
    return bool(_ACCEPTANCE.search(wire.text(result)[:300]))


def is_from_a_validator(said: str) -> bool:
    return bool(_VALIDATION.search(said[:1000]))


def seems_run(result: Json) -> bool:
    return not (is_failure(result) or _NOT_RUN.search(wire.text(result)[:300]))
