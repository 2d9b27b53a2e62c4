"""What a failed build or check has taught. A hint is an input of the next plan, and is stored in its lock."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from packaging.requirements import Requirement

from mlkiln.base.errors import StepFailed
from mlkiln.base.model import Model
from mlkiln.catalog.modules import package_with

HintKind = Literal[
    "builds-with",
    "runs-with",
    "imports",
    "is-named",
    "compiles",
    "released-by",
    "needs-glibc",
    "needs-library",
    "imports-with",
    "works-with",
    "does-without",
    "left-out",
]


class Hint(Model):
    kind: HintKind  # what was learnt
    package: str  # the one whose failure showed it
    version: str  # that package's release
    requirements: tuple[str, ...]  # what it needs; its real name; its glibc; a limit; or the packages held back
    day: str = ""  # for `released-by`, the last day on which those may have been released
    evidence: str = ""  # for a limit, or for what is given up: what was seen, as a sentence

    @property
    def subject(self) -> str:
        """The name that the package has once the hint is followed."""
        return self.requirements[0] if self.kind == "is-named" else self.package

    @property
    def is_a_guess(self) -> bool:
        return self.kind == "compiles"

    def repeats(self, other: "Hint") -> bool:
        """Tell whether an attempt with the other hint has tried this one. A release goes back in time only once."""
        if self.kind == other.kind == "released-by":
            return (self.package, self.version) == (other.package, other.version)
        return self.model_copy(update={"evidence": ""}) == other.model_copy(update={"evidence": ""})

    @property
    def is_a_limit(self) -> bool:
        return self.kind in ("imports-with", "works-with")

    def overlaps(self, other: "Hint") -> bool:
        """Tell whether following the other hint may make this one needless."""
        return self.repeats(other) or (other.is_a_limit and self.package == other.package)

    def is_kept_by(self, releases: Mapping[str, str]) -> bool:
        """`releases` has the version of each member of a plan, which may have had to give a limit up."""
        if not self.is_a_limit or self.package not in releases:
            return True
        return Requirement(self.requirements[0]).specifier.contains(releases[self.package], prereleases=True)

    def is_among(self, others: Iterable["Hint"]) -> bool:
        return any(map(self.repeats, others))

    def in_words(self) -> str:
        release = f"{self.package} {self.version}"
        requirements = ", ".join(self.requirements)
        if self.kind == "builds-with":
            return f"{release} also needs {requirements} to build, which only running its build script showed."
        if self.kind == "runs-with":
            return f"{release} also requires {requirements}, which only building it showed."
        if self.kind == "imports":
            return f"{release} imports {requirements} without saying so, so that is added."
        if self.kind == "is-named":
            return f"The project in {self.package} is named {requirements}, which only building it showed."
        if self.kind == "compiles":
            return f"{release} seems to run a compiler of its own, so it is built with the target's toolchain."
        if self.kind == "needs-glibc":
            return f"The wheel of {release} needs glibc {requirements}, which its name does not say."
        if self.is_a_limit:
            return f"Held to {requirements}: {self.evidence}"
        if self.kind == "does-without":
            return f"{release} lacks {requirements}, so the code fails if it gets there. {self.evidence}"
        if self.kind == "left-out":
            return f"{self.package} is left out, as no entry script needs it and it fails. {self.evidence}"
        if self.kind == "needs-library":
            return f"{release} opens {requirements}, so that is taken from conda-forge."
        return f"{release} failed to import, so its dependencies are taken as released by {self.day}: {requirements}."


class InstructiveFailure(StepFailed):
    """A failure that another plan may avoid, if it is made with these hints."""

    def __init__(self, failure: StepFailed, hints: Sequence[Hint]) -> None:
        self.hints = tuple(hints)
        stored = [hint.model_dump(mode="json", exclude_defaults=True) for hint in hints]
        super().__init__(failure.message, *failure.suggestions, details={**failure.details, "hints": stored})
        self.packages = failure.packages


def hinted_requirements(hints: Iterable[Hint], kind: HintKind) -> list[str]:
    requirements: list[str] = []
    for hint in hints:
        if hint.kind == kind:
            requirements += hint.requirements
    return requirements


def undeclared_import(name: str, version: str, module: str) -> Hint | None:
    """Return the hint for a release that failed for want of a module, if it is known which package has that."""
    package = package_with(module)
    if package is None or package == name:
        return None
    return Hint(kind="imports", package=name, version=version, requirements=(package,))
