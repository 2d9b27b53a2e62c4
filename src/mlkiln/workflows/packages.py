"""From what --package names to a recipe."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url
from mlkiln.base.errors import BadInput, NoSolution, did_you_mean
from mlkiln.base.files import write_named, write_text
from mlkiln.base.paths import Home
from mlkiln.base.versions import major_minor, release_of, within
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import KnownPackage, known_package
from mlkiln.catalog.sm import plain
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.releases import newest_sdist
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.model import Target
from mlkiln.options import PlanOptions, as_list
from mlkiln.plan.resolve import nearest_python
from mlkiln.recipe.inference import Inference
from mlkiln.recipe.project import BUILD_SCRIPTS, Project, requirements

_WHAT_IT_TAKES = "--package takes a requirement such as lightgbm==4.7.0, an sdist, a source folder or a git URL."
_ARCHIVES = (".tar.gz", ".tgz", ".zip", ".tar.bz2", ".tar.xz", ".tar")


@contextmanager
def opened(options: PlanOptions, target: Target, supplier: Supplier) -> Iterator[Inference]:
    """An archive is unpacked for as long as this lasts."""
    text = str(options.package).strip()
    source, origin, subfolder = _locate(text, options, target, supplier)
    name = re.sub(
        r"(-v?\d[\w.+]*)?(\.git|\.t\w+(\.\w+)?|\.zip)?$", "", Path(subfolder or source.get("git") or origin).name
    )
    with tempfile.TemporaryDirectory() as scratch:
        if not origin.is_dir():
            unpack(origin, Path(scratch))
        project = Project(origin if origin.is_dir() else only_folder(Path(scratch)), subfolder, name)
        _require_a_project(project, text)
        inference = Inference(project, source, as_list(options.set), **_read_needs(project.identity, supplier.home))
        refuse_old_cards(inference.known, project.version, options, target)
        yield inference


def _locate(text: str, options: PlanOptions, target: Target, supplier: Supplier) -> tuple[dict[str, Any], Path, str]:
    """The recipe's source, where it is on this machine, and the project's folder in it."""
    text = re.sub(r"^[\w.-]+(\[.*?\])? *@ *(?=[\w+]+://)", "", text)
    if re.match(r"[\w+]+://|[\w.-]+@[\w.-]+:|git\+", text) and not os.path.exists(text):
        return _from_url(text, supplier)
    path = Path(os.path.expanduser(text))
    is_a_name = re.fullmatch(r"[\w-]+", text) and not any(os.path.isfile(path / name) for name in BUILD_SCRIPTS)
    if text.endswith(".whl"):
        raise BadInput(f"{text} is a wheel, which is built already.", "`mlkiln audit` says whether it will run.")
    if os.path.exists(path) and not is_a_name:
        path = path.parent if path.name in BUILD_SCRIPTS else path
        return {"path": str(path.resolve())}, path.resolve(), ""
    wanted = next(iter(requirements([text])), None)
    if wanted is None or text.endswith(_ARCHIVES):
        nearest = did_you_mean(text, [re.sub(r"(?<![=<>!~])=(?!=)| +(?=\d)", "==", text)]) if "/" not in text else ""
        raise BadInput(f"There is no file or folder {text!r}, and it is no requirement.", nearest, _WHAT_IT_TAKES)
    for pin in (each.version for each in wanted.specifier if each.operator == "=="):  # without even the index
        refuse_old_cards(known_package(canonicalize_name(wanted.name), release_of(pin)), pin, options, target)
    python = target.python and major_minor(target.python)
    question = f"the source of {wanted}" + (f" for Python {python}" if python else "")
    sdist = supplier.find_release(question, wanted, newest_sdist(python))
    refuse_old_cards(known_package(sdist.name, release_of(sdist.version)), sdist.version, options, target)
    sdist = supplier.pin_file(sdist)
    return {"pypi": sdist.file, "sha256": sdist.sha256}, supplier.get(sdist), ""


def _from_url(text: str, supplier: Supplier) -> tuple[dict[str, Any], Path, str]:
    url, _, fragment = text.partition("#")
    values = {name: each[-1] for name, each in parse_qs(fragment).items()}
    subfolder = "/".join(PurePosixPath(values.get("subdirectory", "").strip("/")).parts)
    if ".." in PurePosixPath(subfolder).parts:
        raise BadInput(f"#subdirectory={subfolder} leads out of the source.", "Name a folder inside it.")
    if url.startswith("file:") and os.path.exists(path := Path(unquote(urlsplit(url).path)).resolve()):
        return {"path": str(path)}, path, subfolder
    if url.endswith(_ARCHIVES) and not url.startswith("git+"):
        file = PurePosixPath(unquote(urlsplit(url).path)).name
        archive = supplier.pin_file(Artifact(kind="url", file=file, url=url, sha256=values.get("sha256")))
        return {"url": public_url(url), "sha256": archive.sha256}, supplier.get(archive), subfolder
    # An @ before the path is a login's.
    start, path_and_revision = re.findall(r"^(\w+://[^/]*|[^:/]*:|)(.*)", url.removeprefix("git+"))[0]
    repository, _, revision = path_and_revision.partition("@")
    url = start + repository
    commit = supplier.commit_of(url, unquote(revision) or "HEAD")
    checkout = supplier.pin_commit(Artifact(kind="git", file=f"{commit}.tar", url=url, commit=commit))
    return {"git": public_url(url), "commit": commit}, supplier.get(checkout), subfolder


def _require_a_project(project: Project, text: str) -> None:
    if any((project.folder / name).is_file() for name in BUILD_SCRIPTS[:2]):
        return
    below = (path.parent for depth in range(1, 6) for path in sorted(project.top.glob("*/" * depth + "setup.py")))
    found = [str(path.relative_to(project.top)) for path in below][:8]
    raise BadInput(
        f"{text} has no pyproject.toml or setup.py{f' in {project.subfolder}' if project.subfolder else ''}.",
        f"These folders have one: {', '.join(found)}. After a URL, write #subdirectory=FOLDER." if found else "",
        "A plain CMake project needs a recipe: docs/how-to/write-a-recipe.md."
        if project.text("CMakeLists.txt")
        else "",
        _WHAT_IT_TAKES,
    )


def refuse_old_cards(known: KnownPackage | None, version: str, options: PlanOptions, target: Target) -> None:
    if known and wants_gpu(options) and (misfits := [sm for sm in target.sms if not within(plain(sm), known.sm)]):
        release = f"{known.name} {version}".strip()
        raise NoSolution(
            f"{release} has kernels only for SM {known.sm}, and the target has SM {', '.join(misfits)}.",
            known.instead,
            "Name only the cards that it supports with --arch." if len(misfits) < len(target.sms) else "",
        )


def wants_gpu(options: PlanOptions) -> bool:
    return "cuda" not in re.findall(r"\w+", " ".join(as_list(options.without)).lower())


def accepted_pythons(project: Project) -> list[str]:
    with suppress(InvalidSpecifier):
        wanted = SpecifierSet(project.requires_python)
        if accepted := [each for each in load_catalog().host.python if wanted.contains(f"{each}.99")]:
            return accepted
        raise NoSolution(
            f"{project.name} requires Python {wanted}, which mlkiln does not have.", "Take another release."
        )
    return list(load_catalog().host.python)


def python_for(project: Project, target: Target) -> str:
    return nearest_python(accepted_pythons(project), major_minor(target.python or "{}.{}".format(*sys.version_info)))


def save_recipe(path: Path, inference: Inference, text_for: Callable[[Inference], str]) -> None:
    """A local source is named from the recipe's folder, so that the two can move together."""
    if origin := inference.source.get("path"):
        inference = replace(inference, source={"path": os.path.relpath(origin, path.resolve().parent)})
    text = text_for(inference)
    if path.is_file() and path.stat().st_size and path.read_text(errors="replace") != text:
        raise BadInput(f"{path} exists, and may hold your edits.", "Delete it, or give --save-recipe another name.")
    write_named(path, text)


def _needs_file(identity: str, home: Home) -> Path:
    return home.indexes / "answers" / f"needs-{identity}.json"


def _read_needs(identity: str, home: Home) -> dict[str, list[str]]:
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(_needs_file(identity, home).read_bytes()))
    return {"also_builds_with": [], "also_runs_with": []}


def remember_needs(identity: str, home: Home, builds_with: list[str], runs_with: list[str]) -> bool:
    """Returns whether any of them is news."""
    old = _read_needs(identity, home)
    new = {
        "also_builds_with": sorted({*old["also_builds_with"], *builds_with}),
        "also_runs_with": sorted({*old["also_runs_with"], *runs_with}),
    }
    write_text(_needs_file(identity, home), json.dumps(new))
    return new != old
