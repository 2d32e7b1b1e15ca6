"""Puts one exercise back to its starter, and keeps what that replaces."""

import ast
import json
from contextlib import suppress
from itertools import chain
from pathlib import Path

from grader.checking.exercise import CodeExercise
from grader.checking.verdict import Status
from grader.language import CourseError, use_language
from grader.lessons.tasks import Task, task_named, tasks_of
from grader.replay.programs import NOT_PYTHON, Program, compile_cell, parse_cell
from grader.replay.recognise import checked_ids, defines
from grader.store.answers import (
    SavedAnswer,
    answers_in_cells,
    answers_in_folder,
    latest,
    save_answer,
)
from grader.store.attempts import Attempt, log_attempt
from grader.store.files import write_atomically
from grader.store.notebook_file import read_notebook
from grader.store.settings import load_settings
from grader.workspace.folder import back_up, changing, stamped, write_notebook
from grader.workspace.merge import RawCell

REPLACED = "replaced-answers"


def reset_exercise(folder: Path, exercise_id: str) -> Path | None:
    """Returns the file that holds the old answer, if there was one."""
    settings = load_settings(folder)
    if settings is None:
        raise CourseError("workspace.not-a-copy", folder=str(folder))
    use_language(settings.language)
    task = task_named(exercise_id)
    path = folder / f"{task.lesson.name}.ipynb"
    with changing(folder):
        notebook = read_notebook(path)
        exercise = task.exercise
        if isinstance(exercise, CodeExercise):
            cells, old = _reset_code(notebook.cells, task, exercise.defines, settings.language)
        else:
            cells, old = _reset_widget(notebook.cells, task, folder)
        back_up(path)
        kept = folder / REPLACED / stamped(task.id, ".py") if old else None
        if kept:
            write_atomically(kept, "\n\n\n".join(old) + "\n")
        write_notebook(path, cells, notebook.metadata)
        if not isinstance(exercise, CodeExercise):
            save_answer(folder, SavedAnswer(exercise=task.id, answer=None))
        fresh = Attempt(exercise=task.id, status=Status.NOT_STARTED, points=0, message_key="")
        log_attempt(folder, fresh)
    return kept


def _reset_code(
    cells: list[RawCell], task: Task, name: str, language: str
) -> tuple[list[RawCell], list[str]]:
    starter = {"id": f"answer-{task.id}", "cell_type": "code", "source": task.starter(language)}
    others = [
        other.exercise.defines
        for other in tasks_of(task.lesson)
        if other.id != task.id and isinstance(other.exercise, CodeExercise)
    ]
    holders = [
        index
        for index, cell in enumerate(cells)
        if cell.get("id") == starter["id"]
        or (cell["cell_type"] == "code" and defines(cell["source"], name))
    ]
    checks = [index for index, cell in enumerate(cells) if _checks(cell, task)]
    place = holders[-1] + 1 if holders else next(iter(checks), len(cells))
    # A cell that other work needs must stay; the starter after it is what then counts.
    going = {i for i in holders if not any(defines(cells[i]["source"], other) for other in others)}
    going -= _needed(cells, going, starter["source"])
    staying = [(index, cell) for index, cell in enumerate(cells) if index not in going]
    before = [cell for index, cell in staying if index < place]
    after = [cell for index, cell in staying if index >= place]
    old = [cells[i]["source"] for i in holders if cells[i]["source"] != starter["source"]]
    return [*before, starter, *after], old


def _needed(cells: list[RawCell], going: set[int], starter: str) -> set[int]:
    """The cells among `going` that alone define a name, such as a helper's, which others read."""
    programs: dict[int, Program] = {}
    for index, cell in enumerate(cells):
        if cell["cell_type"] == "code":
            with suppress(*NOT_PYTHON):
                programs[index] = compile_cell(cell["source"])
    staying = [compile_cell(starter), *(programs[index] for index in programs.keys() - going)]
    missed = {name for program in staying for name in program.reads}
    missed -= {name for program in staying for name in program.writes}
    return {index for index in going & programs.keys() if programs[index].writes & missed}


def _reset_widget(
    cells: list[RawCell], task: Task, folder: Path
) -> tuple[list[RawCell], list[str]]:
    saved = latest(chain(answers_in_cells(cells), answers_in_folder(folder))).get(task.id)
    given = saved.answer if saved else None
    old = [] if given is None else [f'check("{task.id}", answer={json.dumps(given)})']
    reset = []
    for cell in cells:
        source = _without_answer(cell["source"], task.id) if _checks(cell, task) else cell["source"]
        if source != cell["source"]:
            old.append(cell["source"])
        holds_answer = task.id in latest(answers_in_cells([cell]))
        cleared: RawCell = {"outputs": []} if holds_answer or _checks(cell, task) else {}
        reset.append(cell | cleared | {"source": source})
    return reset, old


def _without_answer(source: str, exercise_id: str) -> str:
    """Only the call changes: the rest of its cell may be other work."""
    try:
        python, tree = parse_cell(source)
    except NOT_PYTHON:
        return source
    plain = source
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name("check") | ast.Attribute(attr="check") as called):
                written = ast.get_source_segment(python, node) or ""
                if exercise_id in checked_ids(written):
                    plain = plain.replace(written, f'{ast.unparse(called)}("{exercise_id}")')
    return plain


def _checks(cell: RawCell, task: Task) -> bool:
    return cell["cell_type"] == "code" and task.id in checked_ids(cell["source"])
