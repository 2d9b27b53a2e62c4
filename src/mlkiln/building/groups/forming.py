"""Chooses the groups of a configured tree, and leaves beside each member's object a note for the launcher.

A group is a unity build of a few files. They must belong to one CMake target, have the same options, and configure
their headers alike. And no file may change the meaning of a name in a later one: see outline.py.
"""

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
_MAX_GROUP_BYTES = 400_000  # of source, which keeps a group's memory near that of the largest single files
_GROUPS_PER_BATCH = 3  # files are sorted into groups within batches of up to this many groups' worth
# With these, an object is more than its code, or is linked by other means.
_NEEDS_ITS_OBJECT = ("-flto", "-gsplit-dwarf", "--coverage", "-fprofile", "-rdc", "--relocatable", "-dc", "-dlto")


@dataclass(frozen=True)
class Member:
    """A source file that may be compiled in a group."""

    output: str  # its object, from the build folder
    source: str  # as the launcher spells it
    name: str  # of the file with the code, from the top of the source
    position: int  # in the project's own order
    outline: Outline


@dataclass(frozen=True)
class _GroupKey:
    """What the members of one group must have in common."""

    target: str
    suffix: str
    options: tuple[str, ...]
    prologue: tuple[str, ...]


def form_groups(workspace: Workspace, build: Path) -> list[list[Member]]:
    """Return the groups, each in the project's order. They depend on the commands and the files' text alone."""
    rules = workspace.plan.settings.groups
    groups: list[list[Member]] = []
    for key, members in _candidates(workspace, build).items():
        size = rules.cuda_size if key.suffix == ".cu" else rules.size
        by_name = sorted(members, key=lambda member: member.name)
        for batch in _batches(by_name, _GROUPS_PER_BATCH * size):
            in_project_order = sorted(batch, key=lambda member: member.position)
            groups += _first_fit(in_project_order, size)
    # The files of `alone` are taken out last, so that naming one more changes only its own group.
    final_groups = []
    for group in groups:
        staying = [member for member in group if not _matches(member.name, rules.alone)]
        if len(staying) > 1:
            final_groups.append(staying)
    return final_groups


def _candidates(workspace: Workspace, build: Path) -> dict[_GroupKey, list[Member]]:
    """Return the files that may join a group, sorted into the sets within which groups can form."""
    rules = workspace.plan.settings.groups
    tree = workspace.tree
    generated = _generated_files(workspace, build)
    suffixes = _groupable_suffixes(workspace)
    candidates: dict[_GroupKey, list[Member]] = defaultdict(list)
    for position, entry in enumerate(compile_commands(build)):
        file = entry["file"]
        if not file.endswith(suffixes) or file in generated:
            continue
        output = output_of(entry)
        if not output:
            continue
        options = _options(entry)
        include_folders = [Path(option[2:]) for option in options if option.startswith("-I/")]
        outline = outline_of(Path(file), include_folders)
        if outline is None:
            continue
        name = os.path.relpath(outline.files[-1], tree.src)
        if not _matches(name, rules.files) or not _may_move(outline, options, rules):
            continue
        [source] = launcher.relative_paths([file], str(build), str(tree.home.root))
        key = _GroupKey(
            target=output.partition(".dir/")[0],  # CMake keeps a target's objects in CMakeFiles/TARGET.dir
            suffix=Path(source).suffix,
            options=tuple(options),
            prologue=tuple(line for line in outline.prologue if line.split()[0] not in rules.harmless_macros),
        )
        candidates[key].append(Member(output, source, name, position, outline))
    return candidates


def _generated_files(workspace: Workspace, build: Path) -> set[str]:
    """Return the files that ninja makes. Their text is not known before the build."""
    targets = _run(["ninja", "-t", "targets", "all"], workspace, build)  # lines of "PATH: RULE"
    return {os.path.normpath(build / line.rpartition(": ")[0]) for line in targets.splitlines()}


