"""Compiles a group as a unity build, when the launcher is asked for the object of the group's first member.

It runs without mlkiln, from a copy in the tree.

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

# An entry of the group's note, as forming.py writes it: source, output, files, macros and tested.
Member = dict[str, Any]
# It takes a command, a file for its errors, and whether to ask only the cache. It returns the exit status.
Compile = Callable[[list[str], str, bool], int]

_ATTEMPTS = 6
_LONG_AGO = 1_000_000_000  # seconds since 1970
# The preprocessor's `# 12 "file.cpp" 2`, which says where the lines after it come from. It captures 12 and file.cpp.
_LINE_MARKER = re.compile(rb'\n# (\d+) "([^"\n]*)"[^\n]*')
# These failures say nothing of the group, and must not decide what the objects hold.
_MACHINE_TROUBLE = re.compile(
    r"Killed|signal \d|[Oo]ut of memory|memory exhausted|annot allocate|bad_alloc|No space left|[Qq]uota exceeded"
    r"|Input/output error|Stale file handle|annot fork|temporarily unavailable"
)
# -Wl, -Wp, and -Wa, are not about warnings: they pass options on to the linker, the preprocessor and the assembler.
_WARNING_OPTION = re.compile(r"-W(?![lpa],)|-pedantic")
_HERE = os.path.dirname(__file__)


class Group:
    """Builds a group's object, given the compile command of its first member."""

    def __init__(self, argv: list[str], compile_file: Compile) -> None:
        self._argv = argv
        self._compile = compile_file
        self._output = argv[argv.index("-o") + 1]
        self._depfile = argv[argv.index("-MF") + 1]
        self._is_cuda = argv[argv.index("-c") + 1].endswith(".cu")
        name = hashlib.sha256(os.fsencode(self._output)).hexdigest()[:16]
        suffix = ".cu" if self._is_cuda else ".cpp"
        # In the working folder, so that __FILE__ in each member is what it is alone.
        self._source = f"group-{name}{suffix}"

    def build(self, note: str) -> int:
        """Compile together as many of the note's members as can be, and the rest alone. Return the exit status."""
        with open(note) as file:
            members: list[Member] = json.load(file)
        together = members
        for _ in range(_ATTEMPTS):
            if len(together) <= 1:
                break
            status, to_take_out = self._attempt(together)
            if to_take_out:
                together = _without(together, to_take_out)
            elif status:
                return status
            else:
                return self._compile_alone_and_join(_without(members, together), has_group=True)
        return self._compile_alone_and_join(members, has_group=False)

    def _attempt(self, members: list[Member]) -> tuple[int, list[Member]]:
        """Compile these members as one file. Return the exit status, and the members to take out before a new try."""
        with open(self._source, "w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(group_source(members))
        # ninja takes an input that is newer than the command's start for an edit, and would run the command again.
        os.utime(self._source, (_LONG_AGO, _LONG_AGO))
        argv = self._group_command()
        errors_file = self._output + ".errors"
        # The cache is asked first, since what it holds has passed the check of the #if lines.
        status = self._compile(argv, errors_file, True)
        if status:
            diverging = self._taking_other_branches(members)
            if diverging:
                return status, diverging
            status = self._compile(argv, errors_file, False)
        with open(errors_file, errors="replace") as file:
            errors = re.sub(r"\x1b\[[0-9;]*[mK]", "", file.read())  # without the terminal's colour codes
        if not status:
            return 0, []
        was_killed = status > 127
        diagnostics = re.sub(r"(?m)^ .*", "", errors)  # indented lines quote code, which may hold any words
        if was_killed or _MACHINE_TROUBLE.search(diagnostics):
            sys.stderr.write(errors)
            return status, []
        os.replace(errors_file, self._output + ".clash")
        return status, blamed(members, errors)

    def _group_command(self) -> list[str]:
        """Return the command for the group's source, with warnings off.

        A member is not the main file there, so it would get warnings that it does not get alone.
        """
        argv = self._command(self._source, self._output)
        if self._is_cuda:  # for nvcc, a word like -Wall may be the value of another option, or take one
            return [*argv, "-w"]
        argv = [word for word in argv if not _WARNING_OPTION.match(word)]
        return [*argv, "-Wfatal-errors", "-w"]

    def _command(self, source: str, output: str) -> list[str]:
        """Return the first member's command, with another source and another object."""
        depfile = self._depfile if output == self._output else output + ".d"
        new_values = {"-c": source, "-o": output, "-MT": output, "-MF": depfile}
        command = []
        previous = ""
        for word in self._argv:
            command.append(new_values.get(previous, word))
            previous = word
        return command

    def _taking_other_branches(self, members: list[Member]) -> list[Member]:
        """List the members that test a macro of an earlier member's headers, and would take another branch for it."""
        testing = [member for member in members[1:] if member["tested"]]
        if not testing:
            return []
        together = self._preprocessed(self._source)
        group_start = _start_of(members[0], together)
        diverging = []
        for member in testing:
            start = _start_of(member, together)
            macros = "|".join(member["tested"])
            sets_tested_macro = re.compile(rf"\n#(?:define|undef) (?:{macros})\b".encode())
            if start >= 0 and not sets_tested_macro.search(together, group_start, start):
                continue  # this saves a run of the preprocessor
            alone = self._preprocessed(member["source"])
            if active_lines(together, member) != active_lines(alone, member):
                diverging.append(member)
        return diverging

    def _preprocessed(self, source: str) -> bytes:
        """Return the preprocessor's output, with the #define and #undef lines kept.

        Errors in the code are left to the compile, which names the file at fault.
        """
        # No argument can hold a NUL. So once they are joined by it, a pattern can match an option with its value.
        command = "\0".join(self._argv)
        # Drop the source, the object, and the options that write the list of headers.
        command = re.sub(r"\0(-MD|-MMD|(-o|-c|-MT|-MF)\0[^\0]*)(?=\0|$)", "", command)
        # nvcc preprocesses for one SM only, so drop each -gencode but the first.
        gencodes = re.findall(r"\0(?:-gencode|--generate-code)[=\0][^\0]*", command)
        for gencode in gencodes[1:]:
            command = "".join(command.rsplit(gencode, 1))  # from the end, since it may equal the first
        keep_macros = "-Xcompiler=-dD" if self._is_cuda else "-fdirectives-only"
        done = subprocess.run([*command.split("\0"), "-w", "-E", keep_macros, source], capture_output=True)
        errors = done.stderr.decode(errors="replace")
        if done.returncode < 0 or (done.returncode and _MACHINE_TROUBLE.search(errors)):
            raise SystemExit(errors or "Killed")
        return done.stdout

    def _compile_alone_and_join(self, alone: list[Member], *, has_group: bool) -> int:
        """Compile these members one by one, and join their objects, and the group's if there is one, into one."""
        if not alone:
            return 0
        sources = " ".join(member["source"] for member in alone)
        print(f"Compiled outside its group: {sources}", flush=True)
        parts = []
        for member in alone:
            part = member["output"] + ".alone.o"
            status = self._compile(self._command(member["source"], part), "", False)
            if status:
                return status
            parts.append(part)
        if has_group:
            group_part = self._output + ".group.o"
            os.replace(self._output, group_part)
            os.replace(self._depfile, group_part + ".d")
            parts.insert(0, group_part)
        with open(self._depfile, "w", errors="surrogateescape") as file:
            inputs = " ".join(_inputs_of(part) for part in parts)
            file.write(f"{self._output}: {inputs}\n")
        status = subprocess.run([os.path.join(_HERE, "ld"), "-r", "-o", self._output, *parts]).returncode
        for part in parts:
            os.unlink(part)
            os.unlink(part + ".d")
        return status


def _without(members: list[Member], unwanted: list[Member]) -> list[Member]:
    return [member for member in members if member not in unwanted]


def _start_of(member: Member, preprocessed: bytes) -> int:
    """Return where the first line marker names the member's source, or -1 if none does."""
    return preprocessed.find(os.fsencode(f'"{member["source"]}"'))


def _inputs_of(output: str) -> str:
    """Return the files that an object was made from: what follows the colon in the first rule of its depfile."""
    with open(output + ".d", errors="surrogateescape") as file:
        after_target = file.read().partition(": ")[2]
    return after_target.replace("\\\n", " ").partition("\n")[0]


def group_source(members: list[Member]) -> str:
    """Return the text of a file that includes each member, and after each undoes the macros that the member set."""
    lines = []
    for member in members:
        for macro in member["macros"]:
            lines.append(f'#pragma push_macro("{macro}")')
        lines.append(f'#include "{member["source"]}"')
        for macro in member["macros"]:
            lines.append(f'#pragma pop_macro("{macro}")')
    return "\n".join(lines) + "\n"


def active_lines(preprocessed: bytes, member: Member) -> set[tuple[bytes, int]]:
    """Return the lines of the member's own files that the preprocessor kept, each as its file and its number."""
    own_files = tuple(os.fsencode("/" + name) for name in member["files"])
    # After the text before the first marker, the pieces come in threes: a line number, a file, and the text there.
    pieces = _LINE_MARKER.split(preprocessed)
    active = set()
    for first_number, file, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if not (b"/" + file).endswith(own_files):
            continue
        lines = text.split(b"\n")[1:]  # the text starts with the end of the marker's line
        for number, line in enumerate(lines, int(first_number)):
            if line.strip():
                active.add((file, number))
    return active


def blamed(members: list[Member], errors: str) -> list[Member]:
    """Return the last member that the first error names, or all members if it names none.

    Later errors are ignored, since they may only follow from the first.
    """
    # Split before each unindented line with the word "error". The first piece has the "In file included from" lines.
    pieces = re.split(r"(?m)^(?=\S.*\berror\b)", errors)
    first_error = "".join(pieces[:2])
    for member in reversed(members):
        if any(name in first_error for name in member["files"]):
            return [member]
    return members
