"""Finds and opens the source that --package, or a line of a list, names."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url
from mlkiln.base.errors import BadInput, NoSolution, did_you_mean
from mlkiln.base.invocation import invocation
from mlkiln.base.requirements import parse_requirements
from mlkiln.base.versions import major_minor, release_of, within
from mlkiln.catalog.packages import KnownPackage, known_package
from mlkiln.catalog.sm import plain
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.releases import newest_sdist
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.model import Target
from mlkiln.plan.hints import Hint, hinted_requirements
from mlkiln.project.inference import Inference
from mlkiln.project.metadata import BUILD_SCRIPTS, Project
from mlkiln.project.reference import file_name, is_archive, is_url, parse_source_url

_WHAT_IT_TAKES = "--package takes a requirement such as lightgbm==4.7.0, an sdist, a source folder or a git URL."
_NAME_BEFORE_A_URL = re.compile(r"^[\w.-]+(\[.*?\])? *@ *(?=[\w+]+://)")
_SSH_ADDRESS = re.compile(r"[\w.-]+@[\w.-]+:")
_VERSION_AND_SUFFIX = re.compile(r"(-v?\d[\w.+]*)?(\.git|\.t\w+(\.\w+)?|\.zip)?$")
_DEEPEST_SEARCH = 5
_MOST_FOLDERS_NAMED = 8


@dataclass(frozen=True)
class _Location:
    source: dict[str, Any]  # as a recipe names it
    path: Path  # the folder or the archive on this machine
    subfolder: str = ""
    repository: str = ""  # with its login

    @property
    def likely_name(self) -> str:
        """The name to use if the project states none that can be read."""
        return _VERSION_AND_SUFFIX.sub("", Path(self.subfolder or self.source.get("git") or self.path).name)


@contextmanager
def open_project(
    reference: str,
    target: Target,
    supplier: Supplier,
    *,
    settings: Sequence[str] = (),
    hints: Sequence[Hint] = (),
    name: str = "",
    fresh: bool = False,
) -> Iterator[Inference]:
    """Yield what can be inferred from the source. An archive stays unpacked for as long as this lasts.

    `name` is used if the project states none that can be read. With `fresh`, an index is asked even if it has answered
    before. A well-known package that has no kernels for the target's cards is refused as early as possible.
    """
    reference = reference.strip()
    location = _locate(reference, target, supplier, fresh)
    name = name or location.likely_name
    with tempfile.TemporaryDirectory() as scratch:
        top = location.path
        if not top.is_dir():
            unpack(location.path, Path(scratch))
            top = only_folder(Path(scratch))
        project = Project(top, location.subfolder, name)
        _require_a_project(project, reference)
        for hint in hints:
            if hint.kind == "is-named" and hint.package == project.name:
                project = replace(project, real_name=hint.subject)
        own_hints = [hint for hint in hints if hint.subject == project.name]
        git_version = _git_version(location, supplier) if project.has_version_from_git else ""
        inference = Inference(
            project,
            location.source,
            settings,
            also_builds_with=hinted_requirements(own_hints, "builds-with"),
            also_runs_with=hinted_requirements(own_hints, "runs-with"),
            also_imports=hinted_requirements(own_hints, "imports"),
            runs_a_compiler=any(hint.kind == "compiles" for hint in own_hints),
            git_version=git_version,
        )
        refuse_old_cards(inference.known, project.version, target)
        yield inference


def with_what_it_reads_above(reference: str) -> str:
    """Widen a folder to one that holds what its build scripts name as ../PATH, since it is built from a copy."""
    folder = Path(reference)
    if not reference.startswith("/") or not folder.is_dir():
        return reference
    project = Project(folder)
    levels = 0
    for script in BUILD_SCRIPTS:
        for steps, rest in re.findall(r"""["'= ]((?:\.\./)+)([\w.-]+)""", project.text(script)):
            if os.path.exists(folder / steps / rest):
                levels = max(levels, steps.count("../"))
    if not levels or levels > len(folder.parents):
        return reference
    top = folder.parents[levels - 1]
    if Path.home().is_relative_to(top):  # that holds far more than a project
        return reference
    return f"{top.as_uri()}#subdirectory={quote(str(folder.relative_to(top)))}"


def _git_version(location: _Location, supplier: Supplier) -> str:
    from mlkiln.fetch import git

    if location.repository:
        return supplier.version_at(location.repository, location.source["commit"])
    if location.path.is_dir():
        return git.describe_folder(location.path)
    return ""


