"""Chooses the groups of a configured tree, and leaves beside each member's object a note for the launcher."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from mlkiln.base import process
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import value_digest, write_text
from mlkiln.base.versions import at_least
from mlkiln.building import launcher
from mlkiln.building.groups.outline import Outline, outline_of
from mlkiln.building.history import compile_commands, output_of
from mlkiln.building.workspace import Workspace
from mlkiln.recipe.model import Groups

_SUFFIXES = (".cpp", ".cc", ".cxx")
_MOST_TEXT = 400_000  # bytes of source in a group, which keeps its memory near that of the largest single files
_RUN = 3  # files are sorted into groups within runs of up to this many groups' worth
# With these, an object is more than its code, or is linked by other means.
_NEEDS_ITS_OBJECT = ("-flto", "-gsplit-dwarf", "--coverage", "-fprofile", "-rdc", "--relocatable", "-dc", "-dlto")


@dataclass(frozen=True)
class Member:
    output: str
    source: str  # as the launcher spells it
    name: str  # of the file with the code, from the top of the source
    place: int  # in the project's own order
    outline: Outline


def form_groups(workspace: Workspace, build: Path) -> list[list[Member]]:
    """Each in the project's order. They depend on the commands and the files' text alone."""
    rules, tree = workspace.plan.settings.groups, workspace.tree
    targets = _output_of(["ninja", "-t", "targets", "all"], workspace, build)
    generated = {os.path.normpath(build / line.rpartition(": ")[0]) for line in targets.splitlines()}
    # Before 10.2, nvcc lists a file's headers in a second command, which the launcher does not see.
    cuda = workspace.plan.choice.cuda
    suffixes = (*_SUFFIXES, ".cu") if cuda and at_least(cuda.version, "10.2") else _SUFFIXES
    alike: dict[tuple[str, ...], list[Member]] = defaultdict(list)
    for place, entry in enumerate(compile_commands(build)):
        if entry["file"].endswith(suffixes) and entry["file"] not in generated:
            [source] = launcher.relative_paths([entry["file"]], str(build), str(tree.home.root))
            options, output = _options(entry), output_of(entry)
            folders = [Path(each[2:]) for each in options if each.startswith("-I/")]
            outline = outline_of(Path(entry["file"]), folders) if output else None
            name = os.path.relpath(outline.files[-1], tree.src) if outline else ""
            if outline and _matches(name, rules.files) and _may_move(outline, options, rules):
                prologue = (line for line in outline.prologue if line.split()[0] not in rules.harmless_macros)
                key = (output.partition(".dir/")[0], Path(source).suffix, *options, *prologue)
                alike[key].append(Member(output, source, name, place, outline))
    groups = []
    for (_, suffix, *_), members in alike.items():
        size = rules.cuda_size if suffix == ".cu" else rules.size
        for run in _runs(sorted(members, key=lambda each: each.name), _RUN * size):
            groups += _compatible(sorted(run, key=lambda each: each.place), size)
    # Last, so that a new exception changes one group.
    groups = [[each for each in group if not _matches(each.name, rules.alone)] for group in groups]
    return [group for group in groups if len(group) > 1]


def _output_of(argv: list[str], workspace: Workspace, folder: Path) -> str:
    answer = process.capture(argv, env=workspace.env, cwd=folder)
    if answer.status:
        raise StepFailed(
            f"{argv[0]} failed in {folder}:\n{answer.output}", "Check the free space there, or use --rebuild."
        )
    return answer.stdout


def _options(entry: dict[str, Any]) -> list[str]:
    return [word for word in entry["command"].split() if word != entry["file"] and not word.endswith(".o")]


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _may_move(outline: Outline, options: list[str], rules: Groups) -> bool:
    has_own_object = any(option.startswith(_NEEDS_ITS_OBJECT) for option in options)
    return not has_own_object and outline.mentioned.isdisjoint(rules.in_order)


def _runs(members: list[Member], most: int) -> Iterator[list[Member]]:
    """Cut near the middle, between folders if it can, and else by the names: one more file seldom moves a cut."""
    if len(members) <= most:
        yield members
        return

    def closeness(index: int) -> tuple[int, str]:
        before, after = members[index - 1].name, members[index].name
        return len(Path(os.path.commonpath([before, after])).parts), value_digest(after)

    cut = min(range(len(members) // 3, len(members) - len(members) // 3), key=closeness)
    yield from _runs(members[:cut], most)
    yield from _runs(members[cut:], most)


def _compatible(members: list[Member], size: int) -> list[list[Member]]:
    groups: list[list[Member]] = []
    for member in members:
        with_room = (
            group
            for group in groups
            if len(group) < size and sum(each.outline.size for each in (*group, member)) <= _MOST_TEXT
        )
        fitting = (group for group in with_room if all(each.outline.may_precede(member.outline) for each in group))
        if group := next(fitting, None):
            group.append(member)
        else:
            groups.append([member])
    return groups


def write_groups(workspace: Workspace, build: Path) -> None:
    """The first member's note lists the group, and the others' are empty. An object whose note changes is deleted."""
    if not workspace.plan.settings.groups.files:
        return
    notes: dict[str, str] = {}
    for group in form_groups(workspace, build):
        notes |= {each.output: "" for each in group} | {group[0].output: json.dumps(list(map(_noted, group)))}
    for output in map(output_of, compile_commands(build)):
        path = build / (output + launcher.GROUP_NOTE)
        if notes.get(output) != (path.read_text() if path.exists() else None):
            (build / output).unlink(missing_ok=True)
            path.unlink(missing_ok=True)
            if output in notes:
                write_text(path, notes[output])
    _output_of(["gcc", "-c", "-xc", os.devnull, "-o", "empty.o"], workspace, workspace.tree / "bin")


def _noted(member: Member) -> dict[str, Any]:
    return {
        "source": member.source,
        "output": member.output,
        "files": [os.path.join(*path.parts[-2:]) for path in member.outline.files],
        "macros": sorted(member.outline.macros),
        "tested": sorted(member.outline.tested),
    }
