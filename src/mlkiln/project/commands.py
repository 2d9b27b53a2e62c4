"""Follows blocks of commands on paper: the folder that each is in, and what it installs or runs."""

import os
import posixpath
import re
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.project.commands_install import InstallCommand, read_install
from mlkiln.project.commands_shell import (
    CLOSE,
    LAUNCHER,
    OPEN,
    SCRIPT_SUFFIXES,
    SHELLS,
    has_placeholder,
    program_of,
    split_commands,
)
from mlkiln.project.instructions_text import Passages

_ELSEWHERE = "\0"  # stands in a path for a folder that is not the project's
_LONGEST_PATH = 500
_DEEPEST_COMMAND = 5  # of commands that are given to other commands
_SETUP_VERBS = ("install", "develop", "build_ext")
_CLONE_OPTIONS = ("-b", "--branch", "--depth", "-j", "--jobs", "-o", "--origin", "-c", "--config")
_LAUNCHING_MODULE = re.compile(r"[\w.]*distributed\.(?:launch|run)|[\w.]*commands\.launch|cProfile|i?pdb|mpi4py")
_TOOL_MODULES = ("venv", "virtualenv", "ensurepip", "pytest", "unittest", "ipykernel", "build")
_STANDS_FOR_THE_TOP = re.compile(r"(?:\$\{?\w++\}?|\$?\{[^{}]*+\}|<[^<>]*+>|/?path/to/[^/]++)(?:/|$)")


