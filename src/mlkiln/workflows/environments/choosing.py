"""From a list of packages to the route of each, with nothing large fetched."""

import logging
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from packaging.requirements import Requirement

from mlkiln.audit.torch import expected_torch
from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url
from mlkiln.base.errors import BadInput, MlkilnError, NoSolution, Unavailable
from mlkiln.base.versions import at_least, numbers, release_of
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import known_package, load_packages
from mlkiln.fetch import pypi
from mlkiln.fetch.download import local_path
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.uv import TOOLS, Conflict, Resolved, Resolver, Uv
from mlkiln.lock.environment import EnvironmentLock, Member
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.machine.model import Target
from mlkiln.machine.system import glibc_version
from mlkiln.machine.target import target_of_build
from mlkiln.options import ListOptions, PlanOptions, ToolchainOptions
from mlkiln.plan.model import Plan, Torch
from mlkiln.plan.render import local_artifact
from mlkiln.recipe.lists import read_list
from mlkiln.recipe.lists.model import Placed, Wanted, Wishes
from mlkiln.recipe.lists.pip_file import read_pip_lines
from mlkiln.recipe.project import applies
from mlkiln.workflows.environments.index import PRIVATE_GLIBC, Index, best_wheel, sort_out_condas, use_the_lists_pages
from mlkiln.workflows.environments.solving import Found, Solver
from mlkiln.workflows.environments.sources import Surveyed, is_a_wheel, survey, wheel_name
from mlkiln.workflows.environments.torch_builds import FAMILY, NAME_A_MIRROR, TorchBuilds, check_family
from mlkiln.workflows.packages import refuse_old_cards
from mlkiln.workflows.planning import plan_package

log = logging.getLogger(__name__)

_PYTHONS_TRIED = 4


@dataclass(frozen=True)
class Draft:
    """An environment whose members are chosen. Its lock still lacks Python, the libraries and the toolchains."""

    lock: EnvironmentLock
    programs: tuple[str, ...]  # conda-forge's specs
    compiled: dict[str, str]  # what --package takes, by name
    toolchain: ToolchainOptions

    def build_plan(self, name: str, torch: Torch | None) -> Plan:
        values = {each.name: getattr(self.toolchain, each.name) for each in fields(ToolchainOptions)}
        options = replace(PlanOptions(**values), python=self.lock.python, package=self.compiled[name])
        if torch and not at_least(self.lock.glibc, torch.glibc):
            options = replace(options, glibc=self.lock.private_glibc)
        return plan_package(options, (), fetches=False, chosen=torch and torch.model_copy(update={"requires": ()}))

    def expected_plans(self) -> dict[str, Plan]:
        """Before torch has been fetched. None, if the tables do not know it."""
        torch = self.lock.member("torch")
        expected = expected_torch(torch.artifact) if torch and torch.is_wheel else None
        return {name: self.build_plan(name, expected) for name in self.compiled if expected or not torch}


def choose(options: ListOptions, toolchain: ToolchainOptions, supplier: Supplier, also: Iterable[str] = ()) -> Draft:
    """`also` are requirements that the list's packages have turned out to have."""
    if options.requirements is None:
        raise BadInput("No list of packages was given.", "Pass --requirements FILE.")
    wishes = read_list(options.requirements)
    if not (wishes.wanted or wishes.placed or wishes.problems or wishes.programs):
        raise BadInput("\n  ".join([f"{options.requirements} names no package.", *wishes.notes]), "Check the file.")
    target = target_of_build(toolchain, load_catalog())
    supplier.home.indexes.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=supplier.home.indexes) as scratch:
        chooser = _Chooser(wishes, target, supplier, Path(scratch), options.torch_index, list(also))
        name = "-".join(re.findall(r"[A-Za-z0-9]+", options.requirements.stem)) or "environment"
        return chooser.draft(name, toolchain)


