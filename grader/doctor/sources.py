"""What a program's own text says of models, since a table of them leaves no sign in traffic."""

import inspect
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

from grader.checking.state import reachable
from grader.practice import MODELS

_MOST_FILES, _MOST_BYTES = 500, 200_000
_SUFFIX = re.compile(r"\.(py|[mc]?[jt]sx?|(ba)?sh|ps1|rb|go|php|json|ya?ml|toml|ini|cfg|csv|txt)")
_NEVER_NAMED = {"src", "index", "package", "__init__", "__main__"}
_NOT_ITS_OWN = {"node_modules", "site-packages", "tests"}
# The group is a long string that is no docstring. It is kept, and its end then starts none.
_COMMENT = re.compile(
    r'(\S[ (]*"""(?s:.*?)""")|(?:^|\s)(?:#|//).*|^[ \t]*(?:"""(?s:.*?)"""|/\*(?s:.*?)(?:\*/|\Z))',
    re.MULTILINE,
)
_ONLY_PRICES = re.compile(
    r"(?im)^(?!.*(?:true|false|for[cz]|choice|\b(?:auto|any|tool|yes|no)\b)).*\d\.\d.*"
)
_FAMILY = "|".join(sorted({name.split("-")[1] for name in MODELS}))
_NAME = re.compile(
    rf"(?m)claude-\(?(?:\?:)?(?:{_FAMILY})[\w-]*|^ *(?:{_FAMILY}): "
    rf"""|(?<=["'/*(|])-?(?:{_FAMILY})[\w-]*(?=["'/*)|])|(?<=["'])-\d-\d(?=["'])"""
)
# What surrounds an id that is compared, listed or used as a key, rather than chosen.
_TESTED = (
    r"""(?:[=!]=|[{{\[]|[wW]ith\(+|(?:in|=) \(|\s- )\s*["']?{0}"""
    r"""|{0}["']?(?::\s| [=!]?= |\]\n)"""
)


def of_command(command: Sequence[str]) -> str:
    return _with_named_files("\n".join(command[1:]), map(Path, command))


def of_function(function: object, namespace: dict[str, Any]) -> str:
    """The short strings that it can reach, and the files of the modules that it uses."""
    lines, modules = [], set()
    for item in reachable(namespace, function):
        keys = item if isinstance(item, dict | list | set | frozenset) else ()
        values = item.values() if isinstance(item, dict) else item if type(item) is tuple else ()
        if isinstance(item, CodeType):
            values = (*item.co_consts, *map(namespace.get, item.co_names))
        for form, strings in (("[{!r}]", keys), ("{!r}", values)):
            lines += [form.format(s) for s in strings if isinstance(s, str) and len(s) < 100]
        if module := inspect.getmodule(item) if callable(item) or inspect.ismodule(item) else None:
            modules.add(
                getattr(module, "__file__", None) if vars(module) is not namespace else None
            )
    libraries = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]))
    own = [Path(file) for file in modules if file and not file.startswith(libraries)]
    return _with_named_files("\n".join(lines), own)


def may_have_a_table(source: str, asked: Collection[str]) -> bool:
    """It names a model, or part of one, that it never asked, or it tests for one that it did."""
    source = _ONLY_PRICES.sub("", source)
    tests = (re.search(_TESTED.format(re.escape(model)), source) for model in asked)
    return any(tests) or any(name not in asked for name in _NAME.findall(source))


def model_variables(source: str, model: str) -> dict[str, str]:
    """The environment variables that it seems to read with that model as their default."""
    default = rf"((?:anthropic[:/])?{re.escape(model)})(?![\w-])"
    found = re.findall(rf"\b(\w*MODEL(?:_ID|_NAME)?)\W{{1,9}}(?:or |default=)?\W?{default}", source)
    return {name: value for name, value in found if not re.search("FORC|FALLBACK", name)}


def _with_named_files(text: str, start: Iterable[Path]) -> str:
    """Follows every word that is the name of a file or folder nearby, in whatever language."""
    found = {file.resolve() for file in start if _code_in(file)}
    folders, seen = {Path.cwd(), *(file.parent for file in found)}, set[Path]()
    while len(seen) < _MOST_FILES:
        seen |= found
        text = "\n".join([text, *map(_code_in, sorted(found)[:_MOST_FILES])])
        words = (set(re.findall(r"[\w-]+", text)) | _NEVER_NAMED) - _NOT_ITS_OWN
        found = {path for folder in folders for path in _named_in(folder, words)} - seen
        if not found:
            break
        folders |= {path for path in found if not path.suffix}
    return text


def _named_in(folder: Path, words: set[str]) -> list[Path]:
    with suppress(OSError):
        named = [path for path in folder.iterdir() if words >= set(path.stem.split("."))]
        return [path for path in named if _SUFFIX.fullmatch(path.suffix) or path.is_dir()]
    return []


def _code_in(file: Path) -> str:
    with suppress(OSError, ValueError):
        if file.is_file() and file.stat().st_size <= _MOST_BYTES:
            return _COMMENT.sub(r"\1", file.read_text(encoding="utf-8"))
    return ""
