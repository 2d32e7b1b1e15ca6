"""A message's id tells where the reply came from, even to a client on the other side of HTTP."""

from typing import Literal

SIMULATED = "msg_practice"
IMPROVISED = "msg_improvised"


def origin_of(message_id: str) -> Literal["simulated", "improvised", "live"]:
    if message_id.startswith(f"{IMPROVISED}_"):
        return "improvised"
    return "simulated" if message_id.startswith(f"{SIMULATED}_") else "live"
