import pytest

from grader.language import CourseError
from grader.practice import MODEL, MODELS, cost, practice_of
from tests.practice.account import ANSWER, refusal, scripted
from tests.practice.bodies import (
    ANY,
    AUTO,
    JSON_OUTPUT,
    NONE,
    TIME,
    WEATHER,
    assistant,
    body,
    call,
    result,
    text,
    user,
)

MARK = {"cache_control": {"type": "ephemeral"}}
HOUR = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
LONG = "Answer briefly, and name your sources. " * 100
TOOLS = [WEATHER | {"description": LONG} | MARK]
TIERS = {"tools": TOOLS, "system": [text(LONG, **MARK)], "messages": [user(text(LONG, **MARK))]}


@pytest.fixture
def client():
    return scripted(then=ANSWER)


def usage(client, **fields):
    return client.messages.create(**body(**fields)).usage


def written(**fields):
    return usage(scripted(ANSWER), **fields).cache_creation_input_tokens


def test_a_write_then_a_read_add_up_to_the_same_input(client):
    plain = usage(client, system=LONG)
    first, second = (usage(client, system=[text(LONG, **MARK)]) for _ in range(2))
    assert first.cache_creation_input_tokens == second.cache_read_input_tokens > 512
    assert first.cache_read_input_tokens == second.cache_creation_input_tokens == 0
    assert plain.input_tokens == first.input_tokens + first.cache_creation_input_tokens
    assert second.input_tokens == first.input_tokens


@pytest.mark.parametrize(
    ("change", "tiers_kept"),
    [
        ({"max_tokens": 50, "tool_choice": AUTO}, 3),
        ({"tool_choice": ANY}, 2),
        ({"tool_choice": NONE}, 2),
        ({"tool_choice": AUTO | {"disable_parallel_tool_use": True}}, 2),
        ({"thinking": {"type": "disabled"}}, 2),
        ({"output_config": {"effort": "low"}}, 2),
        ({"messages": [user(text(f"{LONG}!", **MARK))]}, 2),
        ({"system": [text(f"{LONG}!", **MARK)]}, 1),
        ({"tools": [TIME, *TOOLS]}, 0),
        ({"model": "claude-opus-5"}, 0),
        ({"output_config": JSON_OUTPUT}, 0),
    ],
)
def test_a_change_loses_its_tier_and_the_later_ones(client, change, tiers_kept):
    usage(client, **TIERS)
    kept = written(**dict(list(TIERS.items())[:tiers_kept]))
    assert (kept > 0) == (tiers_kept > 0)
    assert usage(client, **TIERS | change).cache_read_input_tokens == kept


def test_a_tier_without_its_own_mark_does_not_survive(client):
    usage(client, system=LONG, tool_choice=ANY, **MARK)
    assert usage(client, system=LONG, tool_choice=AUTO, **MARK).cache_read_input_tokens == 0


def test_below_the_models_minimum_nothing_is_cached():
    assert written(**MARK) == 0
    assert written(system=LONG, model="claude-haiku-4-5", **MARK) == 0
    assert written(system=LONG, **MARK) > 0


@pytest.mark.parametrize(("added", "hit"), [(19, True), (20, False)])
def test_a_mark_looks_back_twenty_positions(client, added, hit):
    usage(client, messages=[user(LONG)], **MARK)
    later = usage(client, messages=[user(LONG, *["More."] * added)], **MARK)
    assert (later.cache_read_input_tokens > 0) == hit


def test_a_run_of_calls_or_results_is_one_position(client):
    ids = [f"call_{n}" for n in range(30)]
    usage(client, messages=[user(LONG)], **MARK)
    history = [user(LONG), assistant(*map(call, ids)), user(*map(result, ids))]
    assert usage(client, messages=history, **MARK).cache_read_input_tokens > 0


@pytest.mark.parametrize(("mark", "life"), [(MARK, 300), (HOUR, 3600)])
def test_a_hit_renews_an_entry_and_time_ends_it(client, mark, life):
    hits = []
    for wait in (0, life - 1, life - 1, life):
        practice_of(client).advance_clock(wait)
        hits.append(usage(client, system=LONG, **mark).cache_read_input_tokens > 0)
    assert hits == [False, True, True, False]


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf"), "5m"])
def test_the_clock_only_goes_forward(client, seconds):
    with pytest.raises(CourseError):
        practice_of(client).advance_clock(seconds)


def test_writes_are_split_by_time_to_live(client):
    system = [text(LONG, **HOUR)]
    both = usage(client, system=system, **MARK)
    split = both.cache_creation
    assert split.ephemeral_1h_input_tokens == written(system=system)
    assert (
        0
        < split.ephemeral_5m_input_tokens
        == (both.cache_creation_input_tokens - split.ephemeral_1h_input_tokens)
    )


def test_no_output_still_warms_the_cache(client):
    assert usage(client, system=LONG, max_tokens=0, **MARK).output_tokens == 0
    assert usage(client, system=LONG, **MARK).cache_read_input_tokens > 0


def test_bad_marks_are_refused():
    assert refusal(system=[text("A", **MARK)] * 4, **MARK) == (
        "A maximum of 4 blocks with cache_control may be provided. Found 5."
    )
    assert "must not come after" in refusal(system=[text("A", **MARK), text("B", **HOUR)])
    thinking = {"type": "thinking", "thinking": "", "signature": "x", **MARK}
    assert "thinking.cache_control" in refusal(messages=[user("A"), assistant(thinking), user("B")])


def test_cost_prices_each_kind_of_token():
    counts = {
        "input_tokens": 1000,
        "output_tokens": 200,
        "cache_read_input_tokens": 30_000,
        "cache_creation_input_tokens": 6000,
        "cache_creation": {"ephemeral_1h_input_tokens": 2000},
    }
    assert cost(MODEL, counts) == pytest.approx((100 + 100 + 300 + 500 + 400) / 1e6)


def test_a_long_prompt_costs_five_times_more_on_the_course_model():
    assert cost(MODEL, {"input_tokens": 100_000}) == pytest.approx(0.01)
    assert cost(MODEL, {"input_tokens": 200_000}) == pytest.approx(0.10)


def test_cost_takes_the_sdks_usage_and_names_an_unknown_model(client):
    first, second = (cost(MODEL, usage(client, system=LONG, **MARK)) for _ in range(2))
    assert first > 5 * second > 0
    with pytest.raises(CourseError, match="claude-9"):
        cost("claude-9", {})


@pytest.mark.parametrize("model", MODELS)
def test_write_prices_follow_the_input_price(model):
    prices = MODELS[model].prices
    assert (prices.cache_write_5m, prices.cache_write_1h) == (1.25 * prices.input, 2 * prices.input)
