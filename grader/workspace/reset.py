"""Puts one exercise back to its starter in each notebook of a copy, and keeps what it replaces."""

import ast
from contextlib import suppress
from itertools import chain
from pathlib import Path

from grader.checking.verdict import Status
from grader.language import CourseError, Message, use_language
from grader.lessons.tasks import Task, answer_names, task_named
from grader.notebook.file import NotebookFile, RawCell, read_notebook
from grader.notebook.listing import notebooks_at
from grader.notebook.needs import needed
from grader.notebook.programs import NOT_PYTHON, parse_cell, statements_of
from grader.notebook.recognise import checked_ids, defines, language_of, lessons_in
from grader.store.answers import (
    adopt_answers,
    answer_files,
    answers_in_cells,
    latest,
    stored_answers,
)
from grader.store.attempts import Attempt, log_attempt
from grader.store.files import REPLACED, copy_of, write_atomically
from grader.store.hints import hints_path
from grader.store.settings import load_settings
from grader.views import render
from grader.workspace.folder import back_up, changing, stamped, write_notebook
from grader.workspace.saved_views import showing, with_current_answers


def reset_exercise(folder: Path, exercise_id: str) -> list[tuple[str, Message]]:
    """Returns what the learner should be told, each with its tone."""
    folder = copy_of(folder)
    settings = load_settings(folder)
    if settings is None:
        raise CourseError("workspace.not-a-copy", folder=str(folder))
    use_language(settings.language)
    task = task_named(exercise_id)
    with changing(folder):
        notebooks = notebooks_of(folder, task)
        reset: dict[Path, list[RawCell]] = {}
        old, users = list[str](), set[str]()
        for path, notebook in notebooks.items():
            if task.part.kind == "exercise":
                starter = task.starter(language_of(notebook) or settings.language)
                reset[path], replaced = _reset_code(notebook.cells, task, starter)
                users |= _users(reset[path], task) if replaced else set()
            else:
                # So that the backup holds the answer, even if outputs had been cleared.
                cells = with_current_answers(notebook.cells, stored_answers(path.parent))
                if cells != notebook.cells:
                    write_notebook(path, cells, notebook.metadata)
                reset[path], replaced = _reset_widget(cells, task, path.parent)
            adopt_answers(path.parent, notebook.cells)  # A cell's other answers outlive its output.
            old += replaced
            back_up(path)
        kept = f"{REPLACED}/{stamped(task.id, '.py')}" if old else ""
        if kept:
            write_atomically(folder / kept, "\n\n\n".join(dict.fromkeys(old)) + "\n")
        told = [("hint", Message("workspace.reset", {"id": task.id, "kept": kept}))]
        told += [
            ("failed", Message("workspace.used", {"id": u, "reset": task.id}))
            for u in sorted(users)
        ]
        for path, cells in reset.items():
            notice = render.notices(told)._repr_mimebundle_()
            cells = [showing(c, [notice]) if _checks(c, {task.id, *users}) else c for c in cells]
            write_notebook(path, cells, notebooks[path].metadata)
            for file in answer_files(path.parent):
                if file.stem == task.id:
                    file.unlink()
        hints_path(folder, task.id).unlink(missing_ok=True)
        for name in (task.id, *users):  # Or their last checks would pass for unsaved work.
            log_attempt(
                folder, Attempt(exercise=name, status=Status.NOT_STARTED, points=0, message_key="")
            )
    return told


def notebooks_of(folder: Path, task: Task) -> dict[Path, NotebookFile]:
    found = {}
    for path in notebooks_at(folder):
        with suppress(CourseError):
            if task.lesson in lessons_in(notebook := read_notebook(path)):
                found[path] = notebook
    usual = folder / f"{task.lesson.name}.ipynb"
    return found or {usual: read_notebook(usual)}  # Reading it says what is wrong with it.


def _reset_code(cells: list[RawCell], task: Task, starter: str) -> tuple[list[RawCell], list[str]]:
    """Each cell that holds the answer goes, but for whatever else in it other work needs."""
    names = answer_names(task.lesson)
    name, starter_id = names.pop(task.id), f"answer-{task.id}"
    code = NotebookFile(cells, {}).code
    holders = [n for n in code if defines(code[n], name) or cells[n - 1].get("id") == starter_id]
    elsewhere = [s for n in code if n not in holders for s in statements_of(code[n])]
    elsewhere += statements_of(starter)
    missed = {n for s in elsewhere for n in s.reads} - {n for s in elsewhere for n in s.binds}
    checks = [n for n in code if _checks(cells[n - 1], {task.id})]
    place = holders[-1] if holders else next(iter(checks), len(cells) + 1) - 1
    reset, old = list[RawCell](), []
    for number, cell in enumerate(cells, start=1):
        source = cell["source"]
        rest = _without_name(source, name) if number in code else source
        if number in holders:
            is_needed = any(s.binds & missed for s in statements_of(rest)) or checked_ids(rest)
            rest = rest if is_needed or any(defines(rest, n) for n in names.values()) else ""
        if rest == source and number not in holders:
            reset.append(cell)
        else:
            old += [source] if source != starter and source.strip() else []
            reset += [showing(cell, []) | {"source": rest, "id": None}] if rest.strip() else []
        if number <= place:
            at = len(reset)
    reset.insert(at if place else 0, {"id": starter_id, "cell_type": "code", "source": starter})
    return reset, old


def _without_name(source: str, name: str) -> str:
    """Without the statements that assign the name, or alter what it holds."""
    lines = source.lstrip("\n").split("\n")
    going = [
        each.node
        for each in statements_of("\n".join(lines))
        if name in each.binds or (name in each.changes and not each.binds)
    ]
    for node in reversed(going):
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        del lines[first - 1 : node.end_lineno]
    return "\n".join(lines).strip("\n") if going else source


def _users(cells: list[RawCell], task: Task) -> set[str]:
    """The lesson's other exercises whose answers use this one's."""
    names = answer_names(task.lesson)
    name = names.pop(task.id)
    code = NotebookFile(cells, {}).code
    defining = {n: [s for s in statements_of(code[n]) if s.binds] for n in code}
    return {
        other
        for other in names
        for cell in needed(defining, [names[other]], examples=code).values()
        if any(name in statement.binds for statement in cell)
    }


def _reset_widget(
    cells: list[RawCell], task: Task, folder: Path
) -> tuple[list[RawCell], list[str]]:
    saved = latest(chain(answers_in_cells(cells), stored_answers(folder))).get(task.id)
    old = [f'check("{task.id}", answer={saved.answer!r})'] if saved else []
    reset = []
    for cell in cells:
        source = cell["source"]
        if _checks(cell, {task.id}) and (plain := _without_answer(source, task.id)) != source:
            old.append(source)
            cell = cell | {"source": plain}
        reset.append(showing(cell, []) if task.id in latest(answers_in_cells([cell])) else cell)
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


def _checks(cell: RawCell, exercise_ids: set[str]) -> bool:
    return cell["cell_type"] == "code" and not exercise_ids.isdisjoint(checked_ids(cell["source"]))
