"""Groups files by learner. In doubt it keeps them apart: docs/classroom.md has the rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TypeVar

from grader.classroom.intake.accounts import TEAMS_FOLDERS, PlatformAccount, accounts_in
from grader.classroom.intake.items import (
    CopyLabel,
    FoundNotebook,
    Item,
    OwnFile,
    PackLabel,
    Skipped,
    Trail,
    skipped,
    tidy,
)
from grader.classroom.intake.names import (
    COLLISION,
    is_as_issued,
    lessons_named,
    owner_hint,
    spelled,
    stem,
    without_lesson,
    words,
)
from grader.store.files import STATE
from grader.store.identity import Identity

MAX_NOTEBOOKS = 200
_PAPERWORK = re.compile(
    r"(?:index|readme|home|reference)\b.*|\..*|.*\.(?:csv|tsv|xlsx?|ods)", re.IGNORECASE
)
"""What lies among the hand-ins without being one."""
_NOBODYS = [f"classroom.skipped.{why}" for why in ("system", "solutions", "bookkeeping")]
Key = TypeVar("Key", bound=Hashable)
Member = TypeVar("Member")


@dataclass(eq=False)
class Learner:
    name: str
    """Unique in the class."""
    items: list[Item]
    origin: str
    """The path or the account that tells this learner from another of the same name."""
    account: PlatformAccount | None = None
    known_as: list[str] = field(default_factory=list)
    """The names to look for in a roster."""
    uploads: dict[Trail, int] = field(default_factory=dict)
    within: str = ""
    """The folder that was taken to hold several people's work, if it might be one person's."""
    namesake: str = ""
    """Another learner who may be the same person."""

    @property
    def notebooks(self) -> list[FoundNotebook]:
        return [item for item in self.items if isinstance(item, FoundNotebook)]


def learners_of(items: list[Item], top_name: str) -> tuple[list[Learner], list[Skipped]]:
    """The class in alphabetical order, and every file that will not be graded."""
    items = list(_without_own_packs(items))
    paths = [item.path for item in items if _has_work([item])]
    as_issued = len(set(paths)) == len(paths) and all(map(is_as_issued, paths))
    if as_issued or (() in _copies(items) and not _holds_several(items, (), alone=False)):
        found = [_learner(items, (), tidy(stem(top_name)))]
    else:
        found = list(_split(items, (), shown_from=0, called=stem(top_name)))
    _without_blackboard_title(found)
    learners = []
    left_out = [item for item in items if isinstance(item, Skipped)]
    for each in _with_strays(list(_joined(found))):
        # Where nothing at all may hold work, this is the wrong folder, and not a class.
        if each.account or (paths and _is_somebodys(each.items, each.origin)):
            left_out += _beyond_the_limit(each)
            each.name = _readable_name(each)
            learners.append(each)
        else:
            left_out += [
                skipped(i.trail, "not-a-notebook") for i in each.items if isinstance(i, OwnFile)
            ]
    alike = _grouped(learners, _bare_name)
    _name_apart(learners)
    for name, group in alike.items():
        if name and len(group) > 1 and not all(each.account for each in group):
            for each, other in zip(group, [*group[1:], group[0]], strict=True):
                each.namesake = other.name
    return sorted(learners, key=lambda each: _sort_key(each.name)), left_out


def home_of(item: Item) -> Trail:
    """The folder of the notebooks that a stored answer, log or label goes with."""
    return item.trail[: item.trail.index(STATE)] if STATE in item.trail else item.trail[:-1]


def folders_of(item: Item) -> list[Trail]:
    """Those that hold it, from the nearest up."""
    return [item.trail[:end] for end in reversed(range(len(item.trail)))]


def _split(items: list[Item], folder: Trail, shown_from: int, called: str) -> Iterator[Learner]:
    """`folder` holds several people's work. Names are shown without the wrappers round it all."""
    depth = len(folder)
    children = _grouped(items, lambda item: item.trail[depth])
    if STATE in children:  # Someone's own copy, with other people's files put into it.
        own = [name for name, inside in children.items() if _belongs_to_copy(name, inside, depth)]
        mine = [item for name in own for item in children.pop(name)]
        yield _learner(mine, folder, "/".join(folder[-1:]) or STATE)
    accounts = accounts_in(children)
    with_work = sum(map(_has_work, children.values()))
    folders = {
        name
        for name, inside in children.items()
        if len(inside[0].trail) > depth + 1 and _is_somebodys(inside, name)
    }
    for name, inside in children.items():
        trail = (*folder, name)
        shown = "/".join([*folder[shown_from:], stem(name)])
        below = [item for item in inside if item.trail != trail]
        account = accounts.get(name)
        if called in TEAMS_FOLDERS and name in folders:
            account = PlatformAccount("teams", "", name)
        if account:
            uploads = {item.trail: account.upload for item in inside}
            yield Learner(account.name, inside, account.id or shown, account, [], uploads)
            continue
        # A zip may hold one name twice.
        yield from (_learner([item], trail, shown) for item in inside if item.trail == trail)
        alone = (
            shown_from == depth and with_work == 1 and (len(folders) < 2 or not owner_hint((name,)))
        )
        if below and _holds_several(below, trail, alone):
            for each in _split(below, trail, shown_from + alone, name):
                if not (alone or each.account or each.within):
                    each.within = "/".join(trail)
                    each.known_as.append(stem(name))
                yield each
        elif below:
            yield _learner(below, trail, shown)


