"""A package that holds one library for each toolkit, as bitsandbytes does, and loads only one of them."""

import os
import re

from mlkiln.audit.subject import Subject

_FOR_A_TOOLKIT = re.compile(r"(.*/[^/]+[_-])cu(?:da)?_?(\d{1,2})(\d)(?!\d)[^/]*")


def alternatives(subject: Subject) -> list[tuple[str, Subject]]:
    """Each toolkit's version, with the package as it is when that library is loaded. None for other packages."""
    matches = [match for path in subject.traits if (match := _FOR_A_TOOLKIT.fullmatch(os.path.join(".", path)))]
    if len({match.groups() for match in matches}) < 2:
        return []
    # Their neighbours for the CPU and for other makers' GPUs are not loaded either.
    stems = tuple(match[1] for match in matches)
    group = {path for path in subject.traits if os.path.join(".", path).startswith(stems)}
    by_path = {match[0]: f"{match[2]}.{match[3]}" for match in matches}
    return [
        (cuda, subject.without(group - {path}))
        for path in sorted(group)
        if (cuda := by_path.get(os.path.join(".", path)))
    ]
