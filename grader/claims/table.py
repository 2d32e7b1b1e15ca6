"""Findings as lines for a terminal, one at a time, since a live run takes minutes."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from grader.claims.trial import Finding
from grader.language import say
from grader.practice.live.credentials import REAL_HOST

_COLUMN = 12
_WIDTH = 100
_MOST_SEEN = 400


def heading() -> str:
    return _line(*(say(f"claims.table.{name}") for name in ("topic", "outcome", "claim")))


def row(finding: Finding) -> str:
    outcome = say(f"claims.table.{finding.outcome}")
    line = _line(finding.claim.topic, outcome, finding.claim.sentence)
    if not finding.seen:
        return line
    seen = "".join(c if c.isprintable() else " " for c in finding.seen[:_MOST_SEEN])
    return f"{line}\n{_line('', '', say('claims.table.seen', seen=seen))}"


def conclusion(findings: Sequence[Finding], host: str | None) -> str:
    """`host` is where a live run went."""
    counts = Counter(finding.outcome for finding in findings)
    total = say(
        "claims.table.total",
        all=len(findings),
        holds=counts["holds"],
        fails=counts["fails"],
        untested=counts["untested"],
    )
    where = {None: "on-practice", REAL_HOST: "on-real"}.get(host, "elsewhere")
    return f"\n{total}\n{say(f'claims.table.{where}', host=host)}"


def _line(topic: str, outcome: str, text: str) -> str:
    start = f"{topic:{_COLUMN}}{outcome:{_COLUMN}}"
    return textwrap.fill(text, _WIDTH, initial_indent=start, subsequent_indent=" " * len(start))
