"""Scans a C++ or CUDA file for what it would leave behind for the files that follow it in a group.

A group is a unity build: its files are included one after another in a single compiler run. A static function, an
alias or a macro of one file is then visible in the next, where it could silently change what a name means.

This is a scanner, not a parser. It reads no headers, takes all branches of each #if, and looks only at the statements
directly inside namespaces. It errs towards finding too much, which at worst keeps two files apart.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

# One pattern for all of these, so that whichever starts first wins: a // in a string starts no comment.
_COMMENT_OR_LITERAL = re.compile(
    r"//(?:\\\n|[^\n])*"  # a line comment, which a backslash continues
    r"|/\*.*?\*/"  # a block comment
    r'|R"(\w*)\(.*?\)\1"'  # a raw string: R"tag(...)tag"
    r'|(?m:^[ \t]*\#[ \t]*include[ \t]*["<][^">\n]*[">])'  # an #include, whose file name must not pass for a string
    r'|"(?:\\.|[^"\\\n])*"'  # a string
    r"|(?<![0-9a-fA-F])'(?:\\.|[^'\\\n])*'",  # a character, but not the digit separator of 1'000
    re.DOTALL,
)
# A preprocessor line. It captures the directive's name, and the rest with any continuation lines.
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.MULTILINE)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
# An identifier, a number, `::`, `->`, or any other single character. So `>>` closes two templates.
_TOKEN = re.compile(r"[A-Za-z_]\w*|\d[\w.']*|::|->|\S")
# An identifier that could refer to another file's declaration. The `size` of v.size, p->size and std::size cannot.
_MENTION = re.compile(r"(?<![\w.])(?<!->)(?<!std::)[A-Za-z_]\w*")
# What follows #include, if that names a source file and not a header. It captures the name.
_INCLUDED_SOURCE = re.compile(r"""\s*["<](.*\.(?:c|cc|cpp|cxx|cu))[">]""")
# These pragmas end with their statement, or only steer warnings. Any other, such as `pack`, may reach the next file.
_HARMLESS_PRAGMA = re.compile(
    r"\s*(omp|unroll|simd|ivdep|warning|clang|(nv_)?diag|p(ush|op)_macro|GCC (diagnostic|unroll|ivdep))"
)

# A file that mentions one of these can tell that it is included, or is a program of its own.
_NAMES_THAT_PREVENT_GROUPING = {"__BASE_FILE__", "__INCLUDE_LEVEL__", "main"}
# The keywords that can stand where a declared name does, as `decltype` in `decltype(x) y;`.
_KEYWORDS = {"const", "noexcept", "final", "decltype", "alignas", "static_assert", "try", "catch", "enum", "struct"}
# A declaration with one of these is not a plain function or variable that another file links to.
_NOT_LINKED = {"static", "inline", "constexpr", "template", "typedef", "struct", "class", "enum", "union", "__global__"}
# The tokens that can follow the name in a declaration.
_AFTER_A_NAME = {"(", "{", "[", ";", "=", ":", ",", "final"}
_CLOSING_BRACKET = {"(": ")", "{": "}", "[": "]"}
_ANONYMOUS = "?"  # stands for an anonymous namespace in a scope, as in ::at::?
_NOT_AN_ALIAS = ""  # in Outline.local_names, the meaning of a function, variable, type or enumerator


class _CannotGroupError(Exception):
    """The file must be compiled alone, or the scanner cannot follow it."""


@dataclass
class Outline:
    """What one source file declares and uses."""

    files: list[Path] = field(default_factory=list)  # itself, and the source files that it includes
    size: int = 0  # of those files, in characters
    macros: set[str] = field(default_factory=set)  # that it defines or undefines
    # Its #define and #undef lines before its last #include, which may configure a header, as "NAME directive text".
    prologue: list[str] = field(default_factory=list)
    tested: set[str] = field(default_factory=set)  # the names in its #if lines
    mentioned: set[str] = field(default_factory=set)  # the names in its code and its macros
    using_directives: set[str] = field(default_factory=set)  # its `using namespace` lines, each with its scope
    linked_names: set[str] = field(default_factory=set)  # the functions and variables that other files may link
    # All other names that it declares, each with its meanings. An alias means its scope and its text.
    local_names: dict[str, set[str]] = field(default_factory=dict)

    def may_precede(self, later: "Outline") -> bool:
        """Tell whether every name in `later` keeps its meaning when this file is compiled before it."""
        for name in self.local_names.keys() & later.mentioned:
            meanings = self.local_names[name]
            is_same_alias = _NOT_AN_ALIAS not in meanings and meanings == later.local_names.get(name)
            if not is_same_alias:
                return False
        if not self.using_directives <= later.using_directives:
            return False
        return self.linked_names.isdisjoint(later.local_names)


def outline_of(source: Path, include_folders: Sequence[Path]) -> Outline | None:
    """Return a file's outline, or None if the file must be compiled alone or the scanner cannot follow it."""
    outline = Outline()
    try:
        code = _Preprocessor(include_folders, outline).code_of(source)
        outline.mentioned.update(_MENTION.findall(code))
        has_stray_brace = _read_namespace(iter(_TOKEN.findall(code)), "", outline)
    except _CannotGroupError:
        return None
    if has_stray_brace or outline.mentioned & _NAMES_THAT_PREVENT_GROUPING:
        return None
    return outline


