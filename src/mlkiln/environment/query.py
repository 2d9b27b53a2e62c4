"""Puts a request as a question to the resolver, with nothing of mlkiln's own in it yet."""

from mlkiln.base.errors import BadInput
from mlkiln.base.requirements import supports_python
from mlkiln.base.resolution import Conflict, Provided, Query
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.environment.request import DirectPackage, Request
from mlkiln.environment.spec import NamedRequirement


def first_query(request: Request, python: str, glibc: str) -> Query:
    """`python` is a series such as 3.9, or a release such as 3.9.23."""
    spec = request.spec
    lines = (*spec.requirements, *spec.constraints)
    by_name: dict[str, list[DirectPackage]] = {}
    for package in request.direct:
        by_name.setdefault(package.name, []).append(package)
    return Query(
        python=python,
        glibc=glibc,
        requirements=[str(line.requirement) for line in sorted(spec.requirements, key=_turn)],
        provided=[_provided(packages) for packages in by_name.values()],
        constraints=[str(line.requirement) for line in spec.constraints],
        only_wheels=sorted(spec.formats.only_binary),
        only_sources=sorted(spec.formats.no_binary),
        as_of=spec.as_of,
        prereleases=spec.prereleases,
        prereleases_of=sorted({line.name for line in lines if line.requirement.specifier.prereleases}),
    )


def require_fit(package: DirectPackage, python: str, glibc: str) -> None:
    """Raise Conflict if the package is for another Python or glibc. The resolver sees only its requirements."""
    file = package.artifact.file
    if package.source is None and not best_wheel([file], python, glibc):
        raise Conflict(f"{file} is not for Python {python} on x86-64 Linux with glibc {glibc}.", names=[package.name])
    if not supports_python(package.metadata.requires_python, python):
        raise Conflict(f"{package.name} requires Python {package.metadata.requires_python}.", names=[package.name])


def _turn(line: NamedRequirement) -> int:
    """pip settles the lines with an upper bound first, and these get their newest releases. uv goes by the order."""
    is_bounded = any(clause.operator in ("==", "===", "<", "<=", "~=") for clause in line.requirement.specifier)
    return 0 if is_bounded else 1


def _provided(namesakes: list[DirectPackage]) -> Provided:
    """Join the lines that give one package."""
    first = namesakes[0]
    extras: set[str] = set()
    for package in namesakes:
        if package.artifact.sha256 != first.artifact.sha256:
            lines = [str(first.reference.line), str(package.reference.line)]
            raise BadInput("\n  ".join([f"{first.name} is given in two places:", *lines]), "Keep one of them.")
        extras.update(package.reference.extras)
    return Provided(
        first.metadata,
        sorted(extras),
        is_required=not all(package.reference.is_constraint for package in namesakes),
        is_version_known=first.source is None or first.source.is_version_known,
    )
