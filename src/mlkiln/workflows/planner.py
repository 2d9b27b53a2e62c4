"""Reads what a command names, a list or a project, and plans its environment with whatever hints there are."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from datetime import UTC, date, datetime
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.distributions import installed_in, site_packages
from mlkiln.base.errors import BadInput, MlkilnError
from mlkiln.base.requirements import parse_requirements
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.indexes import with_the_lists_indexes
from mlkiln.environment.locked import add_what_is_locked, with_what_stays
from mlkiln.environment.offline import digest_of_inputs
from mlkiln.environment.plan import Planned, make_environment_plan
from mlkiln.environment.projects.reading import open_checkout, read_project
from mlkiln.environment.reading import add_packages, read_spec, spec_of_the_site
from mlkiln.environment.spec import ADDED, EnvironmentSpec
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import ENVIRONMENT_LOCK, EnvironmentLock, read_environment_lock
from mlkiln.lock.fit import require_glibc_here
from mlkiln.machine.target import target_of_build
from mlkiln.options import EnvironmentOptions, TargetOptions, as_list, flag_of
from mlkiln.plan.hints import Hint
from mlkiln.wheelhouse.house import Wheelhouse

log = logging.getLogger(__name__)


class Planner:
    def __init__(
        self,
        spec: EnvironmentSpec,
        options: EnvironmentOptions,
        supplier: Supplier,
        locked: EnvironmentLock | None = None,
    ) -> None:
        self.spec = spec
        self.locked = locked  # the installation that --add adds to
        if locked:
            self.target = locked.target.model_copy(update={"python": locked.python})
            self.inputs = locked.inputs
        else:
            self.target = target_of_build(options, load_catalog())
            self.inputs = digest_of_inputs(spec, self.target)
        self.wheelhouse = Wheelhouse(options, supplier)
        self._options = options
        self._supplier = supplier
        self._last: Planned | None = None

    def plan(self, hints: Sequence[Hint], *, anew: bool = False) -> Planned:
        if (
            self._last and not anew and _are_the_same(self._last.hints, hints)
        ):  # as after a repair, which has tried its hints
            return self._last
        spec = self.spec.copy()
        supplier, listed = with_the_lists_indexes(self._supplier, spec)
        planned = make_environment_plan(spec, self.target, self._options, hints, supplier, self.wheelhouse, self._last)
        planned.plan = planned.plan.model_copy(update={"listed": listed, "inputs": self.inputs})
        if self.locked:
            planned.plan = with_what_stays(self.locked, planned.plan, spec)
        self._last = planned
        return planned

    def follows(self, hints: Sequence[Hint], news: Sequence[Hint]) -> bool:
        """Tell whether there is a plan with these further hints that keeps to their limits."""
        try:
            plan = self.plan([*hints, *news]).plan
        except MlkilnError:
            return False
        releases = {member.name: member.version for member in plan.members}
        return all(hint.is_kept_by(releases) for hint in news)


@contextmanager
def open_planner(options: EnvironmentOptions, supplier: Supplier, prefix: Path | None = None) -> Iterator[Planner]:
    """`prefix` is the installation that is to be changed."""
    if options.requirements and options.project:
        raise BadInput("--requirements does not go with --project.", "Keep one of them. --add takes further packages.")
    if options.entry and not options.project:
        raise BadInput("--entry goes only with --project.", "Name the repository that has the script.")
    log.info("Reading %s", options.project or options.requirements or prefix or "the request")
    with ExitStack() as stack:
        spec = spec_of_the_site(supplier.site)
        locked = None
        if options.project is not None:
            add_packages(spec, as_list(options.add))
            checkout = stack.enter_context(open_checkout(options.project, supplier))
            read_project(checkout, as_list(options.entry), spec)
        elif options.requirements:
            read_spec(options.requirements, spec)
            add_packages(spec, as_list(options.add))
        elif options.add and prefix:
            locked = _read_installation(spec, prefix, options)
        else:
            raise BadInput("No list of packages was given.", "Pass --requirements FILE, or --project DIR.")
        if options.as_of is not None:
            spec.as_of = _day_in(options.as_of)
            spec.why_as_of = "as --as-of says"
        planner = Planner(spec, options, supplier, locked)
        if prefix and not locked:
            _keep_later_additions(spec, prefix)
        yield planner


def _read_installation(spec: EnvironmentSpec, prefix: Path, options: EnvironmentOptions) -> EnvironmentLock:
    file = (prefix / "current" / ENVIRONMENT_LOCK).resolve()
    if not file.is_file():
        raise BadInput(f"{prefix} is no installation of a list or a project.", "Pass --requirements or --project too.")
    for flag in fields(TargetOptions):
        if getattr(options, flag.name):
            advice = "The installation keeps its target. For another, install its list again."
            raise BadInput(f"--add alone does not go with {flag_of(flag.name)}.", advice)
    lock = read_environment_lock(file)
    require_glibc_here(lock.glibc, file)
    add_what_is_locked(spec, lock, file)
    add_packages(spec, as_list(options.add))
    named = {line.name for line in spec.requirements if line.line.file == ADDED}
    earlier = [text for text in (lock.asked.added if lock.asked else ()) if _name_in(text) not in named]
    spec.added_later = list(dict.fromkeys([*earlier, *as_list(options.add)]))
    return lock


def _keep_later_additions(spec: EnvironmentSpec, prefix: Path) -> None:
    """Ask again for what --add has added to the installation, unless it was uninstalled or the list names it now."""
    try:
        lock = read_environment_lock(prefix / "current" / ENVIRONMENT_LOCK)
    except BadInput:
        return
    installed = installed_in(site_packages(prefix / "current/env", lock.python))
    listed = {line.name for line in spec.requirements}
    for text in lock.asked.added if lock.asked else ():
        name = _name_in(text)
        if not name or (name in installed and name not in listed):
            log.info("Keeping %s, which --add has added.", text)
            add_packages(spec, [text])
            spec.added_later.append(text)


def _name_in(text: str) -> str:
    """Return an empty string for a path or a URL."""
    return "".join(canonicalize_name(each.name) for each in parse_requirements([text]))


def _day_in(text: str) -> str:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise BadInput(f"--as-of {text} is not a date.", "Write it like 2021-06-30.") from None
    return str(min(day, datetime.now(UTC).date()))


def _are_the_same(hints: Sequence[Hint], others: Sequence[Hint]) -> bool:
    return set(hints) == set(others)
