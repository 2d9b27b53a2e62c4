"""What a C++ or CUDA file would leave behind for a file that follows it in one compiler run.

It reads the text, all branches of each #if, and errs towards finding too much.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

_NOT_CODE = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|(?m:^[ \t]*\#[ \t]*include[ \t]*["<][^">\n]*[">])"""
    r"""|"(?:\\.|[^"\\\n])*"|(?<![0-9a-fA-F])'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.MULTILINE)
_TOKEN = re.compile(r"[A-Za-z_]\w*|\d[\w.']*|::|->|\S")
_MENTION = re.compile(r"(?<![\w.])(?<!->)(?<!std::)[A-Za-z_]\w*")
_INCLUDED_SOURCE = re.compile(r"""\s*["<](.*\.(?:c|cc|cpp|cxx|cu))[">]""")
# These pragmas end with their statement, or only steer warnings.
_PASSING_PRAGMA = re.compile(
    r"\s*(omp|unroll|simd|ivdep|warning|clang|(nv_)?diag|p(ush|op)_macro|GCC (diagnostic|unroll|ivdep))"
)
_KNOWS_ITS_PLACE = {"__BASE_FILE__", "__INCLUDE_LEVEL__", "main"}
_KEYWORDS = {"const", "noexcept", "final", "decltype", "alignas", "static_assert", "try", "catch", "enum", "struct"}
_UNSHARED = {"static", "inline", "constexpr", "template", "typedef", "struct", "class", "enum", "union", "__global__"}
_CLOSING = {"(": ")", "{": "}", "[": "]"}


class _CannotShareError(Exception):
    pass


@dataclass
class Outline:
    files: list[Path] = field(default_factory=list)  # itself, and the source files that it includes
    size: int = 0
    macros: set[str] = field(default_factory=set)  # that it defines or undefines
    prologue: list[str] = field(default_factory=list)  # such lines before an #include, as "NAME directive text"
    tested: set[str] = field(default_factory=set)  # the names in its #if lines
    mentioned: set[str] = field(default_factory=set)
    opened: set[str] = field(default_factory=set)  # its `using namespace` lines, each with its scope
    shared: set[str] = field(default_factory=set)  # the functions and variables that other files may link
    own: dict[str, set[str]] = field(default_factory=dict)  # all other names; for an alias, with what it stands for

    def may_precede(self, later: "Outline") -> bool:
        """Whether no name of `later` could come to mean something else."""
        seen = self.own.keys() & later.mentioned
        are_same_aliases = all("" not in self.own[name] and self.own[name] == later.own.get(name) for name in seen)
        return are_same_aliases and self.opened <= later.opened and self.shared.isdisjoint(later.own)


def outline_of(source: Path, include_folders: Sequence[Path]) -> Outline | None:
    """None for a file that must be compiled alone, or that cannot be followed."""
    outline = Outline()
    try:
        code = _without_directives(source, include_folders, outline, [])
        outline.mentioned |= set(_MENTION.findall(code))
        tokens = iter(_TOKEN.findall(code))
        if _read_scope(tokens, "", outline):
            return None
    except _CannotShareError:
        return None
    return None if outline.mentioned & _KNOWS_ITS_PLACE else outline


def _without_directives(source: Path, folders: Sequence[Path], outline: Outline, defined: list[str]) -> str:
    def blank(match: re.Match[str]) -> str:
        text = match[0].lstrip()
        return text if text[0] == "#" else " " if text[0] == "/" else '""'

    def note(match: re.Match[str]) -> str:
        directive, rest = match[1], match[2]
        names = re.findall(r"[A-Za-z_]\w*", rest)
        if directive in ("define", "undef") and names:
            outline.macros.add(names[0])
            outline.mentioned.update(names)
            defined.append(" ".join([names[0], directive, *rest.split()]))
        elif directive.startswith(("if", "elif")):
            outline.tested.update(set(names) - {"defined"})
        elif directive == "line" or (directive == "pragma" and not _PASSING_PRAGMA.match(rest)):
            raise _CannotShareError
        elif directive == "include":
            if included := _INCLUDED_SOURCE.match(rest):
                places = (folder / included[1] for folder in (source.parent, *folders))
                if not (found := next(filter(Path.is_file, places), None)) or found in outline.files:
                    raise _CannotShareError
                return _without_directives(found, folders, outline, defined)
            outline.prologue = list(defined)
        return ""

    text = source.read_text(encoding="utf-8-sig", errors="replace")
    outline.files.append(source)
    outline.size += len(text)
    return _DIRECTIVE.sub(note, _NOT_CODE.sub(blank, text))


def _read_scope(tokens: Iterator[str], scope: str, outline: Outline) -> bool:
    """Reads the statements of a namespace. True if a brace ended it. A nameless one is `?` in `scope`."""
    head: list[str] = []  # of the statement, without what its brackets hold
    for token in tokens:
        if token == "}":
            return True
        if token == "{" and ("namespace" in head or head[-1:] == ['"']) and "=" not in head:
            name = ("".join(head[head.index("namespace") + 1 :]) or "?") if "namespace" in head else ""
            if not _read_scope(tokens, f"{scope}::{name}" if name else scope, outline):
                raise _CannotShareError
            head = []
            continue
        head.append(token)
        inside = _skipped(tokens, token) if token in _CLOSING else []
        if token == "{" and "enum" in head and not {"class", "struct"} & set(head):
            for before, name in pairwise([",", *inside]):
                outline.own |= {name: {""}} if before == "," else {}
        if token in "{;":
            _note_statement(head, scope, outline)
            head = []
    return False


def _skipped(tokens: Iterator[str], opening: str) -> list[str]:
    inside: list[str] = []
    depth, closing = 1, _CLOSING[opening]
    for token in tokens:
        depth += (token == opening) - (token == closing)
        if not depth:
            return inside
        inside.append(token)
    raise _CannotShareError


def _note_statement(head: list[str], scope: str, outline: Outline) -> None:
    if keyword := next((word for word in head if word in ("using", "namespace")), None):
        words = head[head.index(keyword) : -1]
        meaning = f"{scope.replace('::?', '')} {' '.join(words)}"
        if words[:2] == ["using", "namespace"]:
            outline.opened.add(meaning)
        else:
            outline.own.setdefault(words[1] if "=" in words else words[-1], set()).add(meaning)
        return
    is_hidden = "?" in scope or "static" in head
    if "operator" in head:
        if is_hidden and head[head.index("operator") - 1] != "::":
            raise _CannotShareError  # it would be called without being named
        return
    if not is_hidden and head[0] in ("struct", "class") and head[2:] == [";"]:
        return
    for name, after in _declared(head):
        if is_hidden or not _UNSHARED.isdisjoint(head) or ("const" in head and after != "("):
            outline.own.setdefault(name, set()).add("")
        else:
            outline.shared.add(name)


def _declared(head: list[str]) -> Iterator[tuple[str, str]]:
    """Each name with the token after it. One with `::` before it is declared elsewhere."""
    angles = 0
    for before, token, after in zip(["", *head], head, head[1:], strict=False):
        angles += (token == "<") - (token == ">")
        if not angles and token in ("=", ":", "->"):
            return
        is_macro = (token.isupper() or token.startswith("__")) and after == "("
        is_name = token.isidentifier() and token not in _KEYWORDS and not is_macro
        if is_name and not angles and before != "::" and (after in "({[;=:," or after == "final"):
            yield token, after
