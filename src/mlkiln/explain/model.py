"""The rows of the YAML files in this package."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from mlkiln.base.model import Model
from mlkiln.base.validation import load
from mlkiln.base.versions import Version

_HERE = Path(__file__).parent

# In the order of their findings:
#   error: always a finding.
#   general: true of many causes, so a finding only if there is no error.
#   notice: always a finding.
#   symptom: a finding only if there is none of those.
#   suspect: a possible cause, if the log goes on to fail and there is no error or notice.
#   aside: a possible cause, if there is no other finding and the log goes on neither to fail nor to succeed.
Strength = Literal["error", "general", "notice", "symptom", "suspect", "aside"]


class Signature(Model):
    says: tuple[str, ...] = ()  # wordings, any one of which is enough
    lacks: str = ""  # or a family of wordings under `lacking` in context.yaml,
    names: tuple[str, ...] = ()  # with regular expressions for what is lacking; if none, whatever no other lists
    on_line: tuple[str, ...] = ()  # one of these must be on the same line
    near: tuple[str, ...] = ()  # one of these must be close by
    unless_near: tuple[str, ...] = ()
    also_read: tuple[str, ...] = ()  # close by, and wanted only for their blanks
    when: str = ""  # a condition on the blanks and the facts
    implies: dict[str, str] = {}
    strength: Strength = "error"
    passing: bool = False  # no finding if the log goes on to succeed
    goes_on: bool = False  # the program goes on with the CPU, so before a later failure this is only a suspect
    when_harmless: bool = False  # it also looks at the lines that context.yaml calls harmless
    reads_traceback: bool = False  # for the blanks `raiser`, `caller` and `importing`
    explains: tuple[str, ...] = ()  # besides those of its cause
    summary: str = ""  # these replace the cause's own
    fix: str = ""
    command: str | None = None
    in_build: str | None = None  # empty: the fix holds there too


class Cause(Model):
    summary: str
    fix: str
    command: str = ""
    framework: str = ""  # the one that all its wordings belong to
    in_build: str = ""  # the fix inside an mlkiln build, which ignores the user's environment
    explains: tuple[str, ...] = ()  # causes that are mere follow-on errors beside this one
    passing: bool = False  # for all its signatures
    in_a_warning: Strength = "notice"  # what an error counts as on a line that is marked as a warning
    signatures: tuple[Signature, ...]


class CauseFile(Model):
    format: int = 1
    causes: dict[str, Cause]


class Errors(Model):
    cues: tuple[str, ...]
    telling: tuple[str, ...]
    vague: tuple[str, ...]


class Noise(Model):
    says: tuple[str, ...]
    why: str


class Context(Model):
    format: int = 1
    kinds: dict[str, str]
    facts: dict[str, tuple[str, ...]]
    lacking: dict[str, tuple[str, ...]]
    errors: Errors
    succeeded: tuple[str, ...]
    not_succeeded: tuple[str, ...]
    failed: tuple[str, ...]
    quoting: tuple[str, ...]
    harmless: tuple[str, ...]
    noise: tuple[Noise, ...]
    warning: tuple[str, ...]
    prefixes: tuple[str, ...]


class Phrases(Model):
    format: int = 1
    phrases: dict[str, str]


class FrameworkAdvice(Model):
    shown_by: str  # a regular expression for lower-cased text near a message
    words: tuple[str, ...]  # that show it anywhere in a log
    facts: tuple[str, ...] = ()  # that show it, even where the log has another's words too
    phrases: dict[str, str]  # in place of the general ones


class Frameworks(Model):
    format: int = 1
    shows_none: str
    general: dict[str, str]
    frameworks: dict[str, FrameworkAdvice]


class Milestones(Model):
    """Which release brought or dropped what, where the catalog does not say."""

    format: int = 1
    first_toolkit: dict[str, Version]
    last_toolkit: dict[str, Version]
    driver: dict[str, Version]
    gcc_of_symbol_version: dict[str, Version]
    nccl_of_symbol: dict[str, Version]


@dataclass(frozen=True)
class Signatures:
    causes: dict[str, Cause]
    context: Context
    frameworks: Frameworks
    milestones: Milestones
    phrases: dict[str, str]


@cache
def load_signatures() -> Signatures:
    causes: dict[str, Cause] = {}
    for path in sorted((_HERE / "signatures").glob("*.yaml")):
        causes |= load(path, CauseFile).causes
    return Signatures(
        causes=causes,
        context=load(_HERE / "context.yaml", Context),
        frameworks=load(_HERE / "frameworks.yaml", Frameworks),
        milestones=load(_HERE / "milestones.yaml", Milestones),
        phrases=load(_HERE / "phrases.yaml", Phrases).phrases,
    )
