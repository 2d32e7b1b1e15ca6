"""Finds API keys pasted into a notebook, so that they are reported and never repeated."""

import re
from collections.abc import Iterator

from grader.language import Message
from grader.notebook.file import NotebookFile

_QUOTE = r"(?:[\"']|&#3[49];)"
_KEY = re.compile(
    r"sk-ant-[\w-]{8,}"
    # Any other secret counts when it is assigned to a name that says what it is.
    rf"|(?P<name>(?:api_?key|auth_token){_QUOTE}?\]? *[=:] *{_QUOTE})[\w-]{{12,}}"
    rf"|(?P<bare>\bkey *= *{_QUOTE})(?=[\w-]*secret|[\w-]{{32}})[\w-]{{12,}}",
    re.IGNORECASE,
)
_SIGNS = ("sk-ant-", "key", "auth_token")
"""Every match of `_KEY` holds one, and they are far quicker to look for."""


def holds_key(text: str) -> bool:
    lowered = text.casefold()
    return any(word in lowered for word in _SIGNS) and _KEY.search(text) is not None


def without_keys(text: str) -> str:
    if not holds_key(text):
        return text
    return _KEY.sub(lambda found: f"{found['name'] or found['bare'] or ''}•••", text)


def file_without_keys(content: bytes) -> bytes:
    """Bytes that are not UTF-8 come through unchanged."""
    return without_keys(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def key_warnings(notebook: NotebookFile, name: str) -> Iterator[Message]:
    for number, cell in enumerate(notebook.cells, start=1):
        outputs = str(cell.get("outputs"))  # They can be megabytes: the quick test goes first.
        if holds_key(cell["source"]) or ("sk-ant-" in outputs and holds_key(outputs)):
            yield Message("replay.key", {"name": name, "cell": number})
