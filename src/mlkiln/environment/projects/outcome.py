"""What a solved project's plan says: which names to check, what could not be placed, and what can be done without."""

from collections.abc import Sequence

from mlkiln.base.errors import MlkilnError, StepFailed
from mlkiln.base.names import UsedName
from mlkiln.catalog.modules import load_module_data
from mlkiln.catalog.pythons import load_python_data
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.projects.evidence import providers_of
from mlkiln.environment.projects.placing import by_top, may_hold
from mlkiln.environment.solution import Solution
from mlkiln.environment.spec import Claim
from mlkiln.lock.environment import ProjectUse
from mlkiln.plan.hints import Hint, InstructiveFailure, hinted_requirements

_MOST_NAMED = 12


def use_of_project(solution: Solution, index: PackageIndex) -> tuple[ProjectUse, list[str]]:
    """Return what the lock keeps of the project, and warnings."""
    request = solution.request
    project = request.spec.the_project
    code = project.code
    needed = by_top(code.names)
    of_conda = [spec.split()[0] for spec in request.spec.conda_modules]
    tops = [top for top in needed if top not in load_python_data().backports]
    tops = [top for top in tops if not any(may_hold(name, top) for name in of_conda)]
    unplaced = sorted(set(tops) - providers_of(tops, solution, index).keys())
    stopped = {script for top in unplaced for script in code.scripts_needing.get(top.partition(".")[0], ())}
    # The rest is worth having if some script runs with it. Else the checks say that it does not do.
    is_excused = not project.has_given_entries and not stopped.issuperset(code.entries)
    given_up = hinted_requirements(request.hints, "does-without")
    names = []
    for top, used in needed.items():
        if not (is_excused and top in unplaced):
            names += [name for name in used if not any(map(name.starts_with, given_up))]
    use = ProjectUse(
        source=project.url or project.name,
        entries=tuple(code.entries),
        names=tuple(names),
        unplaced=tuple(unplaced),
        added=tuple(line.name for line in request.spec.requirements if line.claim == Claim.FIXED or not needed),
    )
    warnings = [_unplaced_in_words(needed[top][0], top, code.scripts_needing) for top in unplaced]
    return use, warnings + _of_other_files(solution, needed)


def _unplaced_in_words(name: UsedName, top: str, scripts: dict[str, list[str]]) -> str:
    line = load_module_data().not_on_the_index.get(top)
    fix = f"Its makers have it at {line}, which --add takes." if line else "If you know its package, --add that."
    stopped = ", ".join(scripts.get(name.top, ()))
    return f"{name.where} imports {top}, which no package of that time is known to have. {stopped} will not run. {fix}"


def _of_other_files(solution: Solution, needed: dict[str, list[UsedName]]) -> list[str]:
    absent = []
    for top, names in by_top(solution.request.spec.the_project.code.elsewhere).items():
        is_there = top in needed or top in load_python_data().backports
        if not is_there and not any(may_hold(name, top) for name in solution.packages):
            absent.append(f"{top} ({names[0].where})")
    if not absent:
        return []
    listing = ", ".join(absent[:_MOST_NAMED]) + ", and more" * (len(absent) > _MOST_NAMED)
    return [
        f"Nothing is installed for these imports, which no entry script always runs: {listing}. See --entry, --add."
    ]


def dispensable_lines(solution: Solution) -> dict[str, tuple[str, ...]]:
    """For each package, name the lines to leave out if it fails. There are none if the entry scripts need it."""
    request = solution.request
    claims = {line.name: line.claim for line in sorted(request.lines, key=lambda line: line.claim)}
    roots: dict[str, set[str]] = {name: set() for name in solution.packages}
    for root in claims.keys() & solution.packages.keys():
        for name in solution.required_by(root):
            roots[name].add(root)
    lines = {}
    for name, pulling in roots.items():
        if all(claims[root] <= Claim.LISTED for root in pulling):
            lines[name] = tuple(sorted(pulling))
        elif claims.get(name) == Claim.LISTED:  # another release may do better than its pin
            lines[name] = (name,)
    return lines


def without_the_culprits(
    error: MlkilnError, dispensable: dict[str, tuple[str, ...]], known: Sequence[Hint]
) -> MlkilnError:
    """Return the error with hints to leave out what has caused it, if that is all that is left to try."""
    hints: list[Hint] = []
    for failure in (error, *error.others):
        taught = failure.hints if isinstance(failure, InstructiveFailure) else ()
        first, *rest = failure.message.strip().splitlines()
        why = " ".join([first, *map(str.strip, rest[-1:])]).rstrip(":.")
        news = [hint for hint in taught if not hint.is_among(known)]
        news = news or hints_to_leave_out(failure.packages, why, dispensable)
        if not news:
            return failure
        hints += news
    if isinstance(error, InstructiveFailure):
        hints += error.hints
    return InstructiveFailure(
        StepFailed(error.message, *error.suggestions, details=error.details), list(dict.fromkeys(hints))
    )


def hints_to_leave_out(packages: Sequence[str], why: str, dispensable: dict[str, tuple[str, ...]]) -> list[Hint]:
    hints = []
    for package in packages:
        for name in dispensable.get(package, ()):
            evidence = f"{why}." if name == package else f"It requires {package}. {why}."
            hints.append(Hint(kind="left-out", package=name, version="", requirements=(), evidence=evidence))
    return hints