def _learner(items: list[Item], trail: Trail, shown: str) -> Learner:
    labels = [item for item in items if isinstance(item, PackLabel)]
    given = [tidy(who.name) for who in _identities(items)]
    # A folder's name is the instructor's choice. A packed file's name is anybody's.
    is_pack = labels and (home_of(labels[0]) == trail or not owner_hint(trail[-1:]))
    name = tidy(labels[0].identity.name) if is_pack else shown
    return Learner(name, items, "/".join(trail), known_as=[name, *map(stem, trail[-1:]), *given])


def _belongs_to_copy(name: str, inside: list[Item], depth: int) -> bool:
    is_file = len(inside[0].trail) == depth + 1
    return name == STATE or (is_file and (name.endswith(".py") or not owner_hint((name,))))


def _holds_several(items: list[Item], folder: Trail, alone: bool) -> bool:
    """`alone`: nothing beside this folder holds work, so it may be a wrapper round the class."""
    depth = len(folder)
    packs = {home_of(item): item.identity for item in items if isinstance(item, PackLabel)}
    copies = {home_of(item) for item in items if isinstance(item, CopyLabel)}
    people = {(spelled(who.name), who.copy_id if alone else "") for who in packs.values()}
    named = accounts_in({name for item in items for name in item.trail[depth:]}).values()
    # Canvas names files. `unit_1_2_loop` is somebody's own folder.
    accounts = {
        each for each in named if each.platform != "canvas" or "." in each.file or not each.upload
    }
    if len(people) > 1 or len(accounts) > 1:
        return True
    if folder in copies and not folder:  # It may be the instructor's, with hand-ins put into it.
        owners = {spelled(who.name) for who in _identities(items)}
        is_named = any(isinstance(item, CopyLabel) and item.identity for item in items)
        return len(owners) > 1 or len(copies) > 2 or bool(packs and not is_named)
    has_state = bool(folder) and folder in _copies(items)
    if folder in packs or folder in copies or (has_state and not alone):
        return False
    if any(name in TEAMS_FOLDERS for item in items for name in item.trail[max(depth - 1, 0) : -3]):
        return True
    known = words(" ".join([*folder[-1:], *(who.name for who in packs.values())]))
    work = [item for item in items if _has_work([item])]
    hints = {item.trail: owner_hint(item.trail[depth:], known) for item in work}
    folders = {item.trail[depth:-1] for item in work}
    personal = {tuple(name for name in each if owner_hint((name,), known)) for each in folders}
    if len(personal - {()}) > 1:
        return True
    if alone and not has_state:
        inside = {item.trail[depth] for item in work}
        only_a_folder = len(inside) == 1 and len(work[0].trail) > depth + 1
        return (
            bool(accounts)
            or len(set(hints.values()) - {""}) > 1
            or (not owner_hint(folder[-1:]) and all(hints.values()))
            or (only_a_folder and bool(owner_hint(tuple(inside), words(folder[-1]))))
            or (len(inside) > 1 and not packs and any(map(COLLISION.search, inside)))
        )
    writers = defaultdict(set)
    for item in work:
        for lesson in item.lessons if isinstance(item, FoundNotebook) else ():
            writers[lesson].add(hints[item.trail])
    return any(len(found - {""}) > 1 for found in writers.values())


def _joined(learners: Iterable[Learner]) -> Iterator[Learner]:
    for first, *others in _grouped(learners, _person).values():
        for other in others:
            first.items += other.items
            first.uploads |= other.uploads
        yield first


def _with_strays(learners: list[Learner]) -> Iterator[Learner]:
    """`ana.pdf` goes with `ana.ipynb`. It holds no notebook, so it can change no mark."""
    for name, group in _grouped(learners, _bare_name).items():
        owners = [each for each in group if each.notebooks] or group[:1]
        for each in group:
            is_one_file = [item.path for item in each.items] == [each.origin]
            if name and is_one_file and len(owners) == 1 and each is not owners[0]:
                owners[0].items += each.items
            else:
                yield each


