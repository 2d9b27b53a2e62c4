"""Records in an output folder the results of checks that ran after its build."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError

from mlkiln.base.files import write_text
from mlkiln.report.finished import FinishedBuild
from mlkiln.report.junit import junit_with_checks
from mlkiln.report.manifest import MANIFEST, UNVERIFIED, Manifest
from mlkiln.report.previous_build import own_folder
from mlkiln.verify.results import CheckResult, completed, outcome_of

log = logging.getLogger(__name__)


def record_checks(build: FinishedBuild, checks: Sequence[CheckResult], *, is_of_the_wheel: bool) -> Manifest:
    """Return the new manifest. A failure in an installation may be that installation's, so the wheel is not blamed."""
    old = build.manifest
    if not is_of_the_wheel and any(check.status == "failed" for check in checks):
        return old
    names = {check.name for check in checks}
    results = (*completed(checks, old.checks), *(check for check in old.checks if check.name not in names))
    new = old.with_results(results, outcome_of(results, build.lock.plan))
    if new == old:
        return new
    try:
        _rewrite(build.out, old, new)
    except OSError as error:
        log.warning("Cannot record the results in %s: %s.", build.out, error.strerror)
        return new.model_copy(update={"wheel": old.wheel})
    return new


def _rewrite(out: Path, old: Manifest, new: Manifest) -> None:
    for before, after in zip(old.products, new.products, strict=True):
        if before != after and (out / before).exists():
            own_folder(out / UNVERIFIED)
            (out / before).rename(out / after)
    write_text(out / MANIFEST, new.text())
    junit = out / "junit.xml"
    with suppress(FileNotFoundError, ParseError):
        write_text(junit, junit_with_checks(junit.read_text("utf-8"), new))
