"""The one statement of whether compiled code runs on a machine. Plans, locks, checks and audits all ask here."""

import os
import shlex
from dataclasses import dataclass, field
from typing import NamedTuple

from mlkiln.base.invocation import invocation
from mlkiln.base.versions import at_least, numbers, within
from mlkiln.catalog.model import Catalog, load_catalog
from mlkiln.catalog.sm import branch_of, cubin_runs_on, last_driver, ptx_runs_on
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.machine.cpu import runs_code_for
from mlkiln.machine.model import BASELINE_CPU, OWN_PLATFORM, Target
from mlkiln.machine.needs import Demands, Kernels, OpenFact, Problem, Unknown, Verdict

GLIBC_REFUSING_EXECUTABLE_STACKS = "2.41"
OF_THE_GPU = ("no-kernel-image", "ptx-too-new", "driver-too-old")  # causes that leave the code for the CPU working


def judge(demands: Demands, target: Target) -> Verdict:
    """Tell whether code with these demands runs on the target, and what stands in its way."""
    platform = target.platform or OWN_PLATFORM
    if demands.platform != platform:  # then nothing else matters
        problem = Problem("wrong-platform", f"It is built for {demands.platform}, and the target is {platform}.")
        return Verdict([problem])
    rules = _Rules(demands, target, load_catalog())
    rules.cpu()
    rules.glibc()
    rules.stack()
    rules.libstdcxx()
    rules.python()
    if demands.uses_cuda:
        rules.kernels()
        rules.driver()
    else:
        rules.no_cuda()
    return rules.verdict


def in_words(versions: str) -> str:
    """Write a range such as `>=3.9,<=3.13` as `3.9 to 3.13`."""
    if "," in versions:
        return versions.replace(">=", "").replace(",<=", " to ")
    if "=" not in versions:
        return versions
    sign, version = versions[:2], versions[2:]
    words = {">=": "or newer", "<=": "or older"}[sign]
    return f"{version} {words}"


class _DriversNeeded(NamedTuple):
    """The oldest drivers that run some code. None is unknown."""

    native: str | None  # runs all of its CUDA, PTX included
    oldest: str | None  # runs its machine code


