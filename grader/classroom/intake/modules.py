"""Finds the `.py` files that a learner's notebooks may import: their own, in the same folder."""

from grader.classroom.intake.items import Module, Skipped, Trail, skipped
from grader.classroom.intake.learners import Learner, home_of
from grader.classroom.intake.names import account_in, as_uploaded
from grader.workspace.pack import MAX_MODULE_KILOBYTES, MAX_MODULES

_LIMITS = {"count": MAX_MODULES, "size": MAX_MODULE_KILOBYTES}


def modules_of(learner: Learner) -> tuple[dict[Trail, dict[str, str]], list[Skipped]]:
    """For each folder with a notebook, the shelf's key for each file name. Then the rest."""
    keys: dict[Trail, dict[str, str]] = {home_of(notebook): {} for notebook in learner.notebooks}
    newest: dict[tuple[Trail, str], Module] = {}
    left_out = []
    modules = [item for item in learner.items if isinstance(item, Module)]
    for module in sorted(modules, key=lambda each: -learner.uploads.get(each.trail, 0)):
        home, name = home_of(module), module.trail[-1]
        if learner.account and account_in(name) == learner.account:
            name = as_uploaded(name)
        if home not in keys:
            left_out.append(skipped(module.trail, "lone-module"))
        elif (later := newest.setdefault((home, name), module)) is not module:
            left_out.append(skipped(module.trail, "superseded", by=later.path))
        elif module.digest is None or len(keys[home]) == MAX_MODULES:
            left_out.append(skipped(module.trail, "module-limit", lost_work=True, **_LIMITS))
        else:
            keys[home][name] = module.digest
    return keys, left_out