class _Preprocessor:
    """Takes the preprocessor's lines out of a file, and notes in the outline what they do."""

    def __init__(self, include_folders: Sequence[Path], outline: Outline) -> None:
        self._include_folders = include_folders
        self._outline = outline
        self._macro_lines: list[str] = []  # all so far, in the form of Outline.prologue

    def code_of(self, source: Path) -> str:
        """Return the text without comments and directives, with empty literals, and with included sources in place."""
        text = source.read_text(encoding="utf-8-sig", errors="replace")
        self._outline.files.append(source)
        self._outline.size += len(text)
        text = _COMMENT_OR_LITERAL.sub(_blanked, text)
        return _DIRECTIVE.sub(lambda match: self._read_directive(match[1], match[2], source), text)

    def _read_directive(self, directive: str, rest: str, source: Path) -> str:
        """Note a directive, and return the code that takes its place."""
        outline = self._outline
        names = _IDENTIFIER.findall(rest)
        if directive in ("define", "undef") and names:
            macro = names[0]
            outline.macros.add(macro)
            outline.mentioned.update(names)
            self._macro_lines.append(" ".join([macro, directive, *rest.split()]))
        elif directive.startswith(("if", "elif")):
            outline.tested.update(set(names) - {"defined"})
        elif directive == "line" or (directive == "pragma" and not _HARMLESS_PRAGMA.match(rest)):
            raise _CannotGroupError
        elif directive == "include":
            included = _INCLUDED_SOURCE.match(rest)
            if included:
                return self.code_of(self._find_included(included[1], source))
            outline.prologue = list(self._macro_lines)
        return ""

    def _find_included(self, name: str, includer: Path) -> Path:
        for folder in (includer.parent, *self._include_folders):
            path = folder / name
            if path.is_file():
                if path in self._outline.files:  # it is included twice, or includes itself
                    raise _CannotGroupError
                return path
        raise _CannotGroupError


def _blanked(match: re.Match[str]) -> str:
    """Return a space for a comment, an empty string literal for any literal, and an #include as it is."""
    text = match[0].lstrip()
    if text[0] == "#":
        return text
    if text[0] == "/":
        return " "
    return '""'


def _read_namespace(tokens: Iterator[str], scope: str, outline: Outline) -> bool:
    """Read the statements of a namespace. Return True if a brace ended it, and False if the file did."""
    # The statement so far. Of brackets it holds only the opening one: `int f(int x) {...}` gives `int f ( {`.
    head: list[str] = []
    for token in tokens:
        if token == "}":
            return True
        if token == "{" and _opens_scope(head):
            is_closed = _read_namespace(tokens, _inner_scope(scope, head), outline)
            if not is_closed:
                raise _CannotGroupError
            head = []
            continue
        head.append(token)
        if token in _CLOSING_BRACKET:
            inside = _read_to_closing_bracket(tokens, token)
            if token == "{" and _is_unscoped_enum(head):
                _note_enumerators(inside, outline)
        if token in ("{", ";"):
            _note_statement(head, scope, outline)
            head = []
    return False


