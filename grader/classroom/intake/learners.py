"""Groups files by learner. In doubt it keeps them apart: docs/classroom.md has the rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from grader.classroom.intake.items import (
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
    PlatformAccount,
    account_in,
    is_as_issued,
    owner_hint,
    stem,
    words,
)
from grader.store.files import STATE

MAX_NOTEBOOKS = 200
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

    @property
    def notebooks(self) -> list[FoundNotebook]:
        return [item for item in self.items if isinstance(item, FoundNotebook)]


def learners_of(items: list[Item], top_name: str) -> tuple[list[Learner], list[Skipped]]:
    """The class in alphabetical order, and every file that will not be graded."""
    items = list(_without_own_packs(items))
    paths = [item.path for item in items if _has_work([item])]
    as_issued = len(set(paths)) == len(paths) and all(map(is_as_issued, paths))
    if as_issued or (() in _copies(items) and not _holds_several(items, (), alone=False)):
        found: Iterable[Learner] = [_learner(items, (), tidy(stem(top_name)))]
    else:
        found = _split(items, (), shown_from=0)
    learners = []
    left_out = [item for item in items if isinstance(item, Skipped)]
    for each in _joined(found):
        if each.account or _has_work(each.items):
            left_out += _beyond_the_limit(each)
            each.name = _readable_name(each)
            learners.append(each)
        else:
            left_out += [
                skipped(i.trail, "not-a-notebook") for i in each.items if isinstance(i, OwnFile)
            ]
    _name_apart(learners)
    return sorted(learners, key=lambda each: _sort_key(each.name)), left_out


def home_of(item: Item) -> Trail:
    """The folder of the notebooks that a stored answer, log or label goes with."""
    return item.trail[: item.trail.index(STATE)] if STATE in item.trail else item.trail[:-1]


def folders_of(item: Item) -> list[Trail]:
    """Those that hold it, from the nearest up."""
    return [item.trail[:end] for end in reversed(range(len(item.trail)))]


def _split(items: list[Item], folder: Trail, shown_from: int) -> Iterator[Learner]:
    """`folder` holds several people's work. Names are shown without the wrappers round it all."""
    depth = len(folder)
    children = _grouped(items, lambda item: item.trail[depth])
    if STATE in children:  # Someone's own copy, with other people's files put into it.
        own = [name for name, inside in children.items() if _belongs_to_copy(name, inside, depth)]
        mine = [item for name in own for item in children.pop(name)]
        yield _learner(mine, folder, "/".join(folder[-1:]) or STATE)
    accounts = _accounts(children)
    alone = shown_from == depth and sum(map(_has_work, children.values())) == 1
    for name, inside in children.items():
        trail = (*folder, name)
        shown = "/".join([*folder[shown_from:], stem(name)])
        if account := accounts.get(name):
            uploads = {item.trail: account.upload for item in inside}
            yield Learner(account.name, inside, account.id, account, [account.name], uploads)
            continue
        # A zip may hold one name twice.
        yield from (_learner([item], trail, shown) for item in inside if item.trail == trail)
        below = [item for item in inside if item.trail != trail]
        if below and _holds_several(below, trail, alone):
            yield from _split(below, trail, shown_from + alone)
        elif below:
            yield _learner(below, trail, shown)


def _learner(items: list[Item], trail: Trail, shown: str) -> Learner:
    labels = [item for item in items if isinstance(item, PackLabel)]
    given = [tidy(label.identity.name) for label in labels]
    # A folder's name is the instructor's choice. A packed file's name is anybody's.
    is_pack = labels and (home_of(labels[0]) == trail or not owner_hint(trail[-1:]))
    name = given[0] if is_pack else shown
    return Learner(name, items, "/".join(trail), known_as=[name, *map(stem, trail[-1:]), *given])


def _belongs_to_copy(name: str, inside: list[Item], depth: int) -> bool:
    is_file = len(inside[0].trail) == depth + 1
    return name == STATE or (
        is_file and (isinstance(inside[0], OwnFile) or not owner_hint((name,)))
    )


def _accounts(names: Iterable[str]) -> dict[str, PlatformAccount]:
    """Canvas never numbers two files alike, so names that do only look like its own."""
    found = {name: account for name in names if (account := account_in(name))}
    uses = Counter((account, account.upload) for account in found.values())
    return {n: a for n, a in found.items() if not a.upload or uses[a, a.upload] == 1}


def _holds_several(items: list[Item], folder: Trail, alone: bool) -> bool:
    """`alone`: nothing beside this folder holds work, so it may be a wrapper round the class."""
    depth = len(folder)
    packs = {home_of(item): item.identity for item in items if isinstance(item, PackLabel)}
    people = {(*words(who.name), who.copy_id if alone else "") for who in packs.values()}
    accounts = set(_accounts({name for item in items for name in item.trail[depth:]}).values())
    if len(people) > 1 or len(accounts) > 1:
        return True
    if folder in packs or (folder and folder in _copies(items)):
        return False
    known = words(" ".join([*folder[-1:], *(who.name for who in packs.values())]))
    work = [item for item in items if _has_work([item])]
    hints = {item.trail: owner_hint(item.trail[depth:], known) for item in work}
    folders = {item.trail[depth:-1] for item in work}
    personal = {tuple(name for name in each if owner_hint((name,), known)) for each in folders}
    if len(personal - {()}) > 1:
        return True
    if alone:
        inside = {item.trail[depth] for item in work}
        only_a_folder = len(inside) == 1 and len(work[0].trail) > depth + 1
        return (
            bool(accounts)
            or len(set(hints.values()) - {""}) > 1
            or (only_a_folder and bool(owner_hint(tuple(inside), words(folder[-1]))))
            or (len(inside) > 1 and not packs and any(map(COLLISION.search, inside)))
        )
    owners = defaultdict(set)
    for item in work:
        for lesson in item.lessons if isinstance(item, FoundNotebook) else ():
            owners[lesson].add(hints[item.trail])
    return any(len(found - {""}) > 1 for found in owners.values())


def _joined(learners: Iterable[Learner]) -> Iterator[Learner]:
    for first, *others in _grouped(learners, _person).values():
        for other in others:
            first.items += other.items
            first.uploads |= other.uploads
        yield first


def _person(learner: Learner) -> Hashable:
    """One account, or packs of one copy under one name, are one learner."""
    packs = [item.identity for item in learner.items if isinstance(item, PackLabel)]
    packed = (packs[0].copy_id, *words(learner.name)) if packs else None
    return learner.account or packed or learner


def _without_own_packs(items: list[Item]) -> Iterator[Item]:
    """The hand-in button leaves its file in the copy, whose notebooks are at least as new."""
    packs = {home_of(item) for item in items if isinstance(item, PackLabel)}
    copies = _copies(items) & {home_of(item) for item in items if isinstance(item, FoundNotebook)}
    own = {pack for pack in packs if len(pack) > 1 and pack[:-1] in copies}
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


def _has_work(items: list[Item]) -> bool:
    return any(
        isinstance(i, FoundNotebook) or (isinstance(i, Skipped) and i.lost_work) for i in items
    )


def _grouped(members: Iterable[Member], key: Callable[[Member], Key]) -> dict[Key, list[Member]]:
    groups: dict[Key, list[Member]] = {}
    for member in members:
        groups.setdefault(key(member), []).append(member)
    return groups
