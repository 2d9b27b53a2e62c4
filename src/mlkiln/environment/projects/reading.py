"""Reads a repository into a spec. Nothing of it is run."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url
from mlkiln.base.errors import BadInput
from mlkiln.base.requirements import newest_patch
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.modules import names_of_packages_with, packages_with, top_of
from mlkiln.catalog.system import conda_for_system_package
from mlkiln.environment.formats import read_groups, read_list
from mlkiln.environment.projects.folders import add_folders
from mlkiln.environment.projects.lists import lists_in, manuals_in
from mlkiln.environment.projects.manuals import add_commands, add_mentions, likely_name
from mlkiln.environment.projects.merging import merge_into
from mlkiln.environment.spec import Claim, EnvironmentSpec, NamedRequirement, Project
from mlkiln.fetch import git
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.supplier import Supplier
from mlkiln.project.entries import Code, read_code
from mlkiln.project.instructions import Instructions, read_instructions
from mlkiln.project.reference import is_url, parse_source_url
from mlkiln.project.tree import File, ProjectTree

_CODE = ("*.py", "*.ipynb")
_DECLARE_GROUPS = ("pyproject.toml", "setup.py", "setup.cfg")


@dataclass(frozen=True)
class Checkout:
    folder: Path
    name: str
    day: str  # of the last commit that changed its code, if git knows one
    url: str = ""  # with the commit, if the folder is only a temporary copy
    subfolder: str = ""


@contextmanager
def open_checkout(place: str, supplier: Supplier) -> Iterator[Checkout]:
    folder = Path(os.path.expanduser(place))
    if place and folder.is_dir():
        folder = folder.resolve()
        yield Checkout(folder, folder.name, git.day_of_change_in(folder, _CODE))
        return
    if not (is_url(place) or place.startswith("git@")):
        raise BadInput(f"--project {place} is neither a folder nor a git URL.", "Name the repository's top folder.")
    address = parse_source_url(place)
    url, revision = address.repository_and_revision()
    commit = supplier.commit_of(url, revision)
    archive = supplier.get(supplier.pin_commit(Artifact(kind="git", file=f"{commit}.tar", url=url, commit=commit)))
    day = git.day_of_change(url, commit, _CODE, supplier.site)
    with tempfile.TemporaryDirectory(dir=supplier.home.indexes) as scratch:
        unpack(archive, Path(scratch))
        folder = only_folder(Path(scratch)) / address.subfolder
        if not folder.is_dir():
            raise BadInput(f"{public_url(url)} has no folder {address.subfolder}.", "Correct #subdirectory=.")
        yield Checkout(folder.resolve(), likely_name(url), day, f"git+{url}@{commit}", address.subfolder)


def read_project(checkout: Checkout, entries: Sequence[str], spec: EnvironmentSpec) -> None:
    """Add all that the repository says. What the spec holds already counts for more."""
    tree = ProjectTree(checkout.folder)
    manual_files = _with_their_scripts(manuals_in(tree), tree)
    manuals = _read_manuals(manual_files, tree, set())
    code = read_code(tree, entries, [name for each in manuals for name in each.scripts], _is_known)
    commands = [command for manual in manuals for command in manual.commands]
    lists = lists_in(tree, code.entries, [name for command in commands for name in command.lists])
    if not (tree.code or lists or spec.added):
        raise BadInput(
            f"{checkout.name} has no Python code and no list of packages.", "Name a repository's top folder."
        )
    for file in lists:
        try:
            merge_into(spec, read_list(tree.folder / file), Claim.LISTED)
        except BadInput as error:
            spec.warnings.append(f"{file} is passed over: {error.message}")
    titles = [manual.title.partition(":")[0].strip() for manual in manuals[:1]]
    own_names: set[str] = set(map(canonicalize_name, (checkout.name, *titles, *code.own_tops)))
    add_commands(spec, manuals, own_names - _packages_of(code))
    add_mentions(spec, _read_manuals(manual_files, tree, _names_to_look_for(spec, code)))
    add_folders(spec, tree, code, [name for command in commands for name in command.folders])
    _keep_to_pythons_that_can_be_had(spec, code)
    listed = [program.split()[0] for program in spec.programs]
    spec.programs += [
        each for word in sorted(code.programs) for each in conda_for_system_package(word) if each not in listed
    ]
    if code.unreadable:
        files = ", ".join(code.unreadable)
        spec.warnings.append(
            f"Only the imports were read of {files}. If that is Python 2, convert it, or it will not run."
        )
    if checkout.url:
        spec.references = [replace(each, location=_at_its_url(each.location, checkout)) for each in spec.references]
    spec.project = Project(
        name=checkout.name,
        folder=tree.folder,
        url=public_url(checkout.url),
        code=code,
        has_given_entries=bool(entries),
        day=checkout.day or _day_of_the_files(tree),
        is_dated_by_git=bool(checkout.day),
        spare=_spare_lines(tree),
    )


def _is_known(module: str) -> bool:
    return bool(packages_with(module))


def _with_their_scripts(manuals: list[File], tree: ProjectTree) -> list[File]:
    """Add the shell scripts and notebooks that the manuals say to run, which hold commands in turn."""
    files = dict.fromkeys(manuals)
    for manual in _read_manuals(manuals, tree, set()):
        for name in manual.scripts:
            script = File(os.path.normpath(name))
            if script.suffix in (".sh", ".ipynb") and script in tree.files:
                files[script] = None
    return list(files)


def _read_manuals(files: Sequence[File], tree: ProjectTree, names: set[str]) -> list[Instructions]:
    return [read_instructions(tree.folder / file, names) for file in files if (tree.folder / file).is_file()]


def _packages_of(code: Code) -> set[str]:
    """Return the likely names of the packages that the entry scripts import."""
    names = set()
    for top in {top_of(name.dotted) for name in code.names}:
        names.update([canonicalize_name(top), *names_of_packages_with(top)])
    return names


def _names_to_look_for(spec: EnvironmentSpec, code: Code) -> set[str]:
    names = _packages_of(code) | {line.name for line in spec.requirements}
    return names | {spoken for spoken, name in load_environment_data().renamed.items() if name in names}


def _keep_to_pythons_that_can_be_had(spec: EnvironmentSpec, code: Code) -> None:
    readable = SpecifierSet(f">={code.oldest_python}")
    available = [newest_patch(python) for python in load_catalog().host.python]
    if not any((spec.python & readable).filter(available)):
        spec.warnings.append(f"The project asks for Python {spec.python}, which cannot be had or cannot read its code.")
        spec.python = SpecifierSet()
    spec.python &= readable


def _at_its_url(location: str, checkout: Checkout) -> str:
    if not Path(location).is_relative_to(checkout.folder) or not os.path.isdir(location):
        return location
    subfolder = File(checkout.subfolder, Path(location).relative_to(checkout.folder))
    return f"{checkout.url}#subdirectory={quote(str(subfolder))}" if subfolder.parts else checkout.url


def _day_of_the_files(tree: ProjectTree) -> str:
    """An archive of a repository keeps the time of its commit."""
    times = [(tree.folder / file).stat().st_mtime for file in tree.code]
    now = datetime.now(UTC)
    return str(min(now, datetime.fromtimestamp(max(times, default=now.timestamp()), UTC)).date())


def _spare_lines(tree: ProjectTree) -> list[NamedRequirement]:
    lines: list[NamedRequirement] = []
    for name in _DECLARE_GROUPS:
        if File(name) in tree.files:
            with suppress(BadInput):
                for group in read_groups(tree.folder / name).values():
                    lines += group
    return lines
