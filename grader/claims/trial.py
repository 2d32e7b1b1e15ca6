"""Runs probes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from anthropic import Anthropic, APIConnectionError, APIStatusError

from grader.claims.claim import Claim, Contradicted, Inconclusive
from grader.language import CourseError
from grader.practice import PracticeAPI, cost


@dataclass(frozen=True)
class Finding:
    claim: Claim
    outcome: Literal["holds", "fails", "untested"]
    seen: str = ""


def try_claim(claim: Claim, client: Anthropic) -> Finding:
    try:
        claim.probe(client)
    except Contradicted as seen:
        return Finding(claim, "fails", str(seen))
    except Inconclusive as seen:
        return Finding(claim, "untested", str(seen))
    except APIStatusError as error:
        # A busy or forbidden service says nothing about the claim.
        about_the_request = error.status_code in (400, 404, 422)
        return Finding(claim, "fails" if about_the_request else "untested", str(error))
    except APIConnectionError as error:
        raise CourseError("claims.verify.unreachable", reason=str(error)) from error
    return Finding(claim, "holds")


def estimate(claims: Sequence[Claim]) -> tuple[int, float]:
    """How many message requests the probes send, and their dollars on the practice API."""
    api = PracticeAPI()
    client = api.client()
    for claim in claims:
        try_claim(claim, client)
    billed = [exchange for exchange in api.exchanges if exchange.status == 200]
    return len(api.exchanges), sum(cost(e.request["model"], e.response["usage"]) for e in billed)
