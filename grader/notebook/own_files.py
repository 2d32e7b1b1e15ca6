"""Chooses the learner's files that go with a notebook: its modules, and the data that it names."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

MAX_FILES = 50
MAX_FILE_MEGABYTES = 2
LIMITS = {"count": MAX_FILES, "size": MAX_FILE_MEGABYTES}
_QUOTED_PART = re.compile(r"""(?<=["'/\\])[^"'/\\\n]{1,255}(?=["'/\\])""")
_ANY_OF_A_TYPE = re.compile(r"(?:.*[*}])?(\.\w+)")
"""As in `*.json`, `{name}.json` and `name + ".json"`."""


def files_for(
    code: str, folder: str, paths: Iterable[str], read: Callable[[str], bytes | None]
) -> tuple[dict[str, bytes], list[str]]:
    """Those files by path, and the paths that are past a limit or cannot be read.

    All paths start at the top of the learner's copy. `folder` is the notebook's.
    """
    files: dict[str, bytes] = {}
    left_out = []
    waiting = [PurePosixPath(path) for path in paths]
    while code and waiting:
        words, quoted = set(re.findall(r"\w+", code)), set(_QUOTED_PART.findall(code))
        types = {found[1] for part in quoted if (found := _ANY_OF_A_TYPE.fullmatch(part))}
        code, candidates, waiting = "", waiting, []
        for path in candidates:
            is_beside = path.parent == PurePosixPath(folder)
            if path.suffix == ".py":
                is_named = is_beside or not words.isdisjoint([*path.parent.parts, path.stem])
            else:
                is_named = not quoted.isdisjoint(path.parts) or (is_beside and path.suffix in types)
            if not is_named:
                waiting.append(path)
            elif len(files) < MAX_FILES and (content := read(str(path))) is not None:
                files[str(path)] = content
                code += content.decode(errors="replace") if path.suffix == ".py" else ""
            else:
                left_out.append(str(path))
    return files, left_out
