"""From a list's file to a request: adds the site's settings, and finds out what each path and URL holds."""

from collections.abc import Sequence
from pathlib import Path

from mlkiln.base.documents import read_text
from mlkiln.base.errors import BadInput, NoSolution, Unavailable
from mlkiln.base.requirements import name_and_version
from mlkiln.base.versions import at_least, numbers, release_of
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import known_package, load_packages
from mlkiln.environment.conda_programs import move_conda_programs
from mlkiln.environment.direct import direct_packages
from mlkiln.environment.families import chosen_frameworks, refuse_mismatched_pins
from mlkiln.environment.formats import read_list
from mlkiln.environment.formats.requirement_line import PackageReader
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.index import PackageIndex, plain_requirement, wheels_of
from mlkiln.environment.missing import refuse_missing_packages
from mlkiln.environment.projects.programs import keep_what_conda_can_supply
from mlkiln.environment.projects.pruning import forgive_bad_lines
from mlkiln.environment.request import Request
from mlkiln.environment.spec import ADDED, PIP_SWITCHES, Claim, EnvironmentSpec, Line, NamedRequirement
from mlkiln.fetch.site import Site
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.tool_settings import is_on
from mlkiln.machine.model import Target
from mlkiln.machine.system import glibc_version
from mlkiln.options import EnvironmentOptions
from mlkiln.package.locate import refuse_old_cards
from mlkiln.plan.hints import Hint


def spec_of_the_site(site: Site) -> EnvironmentSpec:
    """Start with the options and constraints that pip is set up with."""
    spec = EnvironmentSpec()
    for switch in PIP_SWITCHES:
        if is_on(site.pip, switch):
            spec.switch_on(switch)
    for option in ("no-binary", "only-binary"):
        spec.formats.apply(option, site.pip.get(option, ""))
    for name in site.pip.get("constraint", "").split():
        file = Path(name)
        if not file.is_file():
            raise BadInput(f"pip is set up with the constraints {name}, which is not a file.", "Correct that setting.")
        RequirementsReader(spec, file, as_constraints=True).read_text(read_text(file))
    return spec


def read_spec(path: Path, spec: EnvironmentSpec) -> None:
    read_list(path, spec)
    if spec.is_empty:
        raise BadInput("\n  ".join([f"{path} names no package.", *spec.warnings]), "Check the file.")


def add_packages(spec: EnvironmentSpec, words: Sequence[str]) -> None:
    """Add what --add names. A requirement takes the place of the list's lines for that package."""
    for text in words:
        earlier = list(spec.requirements)
        PackageReader(spec, Line(ADDED, 0, text), as_constraint=False).read(text.strip())
        named = {line.name for line in spec.requirements[len(earlier) :] if line.requirement.specifier}
        for line in earlier:
            if line.name in named:
                spec.change(line, line.with_versions(""))
        spec.constraints = [line for line in spec.constraints if line.name not in named or line.claim > Claim.WISHED]
        spec.added.append(text)


def make_request(
    spec: EnvironmentSpec,
    target: Target,
    options: EnvironmentOptions,
    hints: Sequence[Hint],
    supplier: Supplier,
    index: PackageIndex,
) -> Request:
    """Check each line of the list, and raise one error that names all bad ones."""
    glibc = _glibc_of(target)
    mirrors = {}
    for framework in chosen_frameworks():
        refuse_mismatched_pins(framework, spec)
        mirror = framework.index and getattr(options, framework.index.mirror_option, None)
        if mirror:
            mirrors[framework.name] = mirror
    move_conda_programs(spec, supplier)
    for line in spec.requirements:
        try:
            _refuse_old_cards(line, target, index)
        except NoSolution as error:
            without = f"The rest can be installed without line {line.line.number}."
            spec.refuse(line.line, error.message, *error.suggestions, without, kind=NoSolution)
    direct = direct_packages(spec, target, index)
    if spec.project:
        forgive_bad_lines(spec)
        keep_what_conda_can_supply(spec, glibc, supplier)
    if spec.problems:
        refuse_missing_packages(spec, index)
    spec.raise_problems()
    return Request(spec=spec, target=target, glibc=glibc, direct=direct, mirrors=mirrors, hints=hints)


def _glibc_of(target: Target) -> str:
    """Return the glibc to resolve for. The environment is checked on this machine, so it must run here too."""
    oldest = load_catalog().host.sysroots[0]
    glibc = target.glibc or oldest
    glibc = min(glibc, glibc_version() or glibc, key=numbers)
    if not at_least(glibc, oldest):
        raise NoSolution(f"An environment needs glibc {oldest} or newer, not {glibc}.", "Use a container.")
    return glibc


def _refuse_old_cards(line: NamedRequirement, target: Target, index: PackageIndex) -> None:
    """Refuse a package whose newest release must be compiled and has no kernels for the target's cards."""
    has_lowest_sm = any(row.sm and row.name == line.name for row in load_packages())
    if line.requirement.marker or not has_lowest_sm:
        return
    (files,) = index.files([plain_requirement(line.requirement)])
    if isinstance(files, Unavailable):
        return
    _, version = name_and_version(files[0])
    if not wheels_of(index, f"{line.name}=={version}"):  # a wheel is judged later, by what it holds
        refuse_old_cards(known_package(line.name, release_of(version)), version, target)
