"""Takes out of a step's output whatever depends on the folder, the machine, the time or an earlier run."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import BinaryIO, NamedTuple

from mlkiln.building.tree import Tree
from mlkiln.plan.model import TREE
from mlkiln.report.sorting import sorted_lines

LONGEST_LINE = 1 << 20  # a longer one is split

# The compiler cache replays warnings with the paths of whichever tree first compiled the file, so these match any
# tree and any prefix. A tree has a link to the prefix of each role.
_FOLDERS = r"(?:\.\.)?(?:/[\w.+@-]+){0,64}"
_ANY_TREE = re.compile(_FOLDERS + r"/builds/[\w.+-]+-[0-9a-f]{12}\b")
_ANY_PREFIX = re.compile(_FOLDERS + r"/prefixes/([a-z]+)-[0-9a-f]{12}\b(?:/toolkit\b)?")
# A folder counts only as the whole start of a path, which may follow -I, -L or -isystem without a space.
_PATH_START = r"(?:(?<![\w./+@-])|(?<=-[IL])|(?<=-isystem))"
_PATH_END = r"(?![\w+@-]|\.\w)"


class _Substitution(NamedTuple):
    needed: str  # text that a line must have, which is quicker to look for than the pattern
    pattern: re.Pattern[str]
    replacement: str


def _substitution(needed: str, pattern: str, replacement: str) -> _Substitution:
    return _Substitution(needed, re.compile(pattern), replacement)


_VARYING = (
    _substitution("\x1b", r"\x1b\[[0-9;]*[A-Za-z]", ""),  # colours
    _substitution(" done (", r"^(-- \w+ done) \([\d.]+s\)", r"\1"),  # how long CMake took
    _substitution("Linux-", r"\bLinux-\d[\w.+~-]*", "Linux-KERNEL"),
    _substitution("-- Up-to-date: ", r"^-- Up-to-date: ", "-- Installing: "),
    _substitution("cmake --build", r"(cmake --build .*?)(?: --)? (?:-j|--parallel) ?\d+", r"\1"),  # the job count
    # The random names of temporary files: CMake's, nvcc's, and those of GCC, Python and pip.
    _substitution("cmTC_", r"\bcmTC_[0-9a-f]{5}", "cmTC_XXXXX"),
    _substitution("TryCompile-", r"\bTryCompile-\w{6}", "TryCompile-XXXXXX"),
    _substitution("tmpxft_", r"\btmpxft_[0-9a-f]{8}_[0-9a-f]{8}(?:-\d+)?", "tmpxft_XXXXXX"),
    _substitution(
        "/tmp/", r"(\$TREE/tmp/(?:cc(?=\w{6}\.)|tmp(?=\w{8}\b)|pip-(?:[a-z]+-)+(?=\w{8}\b)))\w+", r"\1XXXXXX"
    ),
)
_INSTALLING = "-- Installing: "
_DROPPED = re.compile(
    r"-- Set (non-toolchain portion of )?runtime path of "  # only at the first install
    # setuptools words a deprecation by today's date.
    r"| +(By [\w-]+, you need to update your project|or your builds will no longer be supported)"
    r"| +(This deprecation is overdue|calls to avoid build errors in the future)"
)
_CMAKE_MESSAGE = re.compile(r"CMake (Deprecation )?(Warning|Error)\b")
_WRAPPED = re.compile(r"  \S")


def read_lines(file: BinaryIO, start: int, end: int) -> Iterator[str]:
    file.seek(start)
    while start < end and (line := file.readline(min(end - start, LONGEST_LINE))):
        start += len(line)
        yield line.decode(errors="backslashreplace")


class Normaliser:
    def __init__(self, tree: Tree) -> None:
        self._root = str(tree.root)
        folders = {str(tree.home.root): "$MLKILN_HOME"}
        toolkit = (tree / "cuda").resolve()
        # A toolkit of the builder's own. A distribution's is /usr, which means too many other things.
        if not toolkit.is_relative_to(tree.home.root) and str(toolkit) != "/usr":
            folders[str(toolkit)] = f"{TREE}/cuda"
        self._substitutions = []
        for folder, name in folders.items():
            self._substitutions.append(_substitution(folder, _PATH_START + re.escape(folder) + _PATH_END, name))
        self._substitutions += _VARYING

    def text(self, text: str) -> str:
        text = text.replace(self._root, TREE)
        if "/builds/" in text:
            text = _ANY_TREE.sub(TREE, text)
        if "/prefixes/" in text:
            text = _ANY_PREFIX.sub(rf"{TREE}/\1", text)
        for needed, pattern, replacement in self._substitutions:
            if needed in text:
                text = pattern.sub(replacement, text)
        return text

    def lines(self, lines: Iterable[str]) -> Iterator[str]:
        """Yield the lines normalised, each with a newline at its end."""
        plain = (self.text(line).rstrip() + "\n" for line in lines if not _DROPPED.match(line))
        for is_installing, group in groupby(_unwrapped(plain), key=lambda line: line.startswith(_INSTALLING)):
            if is_installing:  # CMake installs a folder's files in the file system's order
                yield from sorted_lines(group)
            else:
                yield from group


def _unwrapped(lines: Iterator[str]) -> Iterator[str]:
    """Join the lines of CMake's messages. Where it wraps them depends on the length of the paths in them."""
    in_message = False
    paragraph = ""
    for line in lines:
        if in_message and _WRAPPED.match(line) and len(paragraph) < LONGEST_LINE:
            paragraph += " " + " ".join(line.split())
            continue
        if paragraph:
            yield f" {paragraph}\n"
            paragraph = ""
        if not line[0].isspace():
            in_message = bool(_CMAKE_MESSAGE.match(line))
        yield line
    if paragraph:
        yield f" {paragraph}\n"
