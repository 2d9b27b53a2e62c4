"""Lists the checks of a project's environment: each name that its entry scripts import or use. None of them is run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mlkiln.base.distributions import Distribution
from mlkiln.base.names import UsedName
from mlkiln.catalog.modules import top_of
from mlkiln.explain.tracebacks import ASKED_FOR
from mlkiln.lock.environment import EnvironmentLock, ProjectUse
from mlkiln.verify import names_script
from mlkiln.verify.modules import holder_of
from mlkiln.verify.uses import Use


def with_the_projects_names(
    uses: Sequence[Use], project: ProjectUse, lock: EnvironmentLock, installed: Mapping[str, Distribution]
) -> list[Use]:
    """Put them in the place of the imports of whole packages, most of which the project may never make."""
    by_top: dict[str, list[UsedName]] = {}
    for name in project.names:
        by_top.setdefault(top_of(name.dotted), []).append(name)
    checks = []
    for top, names in by_top.items():
        member = lock.member(holder_of(top, installed) or "")
        checks.append(Use(f"uses-{top}", member, script_using(names), is_an_import=True))
    return [*checks, *(use for use in uses if not use.is_an_import or use.package in project.added)]


def script_using(names: Sequence[UsedName]) -> str:
    imports = [(name.module, name.attribute) for name in names if name.is_imported]
    attributes = [(name.module, name.attribute) for name in names if not name.is_imported]
    return f"{Path(names_script.__file__).read_text()}\nuse_all({[imports, attributes]!r}, {ASKED_FOR!r})\n"