def refuse_old_cards(known: KnownPackage | None, version: str, target: Target) -> None:
    if known is None:
        return
    too_old = [sm for sm in target.sms if not within(plain(sm), known.sm)]
    if not too_old:
        return
    suggestions = [known.instead]
    if len(too_old) < len(target.sms):
        suggestions.append("Name only the cards that it supports with --arch.")
    release = f"{known.name} {version}".strip()
    raise NoSolution(
        f"{release} has kernels only for SM {known.sm}, and the target has SM {', '.join(too_old)}.", *suggestions
    )


def _locate(text: str, target: Target, supplier: Supplier, fresh: bool) -> _Location:
    text = _NAME_BEFORE_A_URL.sub("", text)
    if (is_url(text) or _SSH_ADDRESS.match(text)) and not os.path.exists(text):
        return _from_url(text, supplier)
    if text.endswith(".whl"):
        raise BadInput(
            f"{text} is a wheel, which is built already.", f"`{invocation('audit')}` says whether it will run."
        )
    path = Path(os.path.expanduser(text))
    # `lightgbm` means the index, even beside a folder of that name that holds no project.
    is_a_name = re.fullmatch(r"[\w-]+", text) and not any(os.path.isfile(path / name) for name in BUILD_SCRIPTS)
    if os.path.exists(path) and not is_a_name:
        if path.name in BUILD_SCRIPTS:
            path = path.parent
        return _Location({"path": str(path.resolve())}, path.resolve())
    requirements = parse_requirements([text])
    if requirements and not is_archive(text):
        return _from_index(requirements[0], target, supplier, fresh)
    nearest = ""
    if "/" not in text:
        nearest = did_you_mean(text, [re.sub(r"(?<![=<>!~])=(?!=)| +(?=\d)", "==", text)])
    raise BadInput(f"There is no file or folder {text!r}, and it is not a requirement.", nearest, _WHAT_IT_TAKES)


def _from_index(requirement: Requirement, target: Target, supplier: Supplier, fresh: bool) -> _Location:
    name = canonicalize_name(requirement.name)
    for clause in requirement.specifier:
        if clause.operator == "==":
            refuse_old_cards(known_package(name, release_of(clause.version)), clause.version, target)
    python = None
    question = f"the source of {requirement}"
    if target.python:
        python = major_minor(target.python)
        question += f" for Python {python}"
    sdist = supplier.find_release(question, requirement, newest_sdist(python), fresh=fresh)
    refuse_old_cards(known_package(name, release_of(sdist.version)), sdist.version, target)
    sdist = supplier.pin_file(sdist, fresh=True)
    return _Location({"pypi": sdist.file, "sha256": sdist.sha256}, supplier.get(sdist))


def _from_url(text: str, supplier: Supplier) -> _Location:
    source = parse_source_url(text)
    if source.url.startswith("file:"):
        path = Path(unquote(urlsplit(source.url).path)).resolve()
        if os.path.exists(path):
            return _Location({"path": str(path)}, path, source.subfolder)
    if source.is_archive:
        archive = supplier.pin_file(
            Artifact(kind="url", file=file_name(source.url), url=source.url, sha256=source.sha256), fresh=True
        )
        pinned = {"url": public_url(source.url), "sha256": archive.sha256}
        return _Location(pinned, supplier.get(archive), source.subfolder)
    repository, revision = source.repository_and_revision()
    commit = supplier.commit_of(repository, revision)
    checkout = supplier.pin_commit(Artifact(kind="git", file=f"{commit}.tar", url=repository, commit=commit))
    pinned = {"git": public_url(repository), "commit": commit}
    return _Location(pinned, supplier.get(checkout), source.subfolder, repository)


def _require_a_project(project: Project, reference: str) -> None:
    if project.has_build_script:
        return
    folders = []
    for depth in range(1, _DEEPEST_SEARCH + 1):
        for script in sorted(project.top.glob("*/" * depth + "setup.py")):
            folders.append(str(script.parent.relative_to(project.top)))
    suggestions = []
    if folders:
        named = ", ".join(folders[:_MOST_FOLDERS_NAMED])
        suggestions.append(f"These folders have one: {named}. After a URL, write #subdirectory=FOLDER.")
    if project.text("CMakeLists.txt"):
        suggestions.append("A plain CMake project needs a recipe: docs/how-to/write-a-recipe.md.")
    where = f" in {project.subfolder}" if project.subfolder else ""
    raise BadInput(f"{reference} has no pyproject.toml or setup.py{where}.", *suggestions, _WHAT_IT_TAKES)