def _bare_name(learner: Learner) -> str:
    lessons = {lesson for notebook in learner.notebooks for lesson in notebook.lessons}
    return spelled(without_lesson(learner.name, lessons or lessons_named(learner.name)))


def _without_blackboard_title(learners: list[Learner]) -> None:
    """Title and login may both hold `_`, so the title is what all the names start with."""
    ours = [each for each in learners if each.account and each.account.platform == "blackboard"]
    parts = zip(*(each.name.split("_")[:-1] for each in ours), strict=False)
    shared = len(list(takewhile(lambda column: len(set(column)) == 1, parts)))
    for each in ours:
        each.name = each.name.split("_", shared)[-1]


def _person(learner: Learner) -> Hashable:
    """One account, or packs of one copy under one name, are one learner."""
    packs = [item.identity for item in learner.items if isinstance(item, PackLabel)]
    packed = (packs[0].copy_id, *words(learner.name)) if packs else None
    return learner.account or packed or learner


def _without_own_packs(items: list[Item]) -> Iterator[Item]:
    """The hand-in button leaves its file in the copy, whose notebooks are at least as new."""
    packs = {home_of(item) for item in items if isinstance(item, PackLabel)}
    unpacked = (
        i for i in items if isinstance(i, FoundNotebook) and packs.isdisjoint(folders_of(i))
    )
    worked_in = {folder for notebook in unpacked for folder in folders_of(notebook)}
    copies = {
        (home_of(item), item.identity.copy_id)
        for item in items
        if isinstance(item, CopyLabel) and item.identity and home_of(item) in worked_in
    }
    own = {
        home_of(item)
        for item in items
        if isinstance(item, PackLabel)
        and any((folder, item.identity.copy_id) in copies for folder in folders_of(item)[2:])
    }
    yield from (skipped(pack, "own-pack") for pack in sorted(own))
    yield from (item for item in items if own.isdisjoint(folders_of(item)))


def _beyond_the_limit(learner: Learner) -> list[Skipped]:
    extra = {id(notebook): notebook.trail for notebook in learner.notebooks[MAX_NOTEBOOKS:]}
    learner.items = [item for item in learner.items if id(item) not in extra]
    return [skipped(t, "too-many", lost_work=True, limit=MAX_NOTEBOOKS) for t in extra.values()]


def _readable_name(learner: Learner) -> str:
    """Canvas writes `pérezana`. A pack's `Ana Pérez` replaces that, but no other name could."""
    if learner.account and learner.account.platform == "canvas":
        for label in (item for item in learner.items if isinstance(item, PackLabel)):
            typed = words(label.identity.name)
            spellings = ("".join(typed[at:] + typed[:at]) for at in range(len(typed)))
            if "".join(words(learner.name)) in spellings:
                return tidy(label.identity.name)
    return learner.name


def _name_apart(learners: list[Learner]) -> None:
    uses = Counter(learner.name.casefold() for learner in learners)
    taken = set()
    for learner in learners:
        if uses[learner.name.casefold()] > 1:
            learner.name = f"{learner.name} ({learner.origin})"
        while learner.name.casefold() in taken:
            learner.name += "′"
        taken.add(learner.name.casefold())


def _sort_key(name: str) -> tuple[str, str]:
    """`student2` comes before `student10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), " ".join(words(name))), name


def _copies(items: list[Item]) -> set[Trail]:
    return {home_of(item) for item in items if STATE in item.trail}


def _identities(items: list[Item]) -> list[Identity]:
    return [i.identity for i in items if isinstance(i, PackLabel | CopyLabel) and i.identity]


def _is_somebodys(items: list[Item], origin: str) -> bool:
    """Whether these make a hand-in, even if none can be graded."""
    if _has_work(items):
        return True
    if not origin or (items[0].path == origin and _PAPERWORK.fullmatch(items[0].trail[-1])):
        return False
    return any(not (isinstance(i, Skipped) and i.reason.key in _NOBODYS) for i in items)


def _has_work(items: list[Item]) -> bool:
    return any(
        isinstance(i, FoundNotebook) or (isinstance(i, Skipped) and i.lost_work) for i in items
    )


def _grouped(members: Iterable[Member], key: Callable[[Member], Key]) -> dict[Key, list[Member]]:
    groups: dict[Key, list[Member]] = {}
    for member in members:
        groups.setdefault(key(member), []).append(member)
    return groups
