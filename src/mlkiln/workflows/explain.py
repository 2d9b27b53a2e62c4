"""Adds to an explanation what only the index knows: the last release that has a missing name."""

from contextlib import suppress
from dataclasses import replace

from packaging.utils import canonicalize_name

from mlkiln.base.errors import MlkilnError
from mlkiln.base.names import UsedName
from mlkiln.catalog.modules import load_module_data, names_of_packages_with, top_of
from mlkiln.environment.history import Release, history_of
from mlkiln.environment.nearest import file_to_read, nearest_release, shows
from mlkiln.explain import Explanation, Finding
from mlkiln.explain.changes import change_of
from mlkiln.explain.tracebacks import lacks_in_a_package, missing_in
from mlkiln.fetch.release_files import files_at
from mlkiln.fetch.releases import project_files
from mlkiln.fetch.site import Site
from mlkiln.inspection.names import Names

CAUSE = "version-drift"


def with_the_last_release(explanation: Explanation, site: Site) -> Explanation:
    """Leave it as it is if its first error is of another kind, or the index cannot tell."""
    if explanation.findings:
        finding = explanation.findings[0]
    elif explanation.first_error:
        summary = "The installed release lacks a name that the code uses."
        finding = Finding(CAUSE, explanation.first_error.line, explanation.first_error.text, summary, "")
    else:
        return explanation
    with suppress(MlkilnError):
        better = _with_its_release(finding, site)
        if better:
            return replace(explanation, findings=[better, *explanation.findings[1:]], first_error=None)
    return explanation


def _with_its_release(finding: Finding, site: Site) -> Finding | None:
    module, attribute = missing_in(finding.evidence)
    top = top_of(module)
    name = UsedName(module=module, attribute=attribute)
    packages = names_of_packages_with(top)
    # The names of the user's own modules are not for the index to see.
    if not packages and lacks_in_a_package(finding.evidence) and top not in load_module_data().usually_a_projects_own:
        packages = [canonicalize_name(top)]
    if not packages or name.dotted == top:
        return None
    package = packages[0]
    releases = history_of(project_files(package, site))

    def has(release: Release) -> bool:
        link = file_to_read(release)
        return link is not None and shows(Names(files_at(link, site)), name) is True

    nearest = nearest_release(releases, None, has)
    if nearest is None or nearest.release is releases[-1]:
        return None
    version = nearest.release.version
    # The table's own command knows what must move together with the package.
    command = finding.command if change_of(name.dotted) else f"pip install '{package}<={version}'"
    return replace(
        finding,
        fix=f"{nearest.in_words(package, name.dotted)}. {finding.fix}".strip(),
        command=command,
        facts=finding.facts | {"package": package, "last_release": str(version)},
    )
