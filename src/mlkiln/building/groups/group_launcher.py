"""The launcher's part for the first member of a group. It runs without mlkiln, from a copy in the tree.

The first member's object gets the code of all, and the others' are empty, so the project's own rules stay as they are.
A member that does not compile in the group, or whose #if lines would go another way there, is compiled alone, and
`ld -r` joins the parts.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from typing import Any

Member = dict[str, Any]
Compile = Callable[[list[str], str, bool], int]  # of a command, a file for its errors, and whether only from the cache

_ATTEMPTS = 6
_LONG_AGO = 1_000_000_000  # seconds since 1970
_LINE_MARKER = re.compile(rb'\n# (\d+) "([^"\n]*)"[^\n]*')
# These say nothing of the group, and must not decide what the objects hold.
_TROUBLE = re.compile(
    r"Killed|signal \d|[Oo]ut of memory|memory exhausted|annot allocate|bad_alloc|No space left|[Qq]uota exceeded"
    r"|Input/output error|Stale file handle|annot fork|temporarily unavailable"
)
_WARNING_OPTION = re.compile(r"-W(?![lpa],)|-pedantic")
_HERE = os.path.dirname(__file__)


class Group:
    def __init__(self, argv: list[str], compile_file: Compile) -> None:
        self._argv, self._compile = argv, compile_file
        self._output, self._depfile, source = (argv[argv.index(each) + 1] for each in ("-o", "-MF", "-c"))
        self._is_cuda = source.endswith(".cu")
        # In the working folder, so that __FILE__ in each member is what it is alone.
        name = hashlib.sha256(os.fsencode(self._output)).hexdigest()[:16]
        self._source = f"group-{name}{'.cu' if self._is_cuda else '.cpp'}"

    def build(self, note: str) -> int:
        with open(note) as file:
            members: list[Member] = json.load(file)
        together, attempts = members, 0
        while len(together) > 1 and (attempts := attempts + 1) <= _ATTEMPTS:
            status, apart = self._attempt(together)
            if not apart:
                alone = [each for each in members if each not in together]
                return status or self._join(alone, has_group=True)
            together = [each for each in together if each not in apart]
        return self._join(members, has_group=False)

    def _attempt(self, members: list[Member]) -> tuple[int, list[Member]]:
        """The exit status, and the members to take out."""
        with open(self._source, "w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(group_source(members))
        # ninja takes an input that is newer than the command's start for an edit, and would run the command again.
        os.utime(self._source, (_LONG_AGO, _LONG_AGO))
        # A file is not the main one here, so it would get warnings that it does not get alone.
        argv = self._command(self._source, self._output)
        if not self._is_cuda:  # for nvcc, such a word may be the value of another option, or take one
            argv = [*(each for each in argv if not _WARNING_OPTION.match(each)), "-Wfatal-errors"]
        errors = self._output + ".errors"
        status = self._compile([*argv, "-w"], errors, True)  # what the cache holds has passed the check below
        if status and (apart := self._led_astray(members)):
            return status, apart
        status = status and self._compile([*argv, "-w"], errors, False)
        with open(errors, errors="replace") as file:
            text = re.sub(r"\x1b\[[0-9;]*[mK]", "", file.read())
        if status > 127 or (status and _TROUBLE.search(re.sub(r"(?m)^ .*", "", text))):  # not in quoted code
            sys.stderr.write(text)
            return status, []
        if status:
            os.replace(errors, self._output + ".clash")
        return status, blamed(members, text) if status else []

    def _command(self, source: str, output: str) -> list[str]:
        changes = {"-c": source, "-o": output, "-MT": output, "-MF": output + ".d"}
        changes["-MF"] = self._depfile if output == self._output else changes["-MF"]
        return [changes.get(before, word) for before, word in zip(["", *self._argv], self._argv, strict=False)]

    def _led_astray(self, members: list[Member]) -> list[Member]:
        """Those that test a macro of an earlier member's headers, and would take another branch for it."""
        if not any(each["tested"] for each in members[1:]):
            return []
        text, astray = self._preprocessed(self._source), []
        starts = [text.find(os.fsencode(f'"{each["source"]}"')) for each in members]
        for member, start in zip(members[1:], starts[1:], strict=True):
            changed = re.compile(rf"\n#(?:define|undef) (?:{'|'.join(member['tested'])})\b".encode())
            may_differ = member["tested"] and (start < 0 or changed.search(text, starts[0], start))
            if may_differ and active_lines(text, member) != active_lines(self._preprocessed(member["source"]), member):
                astray.append(member)
        return astray

    def _preprocessed(self, source: str) -> bytes:
        """Errors are left to the compile, which names the file at fault."""
        argv = re.sub(r"\0(-MD|-MMD|(-o|-c|-MT|-MF)\0[^\0]*)(?=\0|$)", "", "\0".join(self._argv))
        # nvcc preprocesses for one SM only.
        further = re.findall(r"\0(?:-gencode|--generate-code)[=\0][^\0]*", argv)[1:]
        for option in further:
            argv = "".join(argv.rsplit(option, 1))
        only = ["-Xcompiler=-dD"] if self._is_cuda else ["-fdirectives-only"]
        done = subprocess.run([*argv.split("\0"), "-w", "-E", *only, source], capture_output=True)
        errors = done.stderr.decode(errors="replace")
        if done.returncode < 0 or (done.returncode and _TROUBLE.search(errors)):
            raise SystemExit(errors or "Killed")
        return done.stdout

    def _join(self, alone: list[Member], *, has_group: bool) -> int:
        if not alone:
            return 0
        print(f"Compiled outside its group: {' '.join(each['source'] for each in alone)}", flush=True)
        parts = [each["output"] + ".alone.o" for each in alone]
        for member, part in zip(alone, parts, strict=True):
            if status := self._compile(self._command(member["source"], part), "", False):
                return status
        if has_group:
            parts.insert(0, self._output + ".group.o")
            os.replace(self._output, parts[0])
            os.replace(self._depfile, parts[0] + ".d")
        with open(self._depfile, "w", errors="surrogateescape") as file:
            file.write(f"{self._output}: {' '.join(map(_inputs_of, parts))}\n")
        status = subprocess.run([os.path.join(_HERE, "ld"), "-r", "-o", self._output, *parts]).returncode
        for part in parts:
            os.unlink(part)
            os.unlink(part + ".d")
        return status


def _inputs_of(output: str) -> str:
    with open(output + ".d", errors="surrogateescape") as file:
        return file.read().partition(": ")[2].replace("\\\n", " ").partition("\n")[0]


def group_source(members: list[Member]) -> str:
    lines = []
    for member in members:
        lines += [f'#pragma push_macro("{name}")' for name in member["macros"]]
        lines += [f'#include "{member["source"]}"']
        lines += [f'#pragma pop_macro("{name}")' for name in member["macros"]]
    return "\n".join(lines) + "\n"


def active_lines(preprocessed: bytes, member: Member) -> set[tuple[bytes, int]]:
    """Those of the member's own files that the preprocessor kept."""
    own = tuple(os.fsencode("/" + name) for name in member["files"])
    pieces, active = _LINE_MARKER.split(preprocessed), set()
    for number, file, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if (b"/" + file).endswith(own):
            active |= {(file, at) for at, line in enumerate(text.split(b"\n")[1:], int(number)) if line.strip()}
    return active


def blamed(members: list[Member], errors: str) -> list[Member]:
    """The last member that the first error names, since later errors may only follow from it. If it names none, all."""
    first = "".join(re.split(r"(?m)^(?=\S.*\berror\b)", errors)[:2])
    return [each for each in members if any(name in first for name in each["files"])][-1:] or members
