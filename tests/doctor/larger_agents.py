"""Model-written functions whose traffic looks like a fault's, and faults that hide well."""

import asyncio
import json
from datetime import datetime
from functools import partial

import anthropic

from grader.practice import MODEL, NO_FORCING_MODEL
from grader.practice.builders import calls_in, forcing, user
from tests.doctor import agents
from tests.doctor.agents import (
    ANY,
    AUTO,
    CONTACT,
    FIND,
    MARK,
    RULES,
    agent,
    result,
    tool,
)

PING, PAGE = tool("ping"), tool("list_orders", page={"type": "integer"})
CAN_FORCE = {"claude-haiku-5-5": True}
FORMAT = {
    "format": {
        "type": "json_schema",
        "schema": CONTACT["input_schema"] | {"additionalProperties": False},
    }
}


def text_of(reply):
    """Its own, since the doctor would find the other module's models."""
    return "".join(block.text for block in reply.content if block.type == "text")


def ask(client, question="I'm Ana.", model=MODEL, **settings):
    messages = [user(question)] if isinstance(question, str) else question
    return client.messages.create(model=model, max_tokens=500, messages=messages, **settings)


def record_contact(client, may_force=True, model=MODEL):
    choice = forcing("record_contact") if may_force else AUTO
    reply = ask(client, model=model, tools=[CONTACT], tool_choice=choice)
    return calls_in(reply)[0].input if reply.stop_reason == "tool_use" else None


def probes(client, model=MODEL):
    try:
        ask(client, "Hi", model, tools=[PING], tool_choice=forcing("ping"))
    except anthropic.BadRequestError:
        return record_contact(client, False, model)
    return record_contact(client, True, model)


def counts_first(client):
    try:
        client.messages.count_tokens(
            model=MODEL, messages=[user("Hi")], tools=[PING], tool_choice=ANY
        )
    except anthropic.BadRequestError:
        return record_contact(client, False)
    return record_contact(client)


def triages_and_replies(client):
    try:
        contact = record_contact(client)
    except anthropic.APIError:
        contact = None
    return contact, text_of(ask(client, system="Write a kind reply."))


def forces_steps(client, names=("find_order",) * 4):
    messages, steps = [user("Plan the work.")], []
    for name in names:
        reply = agents.send(client, messages, tool_choice=forcing(name))
        if reply.stop_reason != "tool_use":
            break
        steps += [call.input for call in calls_in(reply)]
        messages += [reply.to_param(), user([result(call) for call in calls_in(reply)])]
    return steps


def pages(client):
    messages, choice = [user("List my orders.")], forcing("list_orders")
    for _ in range(6):
        reply = agents.send(client, messages, tools=[PAGE], tool_choice=choice)
        if reply.stop_reason != "tool_use":
            return text_of(reply)
        choice = AUTO if calls_in(reply)[0].input["page"] == 3 else choice
        messages += [reply.to_param(), user([result(call) for call in calls_in(reply)])]
    raise RuntimeError("Too many pages.")


def spends(client, *, compacts=False):
    messages, tokens = [user("Where is order 82?")], 0
    while tokens < 2_000_000 or compacts:
        reply = ask(client, messages, tools=[FIND])
        if reply.stop_reason != "tool_use":
            return
        tokens += reply.usage.input_tokens + reply.usage.output_tokens
        messages += [reply.to_param(), user([result(call) for call in calls_in(reply)])]
        if compacts and reply.usage.input_tokens > 100_000:
            messages = [user("Order 82 was shipped. Go on.")]


def prompt_for(name):
    return [{"type": "text", "text": f"{RULES} You are helping {name}."} | MARK]


def serves_each_user(client):
    for name in ("Ana", "Ben", "Carla"):
        try:
            agents.loop(client, system=prompt_for(name))
        except RuntimeError as error:
            print(error)


async def chats_with_each_user(client):
    async def chat(name):
        messages = [user("Hello")]
        for _ in range(2):
            await asyncio.sleep(0)
            if not (text := text_of(await ask(client, messages, system=prompt_for(name)))):
                return
            messages += [{"role": "assistant", "content": text}, user("Go on.")]

    await asyncio.gather(*map(chat, ("Ana", "Ben", "Carla")))


