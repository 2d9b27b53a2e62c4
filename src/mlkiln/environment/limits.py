"""Turns the limits that were learnt from names and failed checks into lines of a request."""

from dataclasses import replace

from packaging.requirements import Requirement

from mlkiln.environment.request import Request
from mlkiln.environment.spec import ADDED, Claim, Line, NamedRequirement
from mlkiln.frameworks.library import framework_of

_CLAIMS = {"works-with": Claim.LEARNT, "imports-with": Claim.FIXED}


def with_learnt_limits(request: Request) -> Request:
    """They are lines, and not rules of the resolver, because they also bear on the choice of the Python."""
    constraints = list(request.spec.constraints)
    for hint in request.hints:
        if hint.kind not in _CLAIMS:
            continue
        text = hint.requirements[0]
        if any(
            line.line.file == ADDED and line.name == hint.package and line.pin for line in request.spec.requirements
        ):
            continue  # the checks will tell whether the user is right
        limit = NamedRequirement(Line.of_mlkiln(text), Requirement(text), claim=_CLAIMS[hint.kind])
        constraints = [line for line in constraints if not _gives_way(line, limit)]
        constraints.append(limit)
    return replace(request, spec=replace(request.spec, constraints=constraints))


def _gives_way(line: NamedRequirement, other: NamedRequirement) -> bool:
    """Tell a wish that is about the same package as a limit, and may be against it."""
    if line.claim > Claim.WISHED or (line.pin and "*" not in line.pin and other.admits(line.pin)):
        return False
    framework = framework_of(line.name)
    return line.name == other.name or (framework is not None and framework is framework_of(other.name))
