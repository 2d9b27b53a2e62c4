"""The one statement of whether compiled code runs on a machine. Plans, locks, checks and audits all ask here."""

import os
import shlex
from dataclasses import dataclass, field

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
    rules = _Rules(demands, target, load_catalog())
    if demands.platform != (platform := target.platform or OWN_PLATFORM):  # then nothing else matters
        return Verdict(
            [Problem("wrong-platform", f"It is built for {demands.platform}, and the target is {platform}.")]
        )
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
    """`>=3.9,<=3.13` as `3.9 to 3.13`."""
    if "," in versions:
        return versions.replace(">=", "").replace(",<=", " to ")
    return versions[2:] + {">=": " or newer", "<=": " or older"}[versions[:2]] if "=" in versions else versions


@dataclass
class _Rules:
    demands: Demands
    target: Target
    catalog: Catalog
    verdict: Verdict = field(default_factory=Verdict)

    def cpu(self) -> None:
        need, have = self.demands.cpu, self.target.cpu
        if need and have and not runs_code_for(have, need):
            self._add("illegal-instruction", f"It is built for the CPU {need}, and the target has {have}.")
        elif need not in (None, BASELINE_CPU) and not have:
            self._leave_open("cpu", f"It is built for the CPU {need}; give --cpu to check that.")

    def glibc(self) -> None:
        need, tag, have = self.demands.glibc, self.demands.tagged_glibc, self.target.glibc
        if need is None:
            return
        if have is None:
            if not at_least(self.catalog.host.sysroots[0], need.version):
                self._leave_open("glibc", f"It needs glibc {need.version} or newer; give --glibc to check that.")
        elif not at_least(have, need.version):
            message = f"{need.library} needs GLIBC_{need.version}, and the target has glibc {have}."
            self._add("glibc-too-old", message, "Do not try to replace glibc.")
        elif tag and not at_least(have, tag):
            self.verdict.notes.append(f"pip refuses it on glibc {have}, because its tag claims to need {tag}.")

    def stack(self) -> None:
        libraries, have, since = self.demands.executable_stack, self.target.glibc, GLIBC_REFUSING_EXECUTABLE_STACKS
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
        need, have = self.demands.glibcxx, self.target.glibcxx
        if need is None:
            return
        if have and numbers(have) < numbers(need.version):
            message = f"{need.library} needs the libstdc++ of GLIBCXX_{need.version}, and the target's ends at {have}."
            self._add("libstdcxx-too-old", message, "In a conda environment: conda install -c conda-forge libstdcxx-ng")
        elif not have and numbers(self._least_glibcxx()) < numbers(need.version) and self.verdict.runs is not False:
            self._leave_open(
                "libstdcxx",
                f"It needs a libstdc++ with GLIBCXX_{need.version}; a profile from `detect --save` settles that.",
            )

    def python(self) -> None:
        if self.target.python and not within(self.target.python, self.demands.python):
            self._add("python-mismatch", f"It is for Python {in_words(self.demands.python)}, not {self.target.python}.")

    def no_cuda(self) -> None:
        sms = self.target.sms
        gpu = f"the GPU (SM {', '.join(sms)})" if sms else "a GPU"
        message = f"It was built without CUDA, so it cannot use {gpu}."
        advice = "Installing a CUDA toolkit does not change that."
        self._add("built-without-cuda", message, advice, fatal=bool(sms))

    def kernels(self) -> None:
        if not self.target.sms:
            self._leave_open("gpu", "No GPU is visible and none was named; give --arch or --target to check one.")
        for sm in self.target.sms:
            lacking = [each for each in self.demands.kernels if not self._has_cubin(each, sm)]
            if hopeless := [each for each in lacking if not any(ptx_runs_on(p, sm, self.catalog) for p in each.ptx)]:
                self._add("no-kernel-image", _no_image(hopeless[0], sm))
            elif lacking:
                self._compiled_on_first_use(sm)

    def driver(self) -> None:
        have, cuda = self.target.driver, self.demands.cuda
        for sm in self.target.sms:
            last = last_driver([sm], self.catalog)
            if have and last and not at_least(last, branch_of(have)):
                message = f"Driver {have} no longer drives SM {sm}; the last branch that does is {last}."
                self._add("driver-too-new", message, f"Ask the administrator for a driver of branch {last}.")
        native, floor = self._drivers()
        what = f"CUDA {cuda}" if cuda else "the code"
        if floor is None:
            self._leave_open("toolkit", f"Which driver {what} needs is not known.")
        elif self._newest_driver and not at_least(self._newest_driver, floor):
            self._add(
                "driver-too-old",
                f"{what[0].upper()}{what[1:]} needs driver {floor} or newer, and {self._driver_in_words}.",
            )
        elif have is None:
            self._leave_open("driver", f"It needs driver {floor} or newer; give --driver to check that.")
        elif native and not at_least(have, native):
            self.verdict.notes.append(
                f"Driver {have} runs CUDA {cuda} by minor-version compatibility; PTX and new calls need {native}."
            )

    def _compiled_on_first_use(self, sm: str) -> None:
        native, floor = self._drivers()
        only_ptx = f"Only its PTX fits SM {sm}"
        if native and self._newest_driver and not at_least(self._newest_driver, native):
            if floor and at_least(self._newest_driver, floor):  # else the driver is too old for any of it
                needs = f"PTX from CUDA {self.demands.cuda} needs driver {native}"
                self._add("ptx-too-new", f"{only_ptx}. {needs}, and {self._driver_in_words}.")
            return
        if native is None or self.target.driver is None:
            self._leave_open("driver", f"{only_ptx}, and that needs driver {native or 'as new as its toolkit'}.")
        message = f"{only_ptx}: the driver compiles it on first use, which can take many minutes."
        self._add("ptx-jit", message, "Set CUDA_CACHE_MAXSIZE=4294967296, so that the result is kept.", fatal=False)

    def _has_cubin(self, kernels: Kernels, sm: str) -> bool:
        return any(cubin_runs_on(code, sm, self.catalog) for code in kernels.sms)

    def _drivers(self) -> tuple[str | None, str | None]:
        """The first driver that runs all of its CUDA, and the first that runs its machine code."""
        cuda = self.demands.cuda
        if cuda is None:
            return self.demands.driver, self.demands.driver
        if exact := next((each for each in self.catalog.toolkits if each.version == cuda), None):
            return exact.driver, exact.oldest_driver
        relatives = [each for each in self.catalog.toolkits if numbers(each.version)[0] == numbers(cuda)[0]]
        oldest = self.catalog.toolkits[0]
        if numbers(cuda) < numbers(oldest.version) and at_least(self.target.driver or "0", oldest.driver or "0"):
            return oldest.driver, oldest.driver  # a newer driver always runs an older toolkit
        return None, relatives[0].compatible_driver if relatives else None

    @property
    def _newest_driver(self) -> str | None:
        """An unknown driver is at most the last one for the cards."""
        return self.target.driver or last_driver(self.target.sms, self.catalog)

    @property
    def _driver_in_words(self) -> str:
        return f"{'the target has' if self.target.driver else 'the last driver for the GPU is'} {self._newest_driver}"

    def _least_glibcxx(self) -> str:
        glibc = self.target.glibc or self.catalog.host.sysroots[0]
        rows = load_wheel_data().glibcxx_beside_glibc.items()
        return max((glibcxx for since, glibcxx in rows if at_least(glibc, since)), key=numbers, default="0")

    def _leave_open(self, fact: OpenFact, message: str) -> None:
        self.verdict.unknowns.append(Unknown(fact, message))

    def _add(self, cause: str, message: str, fix: str = "", *, fatal: bool = True) -> None:
        self.verdict.problems.append(Problem(cause, message, fix, fatal))


def _no_image(kernels: Kernels, sm: str) -> str:
    machine_code = f"machine code for SM {', '.join(kernels.sms)}" if kernels.sms else "no machine code"
    ptx = f"PTX for SM {', '.join(kernels.ptx)}" if kernels.ptx else "no PTX"
    return f"No kernel runs on SM {sm}: {kernels.library} has {machine_code}, and {ptx}."
