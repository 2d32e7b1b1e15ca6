"""Checks skip the requests that cannot change a verdict, and still show their evidence."""

from grader.checking.trial import REQUEST_LIMIT
from grader.language import speaking
from grader.lessons.tasks import task_named
from tests.exercises.harness import verdict_on


def test_a_loop_that_keeps_forcing_is_stopped_just_past_its_cap():
    task = task_named("loop-relax")
    runaway = task.starter("en").replace("    while True:", "    while 1:")
    verdict = verdict_on(task, runaway)
    assert verdict.message.key == "loop.loop-relax.still-forced"
    assert verdict.message.values["number"] == 2
    assert 6 < len(verdict.exchanges) < REQUEST_LIMIT / 2


def test_an_answer_that_spoils_its_reply_does_not_spoil_the_next_check():
    task = task_named("auto-split")
    spoiler = "def split_reply(reply):\n    reply.content[0].text = 'x'\n    return 'x', []"
    verdicts = [verdict_on(task, spoiler) for _ in range(2)]
    assert verdicts[0] == verdicts[1]
    assert not verdicts[1].passed
    assert len(verdicts[1].exchanges) == 1


def test_a_prediction_shows_its_requests_each_time_in_the_readers_language():
    def question(language):
        with speaking(language):
            [exchange] = task_named("auto-first-block").check({}, "text").exchanges
        return exchange.request["messages"][0]["content"]

    first, spanish, again = map(question, ("en", "es", "en"))
    assert first == again != spanish
