"""Finds the files in which a repository says what it needs."""

import os
import re
from collections.abc import Iterable, Sequence

from mlkiln.project.tree import File, ProjectTree

# In the order in which they count: the first that names a package settles its release. One file of each kind is read.
_LISTS = (
    r"uv\.lock|pylock\.toml|poetry\.lock|pipfile\.lock",
    r"requirements\.txt",
    r"(environment|env|conda)[\w.-]*\.ya?ml|[\w.-]*[_-]env(ironment)?\.ya?ml",
    r"(?!requirements\.txt)([\w.-]*requirements?[\w.-]*|reqs?)\.txt",
    r"pyproject\.toml",
    r"pipfile",
    r"setup\.py",
    r"setup\.cfg",
)
_IN_A_FOLDER_OF_LISTS = ("requirements", "base", "main", "runtime", "common", "core")
_FOR_OTHER_USES = re.compile(
    r"(?<![a-z])(dev|docs?|tests?|lint|ci|optional|cpu|tpu|rocm|win(dows)?|mac(os)?|osx)(?![a-z])"
)
_OF_OTHERS = re.compile(r"(^|/)(third.?party|external|vendor|submodules?|examples?)(/|$)")
_MANUALS = re.compile(r"(docs?/)?(readme|install(ation)?|getting.started|setup)(\.(md|rst|txt))?")
_DOCKERFILES = re.compile(r"(docker/)?dockerfile[\w.-]*")


def manuals_in(tree: ProjectTree) -> list[File]:
    """List the README and the like, then one Dockerfile."""
    manuals = [file for file in tree.files if _MANUALS.fullmatch(str(file).lower())]
    if not manuals:  # the project lies in a folder of the repository
        manuals = [file for file in tree.files if len(file.parts) == 2 and file.stem.lower() == "readme"][:1]
    manuals.sort(key=lambda file: file.stem.lower() != "readme")
    dockerfiles = [file for file in tree.files if _DOCKERFILES.fullmatch(str(file).lower())]
    return [*manuals, *_best(filter(_is_for_the_gpu, dockerfiles))]


def lists_in(tree: ProjectTree, entries: Sequence[str], named: Iterable[str]) -> list[File]:
    """List those of the entry scripts' folders and of the top, and those that a manual names."""
    folders = dict.fromkeys(folder for entry in entries for folder in File(entry).parents)
    found = [file for folder in (*folders, File()) for file in _lists_of(folder, tree)]
    in_manuals = [File(os.path.normpath(name)) for name in named]
    in_manuals = [file for file in in_manuals if file in tree.files and _is_for_the_gpu(file)]
    locks = [file for file in found if re.fullmatch(_LISTS[0], file.name.lower())]
    found = list(dict.fromkeys([*locks, *in_manuals, *found]))
    if found:
        return found
    inner = {file.parent for file in tree.files if len(file.parts) in (2, 3) and not _OF_OTHERS.search(str(file))}
    for folder in sorted(inner, key=lambda folder: (len(folder.parts), folder)):
        found = [file for file in _lists_of(folder, tree) if file.stem != "setup"]
        if found:
            break
    return found


def _lists_of(folder: File, tree: ProjectTree) -> list[File]:
    files = [file for file in tree.files if file.parent == folder and _is_for_the_gpu(file)]
    found = []
    for pattern in _LISTS:
        namesakes = [file for file in files if re.fullmatch(pattern, file.name.lower())]
        found += _best(file for file in namesakes if _is_a_list(file, tree))
    for stem in _IN_A_FOLDER_OF_LISTS:
        if folder / "requirements" / f"{stem}.txt" in tree.files:
            found.append(folder / "requirements" / f"{stem}.txt")
    return found


def _is_a_list(file: File, tree: ProjectTree) -> bool:
    """In reinforcement learning, env.yaml is more often a configuration."""
    path = tree.folder / file
    return path.is_file() and (file.suffix not in (".yml", ".yaml") or "dependencies" in _start_of(file, tree))


def _start_of(file: File, tree: ProjectTree) -> str:
    with (tree.folder / file).open("rb") as stream:
        return stream.read(8192).replace(b"\0", b"").decode(errors="replace")  # the zeros are those of UTF-16


def _is_for_the_gpu(file: File) -> bool:
    return not _FOR_OTHER_USES.search(str(file).lower())


def _best(files: Iterable[File]) -> list[File]:
    """Of several files for one purpose, keep the one for the GPU, or else the one with the plainest name."""
    return sorted(files, key=lambda file: ("gpu" not in file.name.lower(), len(str(file)), file))[:1]
