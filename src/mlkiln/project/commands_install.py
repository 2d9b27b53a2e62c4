"""Reads the arguments of a command of pip, conda or a system's package manager."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from mlkiln.project.commands_shell import has_placeholder, program_of
from mlkiln.project.reference import is_package_file

Tool = Literal["pip", "conda", "system"]

_TOOLS: dict[str, Tool] = {
    "pip": "pip",
    **dict.fromkeys(("conda", "mamba", "micromamba"), "conda"),
    **dict.fromkeys(("apt", "apt-get", "yum", "dnf"), "system"),
}
_VERBS = {"pip": ("install",), "conda": ("install", "create"), "system": ("install",)}
_LIST_OPTIONS = {"pip": ("-r", "--requirement"), "conda": ("-f", "--file"), "system": ()}
_PAGE_OPTIONS = ("-f", "--find-links", "-i", "--index-url", "--extra-index-url")
# The other options that take a value, from each tool's --help.
_WITH_VALUE = {
    "pip": """-c --constraint -t --target -C --config-settings --global-option --install-option --build-option --prefix
        --root --src --no-binary --only-binary --trusted-host --upgrade-strategy --platform --python-version --python
        --implementation --abi --proxy --retries --timeout --default-timeout --cache-dir --log --cert --use-feature
        --use-deprecated --progress-bar --exists-action --root-user-action --group --index-strategy""",
    "conda": "-n --name -p --prefix -c --channel --clone --solver --revision --repodata-fn -r --root-prefix",
    "system": "-o --option -t --target-release -c -x --exclude --enablerepo --disablerepo --setopt",
}
# Where a command stands in a sentence, one of these shows that the sentence goes on.
_SENTENCE_WORD = re.compile(r"and|or|then|to|the|for|if|in|with|from|is|will|should|all|your|it|this|which|first")
_OPERATOR = re.compile(r"[<>=!~]=")
_PACKAGE = re.compile(r"[A-Za-z0-9][\w.+:/-]*+(?:$|[\[<>=!~;@ *,])", re.ASCII)


@dataclass(frozen=True)
class InstallCommand:
    line: int
    tool: Tool  # system: apt, apt-get, yum, dnf
    packages: tuple[str, ...]  # as written, unquoted: requirements, URLs, conda specs, system packages
    lists: tuple[str, ...]  # requirements files and conda files
    folders: tuple[str, ...]  # local projects
    pages: tuple[str, ...]  # URLs of indexes and of pages of links


def read_install(line: int, words: list[str], place: Callable[[str], str | None]) -> InstallCommand | None:
    """`place` gives a path as seen from the project's top, or None for one that is elsewhere."""
    tool = _TOOLS.get(program_of(words[0]))
    if tool is None:
        return None
    packages: list[str] = []
    lists: list[str | None] = []
    folders: list[str | None] = []
    pages = []
    verbs = _VERBS[tool]
    has_verb = False
    for option, value in _arguments(tool, words[1:]):
        if not option and not has_verb:
            has_verb = value in verbs
            if tool == "conda" and value == "env":
                verbs = ("create", "update")
            elif not has_verb:
                return None
        elif not option and _SENTENCE_WORD.fullmatch(value):
            break
        elif has_placeholder(value) or not value:
            continue
        elif option in _LIST_OPTIONS[tool]:
            lists.append(place(value))
        elif option in _PAGE_OPTIONS and "://" in value:
            pages.append(value)
        elif option and option not in ("-e", "--editable"):
            continue
        elif tool == "pip" and _is_path(value, is_editable=bool(option)):
            if not is_package_file(value):
                folders.append(place(value.partition("[")[0]))
        elif _PACKAGE.match(value) and not value.endswith((".txt", ".yml", ".yaml", ".deb", ".rpm")):
            packages.append(value.rstrip(",."))
    if has_verb and "update" in verbs and not any(word.startswith(("-f", "--file")) for word in words):
        lists.append(place("environment.yml"))  # conda's default
    if not (packages or any(lists) or any(folders)):
        return None
    return InstallCommand(line, tool, tuple(packages), _known(lists), _known(folders), tuple(pages))


def _known(paths: list[str | None]) -> tuple[str, ...]:
    return tuple(path for path in paths if path)


def _arguments(tool: Tool, words: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each option that has a value with that value, and each other word after an empty string."""
    with_value = [*_WITH_VALUE[tool].split(), *_LIST_OPTIONS[tool]]
    if tool == "pip":
        with_value += [*_PAGE_OPTIONS, "-e", "--editable"]
    rest = iter(_with_whole_requirements(words))
    for word in rest:
        if not word.startswith("-"):
            yield "", word
            continue
        if word.startswith("--"):
            option, _, value = word.partition("=")
        else:
            letters = word[1:].lstrip("qUvy")  # as in -qr
            option, value = f"-{letters[:1]}", letters[1:]
        if option in with_value:
            yield option, value or next(rest, "")


def _with_whole_requirements(words: list[str]) -> list[str]:
    """Join what was meant as one word, such as `numpy == 1.19`."""
    groups: list[list[str]] = []
    for word in words:
        if groups and (_OPERATOR.match(word) or word == "@" or groups[-1][-1].endswith(("==", ">=", "<=", "@"))):
            groups[-1].append(word)
        else:
            groups.append([word])
    return ["".join(group) for group in groups]


def _is_path(word: str, *, is_editable: bool) -> bool:
    if "://" in word or word.startswith(("git+", "git@")):
        return False
    return is_editable or word.startswith((".", "~")) or "/" in word or is_package_file(word)
