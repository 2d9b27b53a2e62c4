"""Splits a line of shell as people write it for others: with prompts, placeholders and unquoted `>=`."""

import posixpath
import re

OPEN, CLOSE = "(", ")"

_PROMPT = re.compile(
    r"\s*+(?:\([\w.-]++\) *+(?=[$>%]))?(?:[\w.-]++@[\w.:~/-]++ ?[$#] |\$ |\$(?=[a-z]{2,7}3? )|>++|[!%])?"
)
_QUOTED = r"""'[^']*+'|"[^"]*+\""""
# Each bracket's search stops at the next of its kind, so no text is read again and again.
_TOKEN = re.compile(
    rf"""[;&|()]|(?:{_QUOTED}|\$\([^()]*+\)|<[A-Za-z][^<>]*+>|\{{[^{{}}]*+\}}|(?<=\w)&(?=\w+=)|[^\s;&|()])++"""
)
_PLACEHOLDER = re.compile(r"[${}`…]|<[A-Za-z]|\.\.\.|path/to\b|^\[", re.IGNORECASE)
_REDIRECTION = re.compile(r"[12]?>(?!=)|<(?![A-Za-z=])")
_ASSIGNMENT = re.compile(r"\w++=")
_PREFIXES = ("sudo", "env", "time", "nohup", "exec", "then", "do", "else", "RUN", "xvfb-run")
_VERSIONED = re.compile(r"(python|pip)[\d.]*+")
_INSTALLS = re.compile(r"(?:pip|uv|conda|mamba|micromamba|apt|apt-get|yum|dnf) (?:-|install|create|env|pip|update|run)")
_PLAIN_COMMANDS = ("cd", "pushd", "popd", "mkdir", "make", "wget", "curl", "export", "source", "unzip", "tar")
SCRIPT_SUFFIXES = (".py", ".sh", ".ipynb")
SHELLS = ("bash", "sh", "zsh", "source", ".")
# Programs that are given a script, or a whole command, after options of their own. Most are named like mpirun.
LAUNCHER = re.compile(
    r"\w+run|mpiexec|accelerate|deepspeed|sbatch|jupyter|ipython|streamlit|docker|singularity|apptainer|poetry|pipenv"
)


def split_commands(line: str) -> list[list[str]]:
    """List the words of each command, unquoted. A subshell's brackets count as commands."""
    prompt = _PROMPT.match(line)
    commands: list[list[str]] = [[]]
    is_redirected = False
    for token in _TOKEN.findall(line, prompt.end() if prompt else 0):
        if token.startswith("#"):
            break
        if token in (OPEN, CLOSE):
            commands += [[token], []]
            is_redirected = False
        elif token in (";", "&", "|"):
            commands.append([])
            is_redirected = False
        elif is_redirected or _REDIRECTION.match(token):
            is_redirected = True
        else:
            commands[-1].append(re.sub(_QUOTED, lambda match: match[0][1:-1], token))
    return [words for words in map(_without_prefixes, commands) if words]


def _without_prefixes(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        is_prefixs_option = index > 0 and word.startswith("-")
        if not (word in _PREFIXES or is_prefixs_option or _ASSIGNMENT.match(word)):
            return words[index:]
    return []


def program_of(word: str) -> str:
    """Return `pip` for `/usr/bin/pip3.7`."""
    name = posixpath.basename(word)
    versioned = _VERSIONED.fullmatch(name)
    return versioned[1] if versioned else name


def has_placeholder(word: str) -> bool:
    return bool(_PLACEHOLDER.search(word))


def is_command(line: str) -> bool:
    """Tell a command from a sentence, and from an entry such as `python 3.6` in a list of requirements."""
    commands = [words for words in split_commands(line) if words != [OPEN]]
    if not commands:
        return False
    first, *arguments = commands[0]
    program = program_of(first)
    if first.endswith(SCRIPT_SUFFIXES):
        return first.startswith("./") or "".join(arguments).startswith("--")
    if program in _PLAIN_COMMANDS:
        return len(arguments) <= 3
    if program == "python" or program in SHELLS or LAUNCHER.fullmatch(program):
        return any(word == "-m" or word.rstrip(".,").endswith(SCRIPT_SUFFIXES) for word in arguments)
    if program in ("git", "conda") and arguments[:1] in (["clone"], ["checkout"], ["submodule"], ["activate"]):
        return True
    return bool(_INSTALLS.match(" ".join([program, *arguments[:1]])))
