"""What the stand-in says in words."""

import json

from grader.language import entry
from grader.practice.standin.conversation import Task
from grader.practice.standin.plan import Step, overall_need
from grader.practice.standin.words import ideas

QUOTED_RESULTS = 12
QUOTED_CHARACTERS = 600


def phrase(task: Task, name: str, **values: str) -> str:
    """In the language of the conversation, which need not be the learner's."""
    return str(entry(f"standin.says.{name}", task.language)).format_map(values)


def question(task: Task, step: Step) -> str:
    return step.need.ask or phrase(task, "which", fields=", ".join(step.missing[:5]))


def answer(task: Task) -> str:
    known = task.known
    if task.results:
        return _conclusion(task)
    if not known:
        greeted = "greeting" in ideas(task.opening) and len(task.opening) < 40
        return phrase(task, "greeting" if greeted else "no-answer")
    facts = overall_need(task).facts
    if facts and "json" in f"{task.system} {task.words}".lower():
        named = {name.partition("|")[0]: fact for name, fact in facts.items()}
        return phrase(task, "json", json=json.dumps(named, ensure_ascii=False, indent=2))
    asks = (need.ask for need in known.needs if need.ask)
    return known.answer or next(asks, "") or phrase(task, "no-tool")


def _conclusion(task: Task) -> str:
    latest = list(dict.fromkeys(task.results))[-QUOTED_RESULTS:]
    worked, failed = (
        "; ".join(r.text.strip()[:QUOTED_CHARACTERS] for r in latest if r.failed is failure)
        for failure in (False, True)
    )
    sentences = []
    if worked and task.known and task.known.conclusion and not failed:
        sentences.append(task.known.conclusion.replace("{results}", worked))
    elif worked:
        sentences.append(phrase(task, "found", results=worked))
    if failed:
        sentences.append(phrase(task, "failed", results=failed))
    return "\n".join(sentences) or phrase(task, "empty")
