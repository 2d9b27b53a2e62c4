"""Turns an installation's lock back into a spec, so that a package can be added with the list or the project gone."""

from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from packaging.requirements import Requirement

from mlkiln.base.errors import BadInput
from mlkiln.environment.families import chosen_frameworks, index_pages
from mlkiln.environment.spec import (
    ADDED,
    Claim,
    CudaLines,
    DirectReference,
    EnvironmentSpec,
    IndexOption,
    Line,
    NamedRequirement,
)
from mlkiln.lock.environment import Asked, Environment, EnvironmentLock, LockedPackage
from mlkiln.plan.hints import hinted_requirements

E = TypeVar("E", bound=Environment)


def add_what_is_locked(spec: EnvironmentSpec, lock: EnvironmentLock, file: Path) -> None:
    """What was asked for stays binding. Every other release is only wished, so it moves if the addition needs that."""
    asked = lock.asked or _guessed(lock)
    spec.files.insert(0, file)
    spec.is_from_a_lock = True
    spec.as_of, spec.why_as_of = lock.as_of, lock.why_as_of
    spec.variant = asked.variant or None
    spec.cuda_lines = CudaLines(asked.cudatoolkit or None, asked.cudnn or None)
    spec.programs += asked.programs
    spec.conda_modules += lock.conda_modules
    spec.trusted_hosts += lock.listed.trusted_hosts
    spec.no_index = spec.no_index or asked.no_index
    spec.formats.only_binary.update(asked.only_binary)
    spec.formats.no_binary.update(asked.no_binary)
    pages = [("extra-index-url", url) for url in lock.listed.indexes]
    if asked.has_own_index and pages:
        pages[0] = ("index-url", pages[0][1])
    pages += [("find-links", url) for url in lock.listed.find_links]
    spec.indexes += [IndexOption(Line(file, 0, url), option, url) for option, url in pages]
    direct = {member.name for member in lock.members if member.is_direct}
    spec.constraints += [_line(text, file) for text in asked.constraints]
    spec.requirements += [line for text in asked.requirements if (line := _line(text, file)).name not in direct]
    for member in lock.members:
        if member.is_built_framework:
            spec.built_frameworks[member.name] = member.version.partition("+")[0]
        if member.is_direct:
            spec.references.append(_reference(member, file))
            continue
        spec.wish(_line(f"{member.name}=={member.version.partition('+')[0]}", file))
        if member.is_wheel and member.version.partition("+")[2].startswith(("cu", "cpu")):
            spec.variant = member.version.partition("+")[2]


def asked_in(spec: EnvironmentSpec, wanted: list[str]) -> Asked:
    """Keep of a solved spec what a later addition must hold to. `wanted` are its optional lines that were taken."""
    of_frameworks = [url for framework in chosen_frameworks() for url in index_pages(framework, spec)]
    return Asked(
        requirements=(*(_text_of(line) for line in spec.requirements), *wanted),
        constraints=tuple(str(line.requirement) for line in spec.constraints if _is_the_lists(line, spec)),
        programs=tuple(spec.programs),
        variant=spec.variant or "",
        cudatoolkit=spec.cuda_lines.toolkit or "",
        cudnn=spec.cuda_lines.cudnn or "",
        only_binary=tuple(sorted(spec.formats.only_binary)),
        no_binary=tuple(sorted(spec.formats.no_binary)),
        no_index=spec.no_index,
        has_own_index=any(option.name == "index-url" and option.url not in of_frameworks for option in spec.indexes),
        added=tuple(spec.added_later),
    )


def with_what_stays(locked: Environment, plan: E, spec: EnvironmentSpec) -> E:
    """Keep what the earlier lock says of its project, and of the members that stay as they are."""
    added = {line.name for line in spec.requirements if line.line.file == ADDED}
    members = []
    for member in plan.members:
        earlier = locked.member(member.name)
        if earlier and earlier.version == member.version and member.name not in added:
            kept = earlier.model_dump(include={"reason", "origin", "is_notable", "is_requested"})
            member = member.model_copy(update=kept)
        if earlier and earlier.is_built_framework and earlier.artifact.sha256 == member.artifact.sha256:
            member = member.model_copy(update={"route": earlier.route})
        members.append(member)
    project = locked.project
    if project:
        given_up = hinted_requirements(plan.hints, "does-without")
        names = tuple(name for name in project.names if not any(map(name.starts_with, given_up)))
        project = project.model_copy(update={"added": tuple(sorted({*project.added, *added})), "names": names})
    return plan.model_copy(
        update={
            "members": tuple(members),
            "project": project,
            "environment": locked.environment,
            "target": locked.target,
        }
    )


def _text_of(line: NamedRequirement) -> str:
    """A project's pin that nothing imports is no more than a wish."""
    return str((line if line.claim > Claim.LISTED else line.with_versions("")).requirement)


def _is_the_lists(line: NamedRequirement, spec: EnvironmentSpec) -> bool:
    """Those of pip's settings and those that were learnt come back by themselves."""
    return line.claim >= Claim.LISTED and line.line.file in spec.files


def _guessed(lock: EnvironmentLock) -> Asked:
    """An earlier lock does not say what was asked for, with which extras. So all that it has is asked for."""
    programs = [package.name for package in lock.packages.get("programs", ())]
    return Asked(requirements=tuple(member.name for member in lock.members), programs=tuple(programs))


def _line(text: str, file: Path) -> NamedRequirement:
    return NamedRequirement(Line(file, 0, text), Requirement(text))


def _reference(member: LockedPackage, file: Path) -> DirectReference:
    artifact = member.artifact
    fragment = f"#subdirectory={quote(member.subfolder)}" if member.subfolder else ""
    if member.local:
        place = (file.parent / member.local).resolve()
        if not place.exists():
            raise BadInput(f"{member.name} was installed from {place}, which is gone.", "Restore it.")
        location = f"{place.as_uri()}{fragment}" if fragment else str(place)
    elif artifact.kind == "git":
        location = f"git+{artifact.url}@{artifact.commit}{fragment}"
    else:
        location = f"{artifact.url}{fragment}{'&' if fragment else '#'}sha256={artifact.sha256}"
    extras = tuple(Requirement(member.name + member.asked_as).extras)
    line = Line(file, 0, member.name)
    return DirectReference(
        line, location, extras, is_editable=member.is_editable, is_constraint=not member.is_requested
    )