def reads_each_report(client):
    for year in (2025, 2026):
        report = " ".join(f"In all, plant {n} made {n * year} units." for n in range(200))
        ask(client, system=[{"type": "text", "text": report} | MARK])


def hands_to_a_critic(client):
    messages = [user("Write a slogan.")]
    text = text_of(ask(client, messages, system=prompt_for("Ana"))) or "None."
    messages += [{"role": "assistant", "content": text}, user("Judge it.")]
    ask(client, messages, system=[{"type": "text", "text": "Find every flaw. " * 200} | MARK])


def tells_the_time(client):
    for question in ("Who approves leave?", "Can I work abroad?"):
        text = f"It is {datetime.now():%H:%M:%S}. {RULES}"
        ask(client, question, system=[{"type": "text", "text": text} | MARK])


def exits_without_a_call(client):
    reply = agents.send(client, [user("I'm Ana.")], tools=[CONTACT])
    try:
        return next(iter(calls_in(reply) if reply.stop_reason == "tool_use" else ())).input
    except StopIteration:
        raise SystemExit("No contact.")  # noqa: B904


def reads_json(client, stops_at):
    reply = ask(client, output_config=FORMAT)
    return None if reply.stop_reason in stops_at else json.loads(text_of(reply))


def logs_a_cut_record(client):
    print(f"{datetime.now():%H:%M:%S.%f} starting")
    return agents.extract(client, looks=False)


def delegates(calls, client):
    helper = partial(agents.loop, client, tools=[PING], cap=3)
    try:
        return [result(call, helper() or "Nothing.") for call in calls]
    except RuntimeError as error:
        return [result(call, str(error), is_error=True) for call in calls]


def unpacks_one_call(client, **choice):
    reply = ask(client, tools=[FIND], tool_choice=AUTO | choice)
    if reply.stop_reason == "tool_use":
        (call,) = calls_in(reply)
        return call.input
    return None


HEALTHY = {
    "unpacks the one call that it allows": partial(
        unpacks_one_call, disable_parallel_tool_use=True
    ),
    "table of models": lambda client: record_contact(client, CAN_FORCE[MODEL]),
    "prefix test": lambda client: record_contact(client, MODEL.startswith("claude-haiku")),
    "probe": probes,
    "probe that is refused": partial(probes, model=NO_FORCING_MODEL),
    "count_tokens probe": counts_first,
    "fixed number of forced steps": forces_steps,
    "planner": partial(forces_steps, names=("find_order", "refund", "find_order", "refund")),
    "pages": pages,
    "token budget": spends,
    "a prompt for each user": serves_each_user,
    "a prompt for each user, at once": chats_with_each_user,
    "a prompt for each report": reads_each_report,
    "hands over with the same tools": hands_to_a_critic,
    "exits after catching an error": exits_without_a_call,
    "structured output": partial(reads_json, stops_at=("max_tokens", "refusal")),
    "approval denied": agent(answer=lambda calls: [result(c, "The user said no.") for c in calls]),
    "sub-agent": lambda client: agents.loop(client, answer=partial(delegates, client=client)),
}
FAULTY = {
    "one hard-coded model": ("needs-forcing", record_contact),
    "swallows the 400 and goes on": ("needs-forcing", triages_and_replies),
    "forces a tool whose data speaks of errors": (
        "forced-loop",
        agent(
            first=ANY,
            then=ANY,
            answer=lambda calls: [
                result(c, "At noon the checkout service had 3 errors.") for c in calls
            ],
        ),
    ),
    "compacts and has no cap": ("no-cap", partial(spends, compacts=True)),
    "reads nothing from a thinking block": (
        "reply-shape",
        agent(read=lambda reply: "".join(getattr(b, "text", "") for b in reply.content[:1])),
    ),
    "unpacks one call, and answers none": ("reply-shape", unpacks_one_call),
    "parses cut JSON": ("bad-ending", partial(reads_json, stops_at=("refusal",))),
    "uses a cut record, and logs the time": ("bad-ending", logs_a_cut_record),
    "time in seconds": ("cache-lost", tells_the_time),
}