class CommandReader:
    def __init__(self, file: Path, passages: Passages, packages: Collection[str]) -> None:
        self.commands: list[InstallCommand] = []
        self.scripts: dict[str, None] = {}
        self._file = file
        self._passages = passages
        self._packages = packages
        self._clones: dict[str, str] = {}  # the folder of each `git clone`, and what it stands for
        self._folder = "."
        self._earlier_folder = "."
        self._stack: list[str] = []

    def read(self) -> None:
        blocks = []
        for block in self._passages.blocks:
            blocks.append([(number, words) for number, line in block for words in split_commands(line)])
        self._find_clones([words for commands in blocks for _, words in commands])
        for commands in blocks:
            self._folder = self._earlier_folder = "."
            self._stack = []
            for number, words in commands:
                self._follow(number, words, 0)

    def _find_clones(self, commands: list[list[str]]) -> None:
        """Take each clone for the project itself, unless there is a sign that it is another's."""
        repositories = {}
        for words in commands:
            if words[:2] != ["git", "clone"]:
                continue
            places = []
            for previous, word in pairwise(words[1:]):
                if not word.startswith("-") and previous not in _CLONE_OPTIONS:
                    places.append(word.rstrip("/"))
            if places:
                name = posixpath.basename(places[0]).removesuffix(".git")
                repositories[posixpath.basename(places[1]) if places[1:] else name] = name
        own_names = {_letters(word) for word in self._passages.title[:_LONGEST_PATH].split()[:1]}
        own_names |= {_letters(self._passages.title), _letters(self._file.absolute().parent.name)}
        clones_itself = any(_letters(name) in own_names for name in repositories.values())
        for folder, name in repositories.items():
            may_be_another = clones_itself or canonicalize_name(name) in self._packages
            is_another = may_be_another and _letters(name) not in own_names
            self._clones[folder] = _ELSEWHERE if is_another else "."

    def _follow(self, number: int, words: list[str], depth: int) -> None:
        if not words or depth > _DEEPEST_COMMAND:
            return
        program = program_of(words[0])
        arguments = words[1:]
        if program in (OPEN, "pushd"):
            self._stack.append(self._folder)
        if program in (CLOSE, "popd") and self._stack:
            self._folder = self._stack.pop()
        elif program in ("cd", "pushd"):
            self._change_folder(arguments[0] if arguments else "~")
        elif program == "python":
            self._follow_python(number, arguments, depth)
        elif program in SHELLS and arguments[:1] in (["-c"], ["-lc"]):
            for inner in split_commands(" ".join(arguments[1:2])):
                self._follow(number, inner, depth + 1)
        elif program == "uv" and arguments[:1] == ["pip"]:
            self._follow(number, arguments, depth + 1)
        elif program in SHELLS or LAUNCHER.fullmatch(program) or words[:2] in (["uv", "run"], ["conda", "run"]):
            self._follow_launcher(number, arguments, depth)
        elif words[0].endswith(SCRIPT_SUFFIXES):
            if words[0].startswith("./") or "".join(arguments).startswith("-"):  # else it is a list of files
                self._run(number, words)
        else:
            command = read_install(number, words, self._place)
            if command:
                self.commands.append(command)

    def _follow_python(self, number: int, arguments: list[str], depth: int) -> None:
        for index, word in enumerate(arguments):
            rest = arguments[index + 1 :]
            if word == "-c":
                return
            if word == "-m" and rest:
                if rest[0] == "pip":
                    self._follow(number, rest, depth + 1)
                elif _LAUNCHING_MODULE.fullmatch(rest[0]) or LAUNCHER.fullmatch(rest[0]):
                    self._follow_launcher(number, rest[1:], depth + 1)
                elif rest[0] not in _TOOL_MODULES:
                    self._run(number, [rest[0].removesuffix(".py").replace(".", "/") + ".py"])
                return
            if word.rstrip(".,").endswith(".py"):
                self._run(number, [word.rstrip(".,"), *rest])
                return

    def _follow_launcher(self, number: int, arguments: list[str], depth: int) -> None:
        """Find what it starts. Its own options need not be known for that."""
        for index, word in enumerate(arguments):
            rest = arguments[index + 1 :]
            if word.endswith(SCRIPT_SUFFIXES) and not word.startswith("-"):
                self._run(number, [word, *rest])
                return
            if program_of(word) in ("python", "pip"):
                self._follow(number, [word, *rest], depth + 1)
                return
            if word in ("-m", "--module") and rest and "." in rest[0]:
                self._follow(number, ["python", "-m", *rest], depth + 1)
                return

    def _run(self, number: int, words: list[str]) -> None:
        script = self._place(words[0])
        if script is None:
            return
        if posixpath.basename(script) != "setup.py":
            self.scripts[script] = None
        elif any(word.rstrip(".,") in _SETUP_VERBS for word in words):
            self.commands.append(InstallCommand(number, "pip", (), (), (posixpath.dirname(script) or ".",), ()))

    def _change_folder(self, written: str) -> None:
        folder = self._earlier_folder if written == "-" else self._folder_after(written)
        self._earlier_folder = self._folder
        if len(folder) > _LONGEST_PATH:
            folder = _ELSEWHERE
        # To leave the top is to return from the folder of an earlier block.
        self._folder = "." if set(folder.split("/")) == {".."} else folder

    def _folder_after(self, written: str) -> str:
        parts = written.split("/")
        is_in_the_project = self._folder != "." and self._exists(self._joined(written))
        for index, part in enumerate(parts):
            if part in self._clones and not is_in_the_project:
                return posixpath.normpath("/".join([self._clones[part], *parts[index + 1 :]]))
        top = _STANDS_FOR_THE_TOP.match(written)
        if top:
            return posixpath.normpath(written[top.end() :])
        if "dirname" in written:  # a script goes to its own folder
            return self._folder
        folder = self._joined(written)
        # The lines of one block are often alternatives, each of which starts at the top.
        if not self._exists(folder) and parts[0] not in ("", "..") and self._exists(written):
            return posixpath.normpath(written)
        return folder

    def _exists(self, folder: str) -> bool:
        return os.path.isdir(self._file.parent / folder)

    def _joined(self, path: str) -> str:
        if not path.startswith(("/", "~")):
            return posixpath.normpath(posixpath.join(self._folder, path))
        parts = posixpath.normpath(path[:_LONGEST_PATH]).split("/")
        for length in range(len(parts), 1, -1):
            source = self._passages.copies.get("/".join(parts[:length]))
            if source:
                return posixpath.normpath("/".join([source, *parts[length:]]))
        return _ELSEWHERE

    def _place(self, written: str) -> str | None:
        path = self._joined(written)
        first, _, rest = path.partition("/")
        if first in self._clones and self._folder == "." and not self._exists(first):
            path = posixpath.normpath(f"{self._clones[first]}/{rest}")
        if _ELSEWHERE in path or has_placeholder(path) or "://" in written or path.split("/")[0] in ("", ".."):
            return None
        return path


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())
