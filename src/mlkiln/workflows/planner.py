"""Reads what a command names, a list or a project, and plans its environment with whatever hints there are."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime

from mlkiln.base.errors import BadInput, MlkilnError
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.indexes import with_the_lists_indexes
from mlkiln.environment.offline import digest_of_inputs
from mlkiln.environment.plan import Planned, make_environment_plan
from mlkiln.environment.projects.reading import open_checkout, read_project
from mlkiln.environment.reading import add_packages, read_spec, spec_of_the_site
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.target import target_of_build
from mlkiln.options import EnvironmentOptions, as_list
from mlkiln.plan.hints import Hint


class Planner:
    def __init__(self, spec: EnvironmentSpec, options: EnvironmentOptions, supplier: Supplier) -> None:
        self.spec = spec
        self.target = target_of_build(options, load_catalog())
        self.inputs = digest_of_inputs(spec, self.target)
        self._options = options
        self._supplier = supplier
        self._last: Planned | None = None

    def plan(self, hints: Sequence[Hint]) -> Planned:
        if self._last and _are_the_same(self._last.hints, hints):  # as after a repair, which has tried its hints
            return self._last
        spec = self.spec.copy()
        supplier, listed = with_the_lists_indexes(self._supplier, spec)
        planned = make_environment_plan(spec, self.target, self._options, hints, supplier, self._last)
        planned.plan = planned.plan.model_copy(update={"listed": listed, "inputs": self.inputs})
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
def open_planner(options: EnvironmentOptions, supplier: Supplier) -> Iterator[Planner]:
    if options.requirements and options.project:
        raise BadInput("--requirements does not go with --project.", "Keep one of them. --add takes further packages.")
    if options.entry and not options.project:
        raise BadInput("--entry goes only with --project.", "Name the repository that has the script.")
    with ExitStack() as stack:
        spec = spec_of_the_site(supplier.site)
        if options.project is not None:
            add_packages(spec, as_list(options.add))
            checkout = stack.enter_context(open_checkout(options.project, supplier))
            read_project(checkout, as_list(options.entry), spec)
        elif options.requirements:
            read_spec(options.requirements, spec)
            add_packages(spec, as_list(options.add))
        else:
            raise BadInput("No list of packages was given.", "Pass --requirements FILE, or --project DIR.")
        if options.as_of is not None:
            spec.as_of = _day_in(options.as_of)
            spec.why_as_of = "as --as-of says"
        yield Planner(spec, options, supplier)


def _day_in(text: str) -> str:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise BadInput(f"--as-of {text} is not a date.", "Write it like 2021-06-30.") from None
    return str(min(day, datetime.now(UTC).date()))


def _are_the_same(hints: Sequence[Hint], others: Sequence[Hint]) -> bool:
    return set(hints) == set(others)