@dataclass
class _Chooser:
    wishes: Wishes
    target: Target
    supplier: Supplier
    scratch: Path
    torch_index: str | None
    also: list[str]
    sources: dict[tuple[str, str], Surveyed] = field(default_factory=dict)
    placed: dict[str, tuple[Placed, Surveyed | None]] = field(default_factory=dict)  # by name; None for a wheel

    def __post_init__(self) -> None:
        oldest = load_catalog().host.sysroots[0]
        # The environment is checked here too.
        self.glibc = min(self.target.glibc or oldest, glibc_version() or "99", key=numbers)
        if not at_least(self.glibc, oldest):
            raise NoSolution(f"An environment needs glibc {oldest}, not {self.glibc}.", "Use a container.")
        self.index = Index(self.supplier)
        self.torch = TorchBuilds(self.wishes, self.target, self.supplier.site, self.torch_index)

    def draft(self, name: str, toolchain: ToolchainOptions) -> Draft:
        self._read_the_lines()
        uv = Uv(self.supplier.solve_conda(TOOLS, self.glibc), self.supplier)
        self.resolver = Resolver(uv, self.supplier.site, self.supplier.site.pip, self.scratch)
        log.info("Choosing releases for the target")
        solver, found = self._solve()
        members = [self._member(each, solver) for each in found.values()]
        sources = {each.name: self._source_of(found[each.name], solver) for each in members if not each.is_wheel}
        tools = sorted({line for each in sources.values() if each.is_pure for line in each.builds_with})
        lock = EnvironmentLock(
            environment=name,
            target=self.target,
            python=solver.python,
            glibc=self.glibc,
            private_glibc=None if solver.glibc == self.glibc else solver.glibc,
            members=tuple(members),
            packages={"uv": list(uv.packages), "build": self._build_tools(tools, solver)},
            notes=(*self.wishes.notes, *self._torch_notes(members)),
        )
        compiled = {name: each.package for name, each in sources.items() if not each.is_pure}
        return Draft(lock, tuple(self.wishes.programs), compiled, toolchain)

    def _read_the_lines(self) -> None:
        wishes, limits = self.wishes, self.supplier.site.pip.get("constraint", "").split()
        for file in filter(Path.is_file, map(Path, limits)):
            read_pip_lines(file, list(enumerate(file.read_text(errors="replace").splitlines(), 1)), wishes, limits=True)
        use_the_lists_pages(wishes, self.supplier)
        check_family(wishes)
        sort_out_condas(wishes, self.supplier)
        for each in (each for each in wishes.wanted if not each.requirement.marker):
            try:
                self._refuse_old_cards(each)
            except NoSolution as error:
                without = f"The rest can be installed without line {each.line.number}."
                wishes.refuse(each.line, error.message, *error.suggestions, without, kind=NoSolution)
        for placed in wishes.placed:
            if applies(Requirement(f"x; {placed.marker}" if placed.marker else "x"), self.target.python or "3.11"):
                try:
                    self._place(placed)
                except MlkilnError as error:
                    wishes.refuse(placed.line, error.message, *error.suggestions, kind=type(error))
        if wishes.problems:
            self.index.name_the_missing(wishes)
        wishes.raise_problems()

    def _refuse_old_cards(self, wanted: Wanted) -> None:
        """By its newest release, if that must be compiled. A wheel is judged by what it holds."""
        if any(row.sm and row.name == wanted.name for row in load_packages()):
            for version in (pypi.name_and_version(file)[1] for file in self.index.files(wanted.requirement)[:1]):
                if not self.index.wheels(Requirement(f"{wanted.name}=={version}")):
                    refuse_old_cards(
                        known_package(wanted.name, release_of(version)), version, PlanOptions(), self.target
                    )

    def _place(self, placed: Placed) -> None:
        if not is_a_wheel(placed.place):
            source = survey(placed.place, self.target, self.supplier)
            self.placed[source.name] = placed, source
            if placed.is_editable and not (source.is_pure and source.artifact.path):
                why = "it is compiled" if source.artifact.path else "it is not a folder of yours"
                self.wishes.note(placed.line, f"installed as a copy and not as editable, as {why}")
            return
        try:
            self.placed[pypi.name_and_version(wheel_name(placed.place))[0]] = placed, None
        except ValueError:
            raise BadInput("that is not the name of a wheel.", "Give it back its original name.") from None
        if python := re.search(r"-cp3(\d+)-cp3", wheel_name(placed.place)):
            self.wishes.python &= f"==3.{python[1]}.*"

    def _lines(self) -> list[str]:
        lines = [str(each.requirement) for each in self.wishes.wanted]
        for name, (placed, source) in self.placed.items():
            path = pypi.write_stand_in(name, source.version, self.scratch, source.requires) if source else placed.place
            url = Path(path).as_uri() if str(path).startswith("/") else self.supplier.site.settings.rewritten(str(path))
            lines.append(f"{name}{f'[{chr(44).join(placed.extras)}]' if placed.extras else ''} @ {url}")
        return [*lines, *self.also]

    def _solve(self) -> tuple[Solver, Found]:
        """The pins are looked up one by one only if the first Python leaves something to complain of."""
        wishes, asked = self.wishes, self.target.python
        first = self.index.pythons(wishes, asked, (each for each in wishes.wanted if each.name == "torch"))[0]
        with suppress(NoSolution):
            solver, found = self._solve_for([first], self._lines())
            if not any(self._has_other_wheels(each) for each in found.values()):
                return solver, found
        self.index.name_the_missing(wishes)
        wishes.raise_problems()
        pythons = self.index.pythons(wishes, asked, wishes.wanted)[:_PYTHONS_TRIED]
        try:
            return self._solve_for(pythons, self._lines())
        except NoSolution as refusal:
            if not self.torch.unreachable:
                raise
            raise Unavailable(
                f"{self.torch.cannot_be_reached}\n{refusal.message}", self._from_pypi(pythons), NAME_A_MIRROR
            ) from None

    def _has_other_wheels(self, package: Resolved) -> bool:
        return not package.wheels and bool(self.index.wheels(Requirement(f"{package.name}=={package.version}")))

    def _solve_for(self, pythons: list[str], lines: list[str]) -> tuple[Solver, Found]:
        limits, refusals = [str(each.requirement) for each in self.wishes.constraints], []
        for python in pythons:
            for glibc in sorted({self.glibc, max(self.glibc, PRIVATE_GLIBC, key=numbers)}, key=numbers):
                solver = Solver(
                    self.resolver, self.index, self.torch, self.target, python, glibc, lines, limits, self.sources
                )
                try:
                    return solver, solver.solve()
                except Conflict as conflict:
                    refusal = solver.refusal(conflict)
            refusals.append(refusal)
        raise refusals[0]

    def _from_pypi(self, pythons: list[str]) -> str:
        """What would resolve with torch's own release, and any patch release of its companions."""
        plain = [re.sub(r"^(torch\w*==[\d.]+)\+\w+", r"\1", line) for line in self._lines()]
        loose = [re.sub(r"^(torch(?:vision|audio)==\d+\.\d+)\.\d+", r"\1.*", line) for line in plain]
        wanted = [
            replace(each, requirement=Requirement(line)) for each, line in zip(self.wishes.wanted, loose, strict=False)
        ]
        self.torch = replace(self.torch, wishes=replace(self.wishes, wanted=wanted, pages=[], cuda=None))
        with suppress(MlkilnError):
            solver, found = self._solve_for(pythons, loose)
            pins = " and ".join(f"{name}=={found[name].version}" for name in FAMILY if name in found)
            torch = expected_torch(self._member(found["torch"], solver).artifact) if "torch" in found else None
            return f"PyPI's {pins}{f' (CUDA {torch.cuda})' if torch else ''} would resolve, and run on this target."
        return ""

    def _source_of(self, package: Resolved, solver: Solver) -> Surveyed:
        return self.placed.get(package.name, (None, None))[1] or solver.source_of(package.name, package.version)

    def _member(self, package: Resolved, solver: Solver) -> Member:
        name, (placed, own_source) = package.name, self.placed.get(package.name, (None, None))
        lines = [each for each in self.wishes.wanted if each.name == name and applies(each.requirement, solver.python)]
        limits = [
            f"{limit}: {why}" for limit, why in solver.why.items() if re.match(rf"{re.escape(name)}(<|==)", limit)
        ]
        limits = limits if name != "torch" else []
        if package.wheels and not own_source:
            artifact = self._artifact(package, solver)
            reason = "A wheel for the target."
            if not best_wheel([artifact.file], solver.python, self.glibc):
                reason = f"A wheel for glibc {glibc_of_tag(artifact.file)}, on the private glibc."
            elif day := self.resolver.last_days.get(name):
                reason = f"As of {day}: what requires it does not import with today's releases."
            elif name in solver.only_wheels:
                reason = "The newest release with a wheel for the target."
            if name == "torch" and (torch := expected_torch(artifact)) and torch.sms:
                reason += f" It has CUDA {torch.cuda}, and code for SM {', '.join(torch.sms)}."
            member = Member(name=name, version=package.version, route="index", reason=reason, artifact=artifact)
        else:
            source = self._source_of(package, solver)
            reason = (
                "Its source is pure Python." if source.is_pure else "It has no wheel for the target, so it is compiled."
            )
            member = Member(
                name=name,
                version=package.version,
                route="built",
                reason=reason,
                artifact=source.artifact,
                subfolder=source.subfolder,
                is_editable=bool(placed and placed.is_editable and source.is_pure and source.artifact.path),
            )
        for each in (each for each in lines if each.hashes):
            member = member.model_copy(update={"artifact": self.supplier.pin_file(member.artifact)})
            if member.artifact.sha256 not in each.hashes:
                raise Unavailable(f"{each.line}: {member.artifact.file} has none of these hashes.", "Add its own.")
        reason = " ".join([member.reason, *(f"Held to {limit}." for limit in limits[:1])])
        return member.model_copy(
            update={"reason": reason, "is_requested": bool(lines or placed), "uploaded": package.uploaded}
        )

    def _artifact(self, package: Resolved, solver: Solver) -> Artifact:
        file = best_wheel((each.file for each in package.wheels), solver.python, solver.glibc)
        link = next((each for each in package.wheels if each.file == file), package.wheels[0])
        named: dict[str, Any] = {
            "file": link.file,
            "sha256": link.sha256,
            "name": package.name,
            "version": package.version,
        }
        if link.url.startswith("file:") and (package.name in self.placed or self._is_on_the_lists_page(link.url)):
            return local_artifact(Path(local_path(link.url)))
        if (
            package.name in self.placed
            or ("+" in package.version and link.url.startswith("http"))
            or self._is_on_the_lists_page(link.url)
        ):
            return Artifact(kind="url", url=self._as_written(link.url), **named)
        return Artifact(kind="pypi", found_at=link.url, **named)

    def _is_on_the_lists_page(self, url: str) -> bool:
        """Then a site's own indexes may not have it, and the lock must say where it is."""
        pages = [
            self.supplier.site.settings.rewritten(page.url) for page in self.wishes.pages if page.kind != "index-url"
        ]
        if url.startswith("file:"):
            return any(url.startswith(page) for page in pages) or bool(self.torch_index and "%2B" in url)
        return urlsplit(url).netloc in {urlsplit(public_url(page)).netloc for page in pages}

    def _as_written(self, url: str) -> str:
        """Undoes the site's `rewrites`, so that the lock works at other sites."""
        rewrites = self.supplier.site.settings.rewrites.items()
        return next((start + url.removeprefix(mirror) for start, mirror in rewrites if url.startswith(mirror)), url)

    def _build_tools(self, lines: list[str], solver: Solver) -> list[Artifact]:
        self.resolver.forget()
        try:
            found = self.resolver.resolve(lines, (), solver.python, self.glibc, [":all:"]) if lines else {}
        except Conflict as conflict:
            raise NoSolution(f"The sources of the list cannot be built with one set of tools:\n  {conflict}") from None
        return [self._artifact(each, solver) for each in found.values()]

    def _torch_notes(self, members: list[Member]) -> list[str]:
        member = next((each for each in members if each.name == "torch" and each.is_wheel), None)
        torch, preferred = member and expected_torch(member.artifact), self.torch.preferred
        is_preferred = not (torch and preferred) or preferred == f"cu{str(torch.cuda).replace('.', '')}"
        if not torch or (is_preferred and not self.torch.unreachable):
            return []
        instead = "" if is_preferred else f", and not for {preferred}"
        return [
            f"torch {torch.version} is built for CUDA {torch.cuda}{instead}. {self.torch.cannot_be_reached}".strip()
        ]