@dataclass
class _Rules:
    """Each public method checks one kind of demand, and adds what it finds to the verdict."""

    demands: Demands
    target: Target
    catalog: Catalog
    verdict: Verdict = field(default_factory=Verdict)

    def cpu(self) -> None:
        need = self.demands.cpu
        have = self.target.cpu
        if need and have and not runs_code_for(have, need):
            self._add("illegal-instruction", f"It is built for the CPU {need}, and the target has {have}.")
        elif need not in (None, BASELINE_CPU) and not have:
            self._leave_open("cpu", f"It is built for the CPU {need}; give --cpu to check that.")

    def glibc(self) -> None:
        need = self.demands.glibc
        tag = self.demands.tagged_glibc
        have = self.target.glibc
        if need is None:
            return
        if have is None:
            if not at_least(self._oldest_glibc, need.version):
                self._leave_open("glibc", f"It needs glibc {need.version} or newer; give --glibc to check that.")
        elif not at_least(have, need.version):
            message = f"{need.library} needs GLIBC_{need.version}, and the target has glibc {have}."
            self._add("glibc-too-old", message, "Do not try to replace glibc.")
        elif tag and not at_least(have, tag):
            self.verdict.notes.append(f"pip refuses it on glibc {have}, because its tag claims to need {tag}.")

    def stack(self) -> None:
        libraries = self.demands.executable_stack
        have = self.target.glibc
        since = GLIBC_REFUSING_EXECUTABLE_STACKS
        if not libraries:
            return
        names = ", ".join(map(os.path.basename, libraries))
        message = f"An executable stack is asked for by {names}, and glibc {since} and later refuse that at import."
        if have is None:
            self.verdict.notes.append(message)
        elif at_least(have, since):
            paths = [os.path.join(".", path) for path in libraries]  # a wheel's member may be named like an option
            command = shlex.join(["patchelf", "--clear-execstack", *paths])
            self._add("executable-stack", message, f"Few libraries use it. Once installed, in site-packages: {command}")

    def libstdcxx(self) -> None:
        need = self.demands.glibcxx
        have = self.target.glibcxx
        if need is None:
            return
        if numbers(have or self._least_glibcxx()) >= numbers(need.version):
            return
        if have:
            message = f"{need.library} needs the libstdc++ of GLIBCXX_{need.version}, and the target's ends at {have}."
            self._add("libstdcxx-too-old", message, "In a conda environment: conda install -c conda-forge libstdcxx-ng")
        elif self.verdict.runs is not False:
            advice = f"to check that, give --target a profile from `{invocation('detect --save FILE')}`"
            self._leave_open("libstdcxx", f"It needs a libstdc++ with GLIBCXX_{need.version}; {advice}.")

    def python(self) -> None:
        if self.target.python and not within(self.target.python, self.demands.python):
            self._add("python-mismatch", f"It is for Python {in_words(self.demands.python)}, not {self.target.python}.")

    def no_cuda(self) -> None:
        sms = self.target.sms
        gpu = "a GPU"
        if sms:
            gpu = f"the GPU (SM {', '.join(sms)})"
        message = f"It was built without CUDA, so it cannot use {gpu}."
        advice = "Installing a CUDA toolkit does not change that."
        self._add("built-without-cuda", message, advice, fatal=bool(sms))

    def kernels(self) -> None:
        if not self.target.sms:
            self._leave_open("gpu", "No GPU is visible and none was named; give --arch or --target to check one.")
        for sm in self.target.sms:
            without_cubin = [kernels for kernels in self.demands.kernels if not self._has_cubin(kernels, sm)]
            without_any_code = [kernels for kernels in without_cubin if not self._has_ptx(kernels, sm)]
            if without_any_code:
                self._add("no-kernel-image", _no_image(without_any_code[0], sm))
            elif without_cubin:
                self._compiled_on_first_use(sm)

    def driver(self) -> None:
        self._driver_drives_the_cards()
        have = self.target.driver
        cuda = self.demands.cuda
        needed = self._drivers_needed()
        what = f"CUDA {cuda}" if cuda else "the code"
        if needed.oldest is None:
            self._leave_open("toolkit", f"Which driver {what} needs is not known.")
        elif self._driver_is_older_than(needed.oldest):
            subject = what[0].upper() + what[1:]
            message = f"{subject} needs driver {needed.oldest} or newer, and {self._driver_in_words}."
            self._add("driver-too-old", message)
        elif have is None:
            self._leave_open("driver", f"It needs driver {needed.oldest} or newer; give --driver to check that.")
        elif needed.native and not at_least(have, needed.native):
            self.verdict.notes.append(
                f"Driver {have} runs CUDA {cuda} by minor-version compatibility; "
                f"PTX and new calls need {needed.native}."
            )

    def _driver_drives_the_cards(self) -> None:
        have = self.target.driver
        if not have:
            return
        for sm in self.target.sms:
            last = last_driver([sm], self.catalog)
            if last and not at_least(last, branch_of(have)):
                message = f"Driver {have} no longer drives SM {sm}; the last branch that does is {last}."
                self._add("driver-too-new", message, f"Ask the administrator for a driver of branch {last}.")

    def _compiled_on_first_use(self, sm: str) -> None:
        """Judge an SM that only PTX fits, which the driver must be new enough to compile."""
        needed = self._drivers_needed()
        only_ptx = f"Only its PTX fits SM {sm}"
        if needed.native and self._driver_is_older_than(needed.native):
            # A driver that is too old for any of the code is reported by `driver`.
            if needed.oldest and not self._driver_is_older_than(needed.oldest):
                needs = f"PTX from CUDA {self.demands.cuda} needs driver {needed.native}"
                self._add("ptx-too-new", f"{only_ptx}. {needs}, and {self._driver_in_words}.")
            return
        if needed.native is None or self.target.driver is None:
            version = needed.native or "as new as its toolkit"
            self._leave_open("driver", f"{only_ptx}, and that needs driver {version}.")
        message = f"{only_ptx}: the driver compiles it on first use, which can take many minutes."
        self._add("ptx-jit", message, "Set CUDA_CACHE_MAXSIZE=4294967296, so that the result is kept.", fatal=False)

    def _has_cubin(self, kernels: Kernels, sm: str) -> bool:
        return any(cubin_runs_on(code, sm, self.catalog) for code in kernels.sms)

    def _has_ptx(self, kernels: Kernels, sm: str) -> bool:
        return any(ptx_runs_on(code, sm, self.catalog) for code in kernels.ptx)

    def _drivers_needed(self) -> _DriversNeeded:
        cuda = self.demands.cuda
        if cuda is None:
            return _DriversNeeded(native=self.demands.driver, oldest=self.demands.driver)
        toolkits = self.catalog.toolkits
        for toolkit in toolkits:
            if toolkit.version == cuda:
                return _DriversNeeded(native=toolkit.driver, oldest=toolkit.oldest_driver)

        # The catalog lacks this release. A newer driver always runs an older toolkit.
        first = toolkits[0]
        if numbers(cuda) < numbers(first.version) and at_least(self.target.driver or "0", first.driver or "0"):
            return _DriversNeeded(native=first.driver, oldest=first.driver)
        # Minor-version compatibility starts at the same driver for all releases of one major version.
        for toolkit in toolkits:
            if numbers(toolkit.version)[0] == numbers(cuda)[0]:
                return _DriversNeeded(native=None, oldest=toolkit.compatible_driver)
        return _DriversNeeded(native=None, oldest=None)

    def _driver_is_older_than(self, version: str) -> bool:
        """Tell whether the target's driver is known to be older than this version."""
        newest = self._newest_driver
        if not newest:
            return False
        return not at_least(newest, version)

    @property
    def _newest_driver(self) -> str | None:
        """Return the newest driver that the target can have. An unknown one is at most the last one for the cards."""
        return self.target.driver or last_driver(self.target.sms, self.catalog)

    @property
    def _driver_in_words(self) -> str:
        if self.target.driver:
            return f"the target has {self.target.driver}"
        return f"the last driver for the GPU is {self._newest_driver}"

    @property
    def _oldest_glibc(self) -> str:
        """Return the oldest glibc that mlkiln builds for, which any target is taken to have."""
        return self.catalog.host.sysroots[0]

    def _least_glibcxx(self) -> str:
        """Return the GLIBCXX version that every system with the target's glibc has."""
        glibc = self.target.glibc or self._oldest_glibc
        rows = load_wheel_data().glibcxx_beside_glibc.items()
        versions = [glibcxx for since, glibcxx in rows if at_least(glibc, since)]
        return max(versions, key=numbers, default="0")

    def _leave_open(self, fact: OpenFact, message: str) -> None:
        self.verdict.unknowns.append(Unknown(fact, message))

    def _add(self, cause: str, message: str, fix: str = "", *, fatal: bool = True) -> None:
        self.verdict.problems.append(Problem(cause, message, fix, fatal))


def _no_image(kernels: Kernels, sm: str) -> str:
    machine_code = "no machine code"
    if kernels.sms:
        machine_code = f"machine code for SM {', '.join(kernels.sms)}"
    ptx = "no PTX"
    if kernels.ptx:
        ptx = f"PTX for SM {', '.join(kernels.ptx)}"
    return f"No kernel runs on SM {sm}: {kernels.library} has {machine_code}, and {ptx}."
