"""Reads and writes the first lines of a script, which name the program that runs it."""

import os
import re
import shlex

_LONGEST_FIRST_LINE = 127  # before Linux 5.1: https://man7.org/linux/man-pages/man2/execve.2.html
# What pip, uv and rattler write where a plain first line would not do.
_THROUGH_THE_SHELL = re.compile(rb"""#!/bin/sh\n'''exec' (.+) "\$0" "\$@"(?:\n' '''| #''')\n""")
_ENCODING = re.compile(rb"[ \t]*#.*coding[:=].*")


def with_program_moved(script: bytes, olds: "list[bytes]", new: bytes, way_up: bytes, *, portable: bool) -> bytes:
    """If the script's program lies in one of `olds`, name the one in `new`. `way_up` leads there from the script."""
    match = _THROUGH_THE_SHELL.match(script)
    if match:
        command = b" ".join(map(os.fsencode, shlex.split(os.fsdecode(match[1]))))
        body = script[match.end() :]
    else:
        first_line, _, body = script.partition(b"\n")
        command = first_line[2:].strip()
    for old in olds:
        if not command.startswith(old + b"/"):
            continue
        inside = command[len(old) :]
        first_line = b"#!" + new + inside
        if portable or len(first_line) > _LONGEST_FIRST_LINE or re.search(rb"\s", new):
            return _relative_start(way_up + inside, body)
        return first_line + b"\n" + body
    return script


def _relative_start(command: bytes, body: bytes) -> bytes:
    """Let the shell find the program from the script's own place.

    After a form feed, the shell reads a command that fails and then the real one, while Python reads a comment.
    The usual string in its place would become the docstring, and forbid `from __future__` after the real one.
    """
    program, _, argument = command.partition(b" ")
    words = [b'exec "$(command -p dirname -- "$(command -p readlink -f -- "$0")")"/' + program, argument]
    if os.path.basename(program).startswith(b"perl"):
        words.append(b"-x")  # it would hand a script with that first line back to the shell
        body = b"#!perl\n" + body
    words.append(b'"$0" "$@"')
    ending = b" " if _ENCODING.match(body) else b"\n"  # an encoding counts only in the first two lines
    return b"#!/bin/sh\n\f#/ 2>/dev/null || " + b" ".join(filter(None, words)) + ending + body
