"""Finds the PyTorch that --against names, or that a package is best built against when nobody says."""

import logging
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename

from mlkiln.audit.torch import expected_torch, read_torch
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.files import value_digest
from mlkiln.base.versions import at_least, major_minor, within
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.releases import Releases
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.torch_site import active_torch, local_torch
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.machine.model import Target
from mlkiln.plan.against import misfits
from mlkiln.plan.model import Torch
from mlkiln.plan.resolve import nearest_python
from mlkiln.recipe.project import requirements

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Search:
    target: Target
    on_gpu: bool
    pythons: str = ""  # the range that the project accepts
    specifier: SpecifierSet = SpecifierSet()
    better_within: str = ""  # later releases have dropped something that the project uses

    def find(self, against: Path | None, supplier: Supplier, *, fetches: bool) -> Torch:
        """Without `fetches`, an official wheel that is not at hand is described by the table."""
        if against is None and (against := active_torch()):
            log.info("Building against the PyTorch in %s. --against names another.", against)
        wanted = _requirement(against or Path("torch"))
        if wanted is None:
            return read_torch(local_torch(against or Path()), supplier)
        facts = (self.target.sms, self.target.driver, self.target.glibc, self.target.python, self.pythons, self.on_gpu)
        limits = (str(self.specifier), self.better_within, sys.version_info[:2])
        question = f"the wheel of {wanted} for this target ({value_digest([facts, limits])[:8]})"
        wheel = supplier.find_release(question, wanted, self._choose)
        is_at_hand = wheel.sha256 and supplier.has(wheel)
        if not (fetches or is_at_hand) and (expected := expected_torch(wheel)):
            return expected
        return read_torch(supplier.pin_file(wheel), supplier)

    def _choose(self, found: Releases) -> Artifact:
        """The newest that fits. If none does, the nearest miss, so that the planner can say what is wrong with it."""
        wheels = [each for each, _ in found if each.file.endswith("x86_64.whl") and "linux" in each.file]
        known = {each.file: python for each in wheels if (python := _python_of(each)) in load_catalog().host.python}
        wheels = [each for each in wheels if each.file in known]
        if not wheels:
            raise NoSolution(
                f"The index has no wheel of torch {found[0][0].version} for x86-64 Linux and a Python that mlkiln has.",
                "Name another release, or build it with --recipe pytorch.",
            )
        python = major_minor(self.target.python or "{}.{}".format(*sys.version_info))

        def merit(wheel: Artifact) -> tuple[bool, ...]:
            expected = expected_torch(wheel)
            its_pythons = [known[each.file] for each in wheels if each.version == wheel.version]
            accepted = [each for each in its_pythons if within(each, self.pythons)] or its_pythons
            return (
                known[wheel.file] == python or not self.target.python,
                self.specifier.contains(wheel.version, prereleases=True),
                not (expected and misfits(expected, self.target, on_gpu=self.on_gpu)),
                at_least(self.target.glibc or "99", glibc_of_tag(wheel.file.removesuffix(".whl")) or "0"),
                expected is not None,
                within(major_minor(wheel.version), self.better_within),
                at_least(self.target.glibc or "2.17", expected.glibc if expected else "0"),
                known[wheel.file] == nearest_python(accepted, python),
            )

        return max(wheels, key=merit)


def _requirement(against: Path) -> Requirement | None:
    """None for a path. `torch` alone means the index, even beside a folder of that name."""
    text = str(against).strip()
    if text.lower() != "torch" and (against.exists() or "/" in text or text.endswith(".whl")):
        return None
    spelled = re.sub(r"^(?:(?:py)?torch)?(?:[-= ]?(?=\d))", "torch==", text.lower()).removeprefix("py")
    spelled = re.sub(r"^(torch==\d+\.\d+)$", r"\1.*", spelled) if "==" not in text else spelled
    wanted = next(iter(requirements([spelled])), None)
    if wanted and wanted.name == "torch" and not wanted.url:
        return wanted
    raise BadInput(
        f"--against {text}: there is no such file or folder, and it is not a requirement of torch.",
        "It takes a finished build, an environment that has torch, a wheel of it, or torch==VERSION.",
    )


def _python_of(wheel: Artifact) -> str:
    tag = next(iter(parse_wheel_filename(wheel.file)[3]))
    return f"3.{tag.interpreter[3:]}" if tag.abi.removesuffix("m") == tag.interpreter else ""
