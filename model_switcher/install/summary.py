"""A plan in words."""

from model_switcher.install.changes import Change, Plan
from model_switcher.install.layout import Layout


def lines(plan: Plan, layout: Layout) -> list[str]:
    """One line for each file of the user's, and one for each folder of ours."""
    told = []
    for folder, what in ((layout.home, "the program files"), (layout.mod, "the mod")):
        own = [c for c in plan.changes if c.detail is None and c.path != layout.manifest and folder in c.path.parents]
        if own:
            verbs = {_verb(change) for change in own}
            told.append(_line(verbs.pop() if len(verbs) == 1 else "update", f"{what} in {folder}", ""))
    told += [_line(_verb(c), str(c.path), c.detail) for c in plan.changes if c.detail is not None]
    return told + [f"  note: {note}" for note in plan.notes]


def _verb(change: Change) -> str:
    return "remove" if change.after is None else "create" if change.before is None else "update"


def _line(verb: str, path: str, detail: str) -> str:
    return f"  {verb}  {path}" + (f"  ({detail})" if detail else "")
