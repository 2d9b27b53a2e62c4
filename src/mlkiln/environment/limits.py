"""Turns the limits that were learnt from names and failed checks into lines of a request."""

from dataclasses import replace

from packaging.requirements import Requirement

from mlkiln.environment.request import Request
from mlkiln.environment.spec import Claim, Line, NamedRequirement
from mlkiln.frameworks.library import framework_of

_CLAIMS = {"works-with": Claim.LEARNT, "imports-with": Claim.FIXED}


def with_learnt_limits(request: Request) -> Request:
    """They are lines, and not rules of the resolver, because they also bear on the choice of the Python."""
    constraints = list(request.spec.constraints)
    for hint in request.hints:
        if hint.kind not in _CLAIMS:
            continue
        text = hint.requirements[0]
        limit = NamedRequirement(Line.of_mlkiln(text), Requirement(text), claim=_CLAIMS[hint.kind])
        constraints = [line for line in constraints if line.claim > Claim.WISHED or not _is_on_the_same(line, limit)]
        constraints.append(limit)
    return replace(request, spec=replace(request.spec, constraints=constraints))


def _is_on_the_same(line: NamedRequirement, other: NamedRequirement) -> bool:
    framework = framework_of(line.name)
    return line.name == other.name or (framework is not None and framework is framework_of(other.name))
