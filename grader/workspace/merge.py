"""Carries a learner's cells over to a new edition of a lesson: another release or language."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from grader.language import LANGUAGES, entry
from grader.notebook.file import RawCell
from grader.notebook.recognise import LANGUAGE_CALL, defines


def digest(source: str) -> str:
    return hashlib.sha256(source.strip().encode(errors="replace")).hexdigest()[:16]


def merged(
    old: Sequence[RawCell],
    new: Sequence[RawCell],
    issued: Mapping[str, str],
    known: Mapping[str, str],
    answer_names: Mapping[str, str],
    language: str,
) -> list[RawCell]:
    """The new cells, with each cell that the learner wrote or edited after the one it followed.

    `issued` gives the digest of each cell id as this copy got it, `known` the cell id of any
    digest that the course wrote, and `answer_names` the name defined by each answer cell's id.
    """
    labels = {each: entry("workspace.edited", each) for each in LANGUAGES}
    old = [cell for cell in old if cell["source"] not in labels.values()]
    position = {cell["id"]: index for index, cell in enumerate(new)}
    course_cells: dict[int, RawCell | None] = dict(enumerate(new))
    own_after: defaultdict[int, list[RawCell]] = defaultdict(list)
    untouched: set[str] = set()
    anchor = last_own = -1
    present = {str(cell.get("id")) for cell in old} | {known.get(digest(c["source"])) for c in old}
    arriving = {
        i for name, i in position.items() if name.startswith("code-") and name not in present
    }

    for cell in old:
        cell_id, mark = str(cell.get("id")), digest(cell["source"])
        origin = cell_id if issued.get(cell_id) == mark else known.get(mark)
        if origin is not None and origin not in untouched:
            untouched.add(origin)
            if origin in position:
                anchor = position[origin]
                if digest(new[anchor]["source"]) == mark:  # Its outputs still apply.
                    course_cells[anchor] = cell | {"id": origin}
            continue
        label = []
        if cell_id in answer_names:
            anchor = position[cell_id] if cell_id not in untouched else anchor
        elif edited := _edited_from(cell, {} if cell_id in untouched else issued):
            anchor = position.get(edited["id"], anchor)
            cell = cell | {"metadata": _metadata(cell) | {"edited_from": edited}}
            if edited["id"] in position and digest(new[anchor]["source"]) == edited["digest"]:
                course_cells[anchor], cell["id"] = None, edited["id"]
            else:
                label = [{"cell_type": "markdown", "source": labels[language]}]
        while anchor + 1 in arriving:  # This may be its edited form, which it must not override.
            anchor += 1
        # Their order decides which definition counts, so it never changes.
        last_own = max(last_own, anchor)
        own_after[last_own] += [*label, _in_language(cell, language)]

    own = [cell for cells in own_after.values() for cell in cells]
    for cell_id, name in answer_names.items():
        answered = any(
            cell["cell_type"] == "code" and defines(cell["source"], name) for cell in own
        )
        if answered and not _ends_with_starter(old, name, known):
            course_cells[position[cell_id]] = None  # A fresh starter could override the answer.

    result = list(own_after[-1])
    for index, course_cell in course_cells.items():
        result += [course_cell] if course_cell else []
        result += own_after[index]
    return result


def _edited_from(cell: RawCell, issued: Mapping[str, str]) -> dict[str, str] | None:
    """The course's cell that this began as. It remembers, so that it can take its place again."""
    match _metadata(cell).get("edited_from"):
        case {"id": str(cell_id), "digest": str(mark)}:
            return {"id": cell_id, "digest": mark}
    cell_id = str(cell.get("id"))
    return {"id": cell_id, "digest": issued[cell_id]} if cell_id in issued else None


def _metadata(cell: RawCell) -> RawCell:
    return cell["metadata"] if isinstance(cell.get("metadata"), dict) else {}


def _ends_with_starter(old: Sequence[RawCell], name: str, known: Mapping[str, str]) -> bool:
    holders = [c for c in old if c["cell_type"] == "code" and defines(c["source"], name)]
    return digest(holders[-1]["source"]) in known


def _in_language(cell: RawCell, language: str) -> RawCell:
    if cell["cell_type"] != "code":
        return cell
    return cell | {"source": LANGUAGE_CALL.sub(f'use_language("{language}"', cell["source"])}
