"""Carries a learner's cells over to a new edition of a lesson: another release or language."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from grader.replay.recognise import LANGUAGE_CALL, defines

RawCell = dict[str, Any]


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
        if cell_id in position and cell_id not in untouched:
            anchor = position[cell_id]
            same_as_issued = issued.get(cell_id) == digest(new[anchor]["source"])
            if same_as_issued and cell_id not in answer_names:
                course_cells[anchor] = None
        while anchor + 1 in arriving:  # This may be its edited form, which it must not override.
            anchor += 1
        # Their order decides which definition counts, so it never changes.
        last_own = max(last_own, anchor)
        own_after[last_own].append(_in_language(cell, language))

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


def _ends_with_starter(old: Sequence[RawCell], name: str, known: Mapping[str, str]) -> bool:
    holders = [c for c in old if c["cell_type"] == "code" and defines(c["source"], name)]
    return digest(holders[-1]["source"]) in known


def _in_language(cell: RawCell, language: str) -> RawCell:
    if cell["cell_type"] != "code":
        return cell
    return cell | {"source": LANGUAGE_CALL.sub(f'use_language("{language}"', cell["source"])}
