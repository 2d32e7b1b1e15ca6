"""Finds the rows of a roster that a hand-in belongs to."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations

from grader.classroom.intake.accounts import PlatformAccount
from grader.classroom.intake.learners import Learner
from grader.classroom.intake.names import spelled, without_lesson, words
from grader.classroom.roster.headings import plain
from grader.classroom.roster.table import Roster

MOST_WORDS = 12


@dataclass(frozen=True)
class Match:
    rows: set[int] = field(default_factory=set)
    """Those that its id or its name points at."""
    is_sure: bool = False
    """It belongs to every one of them: a person, or a team."""
    others: set[int] = field(default_factory=set)
    """Rows that it might be meant for instead."""


class Matcher:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._index: dict[tuple[str, str], set[int]] = defaultdict(set)
        for at, row in roster.people.items():
            keys = [("id", roster.cell(row, "id")), ("team", plain(roster.cell(row, "team")))]
            keys += [("participant", re.sub(r"\D", "", roster.cell(row, "participant")))]
            for login in (roster.cell(row, "email"), roster.cell(row, "login")):
                keys += [("login", spelled(each)) for each in (login, login.partition("@")[0])]
            for name in roster.names(row):
                parts = words(name)[:MOST_WORDS]
                keys += [("name", spelled(name)), *(("word", word) for word in parts)]
                # Canvas runs a name together, from wherever the surname starts.
                keys += [("name", "".join(parts[n:] + parts[:n])) for n in range(len(parts))]
            for kind, key in keys:
                if key:
                    self._index[kind, key].add(at)

    def match(self, learner: Learner) -> Match:
        if learner.account:
            return self._by_account(learner.account, learner.name)
        lessons = {lesson for notebook in learner.notebooks for lesson in notebook.lessons}
        fits, partly = [], set()
        for name in dict.fromkeys(learner.known_as):
            for spelling in (name, without_lesson(name, lessons)):
                exact = self._named(spelling) | self._rows("login", spelled(spelling))
                if exact:
                    fits.append((exact, exact | self._holding(spelling)))
                    break
            else:
                partly |= self._holding(spelling)
        if not fits:
            return Match(set().union(*map(self._inside, learner.known_as)), others=partly)
        # A folder's name and the name typed in its pack must agree.
        exact = set.union(*(rows for rows, _ in fits))
        agreed = set.intersection(*(rows for _, rows in fits))
        if len(agreed) == 1 and agreed <= exact:
            return Match(agreed, is_sure=True)
        return Match(exact, others=agreed)

    def _by_account(self, account: PlatformAccount, name: str) -> Match:
        roster, named = self._roster, self._named(account.name)
        if account.platform == "blackboard":
            # Part of the login may have been taken for the title.
            parts = account.name.split("_")
            logins = (" ".join(parts[n:]) for n in range(len(parts) - name.count("_")))
            return _one_of(set().union(*(self._rows("login", spelled(each)) for each in logins)))
        if account.platform == "canvas" and "id" in roster.columns:
            numbered = self._rows("id", account.id)
            # In any other list, `ID` is some other number.
            is_canvas = roster.points_row is not None or "section" in roster.columns
            if numbered & named or (is_canvas and numbered and not named):
                return _one_of(numbered)
            if is_canvas:
                return Match(others=numbered | named)
        if account.platform == "moodle":
            # A team's folder has the team's id, which may also be some participant's.
            numbered = self._rows("participant", account.id)
            if team := self._rows("team", plain(account.name)):
                spellings = {roster.cell(roster.rows[at], "team") for at in team}
                return Match(team | named, is_sure=len(spellings) == 1 and named in (set(), team))
            labels = (roster.cell(roster.rows[at], "participant") for at in numbered)
            is_blind = any(plain(label) == plain(account.name + account.id) for label in labels)
            if is_blind or numbered & (named | self._holding(account.name)):
                return _one_of(numbered)
            if "participant" in roster.columns:
                return Match(others=named)
        return _one_of(named) if named else Match(others=self._holding(account.name))

    def _named(self, name: str) -> set[int]:
        return self._rows("name", spelled(name)) | self._rows("name", plain(name))

    def _holding(self, name: str) -> set[int]:
        """The rows whose names have all of its words."""
        found = sorted((self._rows("word", word) for word in words(name)), key=len)
        return found[0].intersection(*found[1:]) if found else set()

    def _inside(self, name: str) -> set[int]:
        """The rows named by a part of it: `Ana Pérez solved` may be more of Ana's work."""
        parts = words(name)[:MOST_WORDS]
        runs = (" ".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2))
        login = spelled(" ".join(word for word in parts if not word.isdigit()))
        return self._rows("login", login).union(*map(self._named, runs))

    def _rows(self, kind: str, key: str) -> set[int]:
        return self._index.get((kind, key), set())


def _one_of(rows: set[int]) -> Match:
    return Match(rows, is_sure=len(rows) == 1)
