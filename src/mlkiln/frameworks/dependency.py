"""A package that a build is compiled against, whoever built it."""

from packaging.utils import parse_wheel_filename

from mlkiln.base.artifact import Artifact
from mlkiln.base.model import Model
from mlkiln.base.versions import Version, at_least, cuda_of_tag, newest, release_of
from mlkiln.catalog.model import Standard
from mlkiln.frameworks.builds import build_of
from mlkiln.frameworks.library import framework_of
from mlkiln.frameworks.model import Framework
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.machine.needs import Demands, Kernels, Need

_FIRST_GLIBCXX_WITH_CXX11_ABI = "3.4.21"


class Abi(Model):
    """What code must match to be loaded together with a compiled package."""

    python: Version
    cuda: Version | None = None
    sms: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    glibc: Version
    glibcxx: Version | None = None  # what it needs of the system's libstdc++; None if it has a private one
    cxx11_abi: bool
    cxx_standard: Standard
    parts: tuple[str, ...] = ()  # of the toolkit, whose headers and libraries come with it


class Dependency(Model):
    """With a wheel and an ABI, it exists already. Without, a recipe builds it first, with the same toolchain."""

    name: str  # of its distribution, or of that recipe
    version: str = ""
    wheel: Artifact | None = None  # or the environment in which it is installed
    abi: Abi | None = None
    requires: tuple[str, ...] = ()  # what its wheel requires

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}".strip()

    @property
    def release(self) -> str:
        return release_of(self.version) or "0"

    @property
    def is_installed(self) -> bool:
        """Whether it is given as an environment, and not as a wheel's file."""
        return self.wheel is not None and not self.wheel.file.endswith(".whl")

    # The rest is for code that handles only a dependency that exists already.
    @property
    def given_wheel(self) -> Artifact:
        if self.wheel is None:
            raise ValueError(f"{self.name} is not built yet")
        return self.wheel

    @property
    def given_abi(self) -> Abi:
        if self.abi is None:
            raise ValueError(f"{self.name} is not built yet")
        return self.abi

    @property
    def framework(self) -> Framework:
        framework = framework_of(self.name)
        if framework is None:
            raise ValueError(f"{self.name} is no framework")
        return framework

    def demands(self, *, on_gpu: bool) -> Demands:
        """Return what it needs of a machine."""
        abi = self.given_abi
        glibc = Need(abi.glibc, "It")
        if not (on_gpu and abi.cuda):
            return Demands(python=abi.python, glibc=glibc)
        kernels = []
        if abi.sms:
            kernels.append(Kernels(self.name, abi.sms, abi.ptx))
        return Demands(python=abi.python, glibc=glibc, cuda=abi.cuda, uses_cuda=True, kernels=tuple(kernels))


def expected_dependency(framework: Framework, wheel: Artifact) -> Dependency | None:
    """Describe an official wheel by the tables, without fetching it.

    The result is None if the tables lack its series, if it is not a build for CUDA, or if its name has no Python.
    """
    _, version, _, tags = parse_wheel_filename(wheel.file)
    interpreter = next(iter(tags)).interpreter
    if not interpreter.startswith("cp3") or (version.local and not cuda_of_tag(version.local)):
        return None
    build = build_of(framework, version.base_version, version.local)
    if build is None:
        return None
    extensions = framework.for_extensions
    rules = extensions.rules_for(build.version)
    abi = Abi(
        python=f"3.{interpreter.removeprefix('cp3')}",
        cuda=build.cuda,
        sms=build.sms,
        ptx=build.ptx,
        glibc=newest(build.glibc, *(glibc_of_tag(tag.platform) for tag in tags)),
        glibcxx=build.glibcxx,
        cxx11_abi=at_least(build.glibcxx or "0", _FIRST_GLIBCXX_WITH_CXX11_ABI),
        cxx_standard=rules.cxx_standard,
        parts=extensions.parts if rules.brings_parts else (),
    )
    return Dependency(name=framework.package, version=str(version), wheel=wheel, abi=abi)
