"""Follows the hints about wheels that need a newer glibc than their tags say. A plain `linux` tag says none."""

import copy
from collections.abc import Iterable
from dataclasses import replace

from mlkiln.base.versions import at_least, newest
from mlkiln.environment.constraints import Packages
from mlkiln.environment.families import added_line, without_variants
from mlkiln.environment.format_control import ALL
from mlkiln.environment.request import Request
from mlkiln.machine.system import PRIVATE_GLIBC
from mlkiln.plan.hints import Hint


def glibc_hints(hints: Iterable[Hint], beyond: str) -> list[Hint]:
    """Return the hints about the wheels that need more than this glibc."""
    return [hint for hint in hints if hint.kind == "needs-glibc" and not at_least(beyond, hint.requirements[0])]


def lacks_glibc(packages: Packages, request: Request) -> bool:
    """Tell whether one of these wheels is known not to load on the target's own glibc."""
    for hint in glibc_hints(request.hints, request.glibc):
        package = packages.get(hint.package)
        if package and package.wheels and package.version == hint.version:
            return True
    return False


def hints_to_compile(request: Request) -> dict[str, Hint]:
    """Return, by package, the hints about wheels for which even the private glibc is too old."""
    only_binary = request.spec.formats.only_binary
    found = {}
    for hint in glibc_hints(request.hints, newest(request.glibc, PRIVATE_GLIBC)):
        release = hint.version.partition("+")[0]
        lines = [line for line in request.spec.requirements if line.name == hint.package]
        is_asked_for = all(line.requirement.specifier.contains(hint.version) or line.pin == release for line in lines)
        if is_asked_for and not only_binary.intersection((hint.package, ALL)):
            found[hint.package] = hint
    return found


def with_sources_for_unfit_wheels(request: Request) -> Request:
    """Return a request that takes the same releases of those packages from their sources."""
    hints = hints_to_compile(request)
    if not hints:
        return request
    spec = without_variants(request.spec, lambda line: line.name in hints)
    spec.formats = copy.deepcopy(spec.formats)
    for name, hint in hints.items():
        spec.formats.apply("no-binary", name)
        pin = f"{name}=={hint.version.partition('+')[0]}"
        spec.constraints.append(added_line(pin))
    return replace(request, spec=spec)
