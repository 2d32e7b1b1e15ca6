"""Finds API keys pasted into a notebook, so that they are reported and never repeated."""

import re

_QUOTE = r"(?:[\"']|&#3[49];)"
_KEY = re.compile(
    r"sk-ant-[\w-]{8,}"
    # Any other secret counts when it is assigned to a name that says what it is.
    rf"|(?P<name>(?:api_?key|auth_token){_QUOTE}?\]? *[=:] *{_QUOTE})[\w-]{{12,}}"
    rf"|(?P<bare>\bkey *= *{_QUOTE})(?=[\w-]*secret|[\w-]{{32}})[\w-]{{12,}}",
    re.IGNORECASE,
)


def holds_key(text: str) -> bool:
    return _KEY.search(text) is not None


def without_keys(text: str) -> str:
    return _KEY.sub(lambda found: f"{found['name'] or found['bare'] or ''}•••", text)