def _groupable_suffixes(workspace: Workspace) -> tuple[str, ...]:
    # Before 10.2, nvcc lists a file's headers in a second command, which the launcher does not see.
    cuda = workspace.plan.choice.cuda
    if cuda and at_least(cuda.version, "10.2"):
        return (*_SUFFIXES, ".cu")
    return _SUFFIXES


def _run(argv: list[str], workspace: Workspace, folder: Path) -> str:
    answer = process.capture(argv, env=workspace.env, cwd=folder)
    if answer.status:
        raise StepFailed(
            f"{argv[0]} failed in {folder}:\n{answer.output}", "Check the free space there, or use --rebuild."
        )
    return answer.stdout


def _options(entry: dict[str, Any]) -> list[str]:
    """Return the words of a compile command, without those that name its source or its object."""
    return [word for word in entry["command"].split() if word != entry["file"] and not word.endswith(".o")]


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _may_move(outline: Outline, options: list[str], rules: Groups) -> bool:
    """Tell whether a file's code may move into another file's object, and so to another place in the link."""
    has_own_object = any(option.startswith(_NEEDS_ITS_OBJECT) for option in options)
    return not has_own_object and outline.mentioned.isdisjoint(rules.in_order)


def _batches(members: list[Member], max_size: int) -> Iterator[list[Member]]:
    """Cut a list that is sorted by name into batches, in such a way that one more file seldom moves a cut.

    Each cut is in the middle third. It is between folders if it can be, and else a digest of the names decides.
    """
    if len(members) <= max_size:
        yield members
        return

    def cost_of_cut(index: int) -> tuple[int, str]:
        before = members[index - 1].name
        after = members[index].name
        common_folders = Path(os.path.commonpath([before, after])).parts
        return len(common_folders), value_digest(after)

    third = len(members) // 3
    cut = min(range(third, len(members) - third), key=cost_of_cut)
    yield from _batches(members[:cut], max_size)
    yield from _batches(members[cut:], max_size)


def _first_fit(members: list[Member], size: int) -> list[list[Member]]:
    """Put each member into the first group that it may join, or else into a new one."""
    groups: list[list[Member]] = []
    for member in members:
        for group in groups:
            if _may_join(member, group, size):
                group.append(member)
                break
        else:
            groups.append([member])
    return groups


def _may_join(member: Member, group: list[Member], size: int) -> bool:
    if len(group) >= size:
        return False
    if member.outline.size + sum(earlier.outline.size for earlier in group) > _MAX_GROUP_BYTES:
        return False
    return all(earlier.outline.may_precede(member.outline) for earlier in group)


def write_groups(workspace: Workspace, build: Path) -> None:
    """Write a note beside each member's object, and delete each object whose note has changed.

    The first member's note lists the group, and the others' are empty.
    """
    if not workspace.plan.settings.groups.files:
        return
    notes: dict[str, str] = {}
    for group in form_groups(workspace, build):
        for member in group:
            notes[member.output] = ""
        notes[group[0].output] = json.dumps([_note_entry(member) for member in group])
    for entry in compile_commands(build):
        output = output_of(entry)
        path = build / (output + launcher.GROUP_NOTE)
        old_note = path.read_text() if path.exists() else None
        if notes.get(output) == old_note:
            continue
        (build / output).unlink(missing_ok=True)
        path.unlink(missing_ok=True)
        if output in notes:
            write_text(path, notes[output])
    # The launcher copies this as the object of each member but the first.
    _run(["gcc", "-c", "-xc", os.devnull, "-o", "empty.o"], workspace, workspace.tree / "bin")


def _note_entry(member: Member) -> dict[str, Any]:
    """Return what group_launcher.py needs to know of a member."""
    return {
        "source": member.source,
        "output": member.output,
        "files": [os.path.join(*path.parts[-2:]) for path in member.outline.files],
        "macros": sorted(member.outline.macros),
        "tested": sorted(member.outline.tested),
    }