def _opens_scope(head: list[str]) -> bool:
    """Tell whether a brace after these tokens opens a namespace or an `extern "C"` block."""
    follows_string = head[-1:] == ['"']
    return ("namespace" in head or follows_string) and "=" not in head


def _inner_scope(scope: str, head: list[str]) -> str:
    if "namespace" not in head:
        return scope  # what `extern "C"` holds belongs to the namespace around it
    name = "".join(head[head.index("namespace") + 1 :])
    return f"{scope}::{name or _ANONYMOUS}"


def _read_to_closing_bracket(tokens: Iterator[str], opening: str) -> list[str]:
    """Consume the tokens up to the bracket that closes `opening`, and return those in between."""
    closing = _CLOSING_BRACKET[opening]
    inside: list[str] = []
    depth = 1
    for token in tokens:
        if token == opening:
            depth += 1
        elif token == closing:
            depth -= 1
            if depth == 0:
                return inside
        inside.append(token)
    raise _CannotGroupError  # as when both branches of an #if open the same function


def _is_unscoped_enum(head: list[str]) -> bool:
    return "enum" in head and "class" not in head and "struct" not in head


def _note_enumerators(body: list[str], outline: Outline) -> None:
    """Note the first token and each one after a comma. An unscoped enum puts these names into its namespace."""
    for before, name in pairwise([",", *body]):
        if before == ",":
            outline.local_names[name] = {_NOT_AN_ALIAS}


def _note_statement(head: list[str], scope: str, outline: Outline) -> None:
    for position, token in enumerate(head):
        if token in ("using", "namespace"):
            _note_using(head[position:-1], scope, outline)
            return
    # In `static int a{1}, b{2};` a brace ends the statement early. The `static` is lost, so it is assumed.
    continues_a_declaration = head[0] == ","
    is_file_local = _ANONYMOUS in scope or "static" in head or continues_a_declaration
    if "operator" in head:
        is_member = head[head.index("operator") - 1] == "::"
        if is_file_local and not is_member:
            raise _CannotGroupError  # a later file would call it without naming it
        return
    is_forward_declaration = head[0] in ("struct", "class") and head[2:] == [";"]
    if is_forward_declaration and not is_file_local:
        return
    for name, after in _declared_names(head):
        is_constant = "const" in head and after != "("  # a const variable has internal linkage
        if is_file_local or is_constant or not _NOT_LINKED.isdisjoint(head):
            outline.local_names.setdefault(name, set()).add(_NOT_AN_ALIAS)
        else:
            outline.linked_names.add(name)


def _note_using(words: list[str], scope: str, outline: Outline) -> None:
    """Note `using namespace n`, `using n::name`, `using name = ...` or `namespace name = ...`."""
    # What an anonymous namespace holds is visible in the namespace around it.
    visible_in = scope.replace(f"::{_ANONYMOUS}", "")
    meaning = " ".join([visible_in, *words])
    if words[:2] == ["using", "namespace"]:
        outline.using_directives.add(meaning)
        return
    name = words[1] if "=" in words else words[-1]
    outline.local_names.setdefault(name, set()).add(meaning)


def _declared_names(head: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each name that a statement declares, with the token after it."""
    template_depth = 0
    is_in_initialiser = False
    for before, token, after in zip(["", *head], head, head[1:], strict=False):
        if is_in_initialiser:  # it only uses names, but a comma may start another declaration: int a = 1, b = 2;
            is_in_initialiser = token != ","
            continue
        if token == "<":
            template_depth += 1
        elif token == ">" and template_depth:
            template_depth -= 1
        if template_depth:
            continue
        if token in (":", "->"):
            return  # base classes or a return type follow, which only use names
        is_in_initialiser = token == "="
        if not token.isidentifier() or token in _KEYWORDS or after not in _AFTER_A_NAME:
            continue
        is_macro_call = after == "(" and (token.isupper() or token.startswith("__"))  # TEST(...), __attribute__(...)
        is_declared_elsewhere = before == "::"
        if not is_macro_call and not is_declared_elsewhere:
            yield token, after
