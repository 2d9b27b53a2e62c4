"""Installs a locked environment as a new version of an installation, and checks it before it is put in use."""

import logging
import os
import tempfile
import time
from dataclasses import dataclass, field
from importlib.metadata import Distribution
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base import process
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import copy_file, link, write_text
from mlkiln.binary.elf import is_elf, read_binary
from mlkiln.building.wheel.metadata import recorded_files
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.environments import site_packages
from mlkiln.fetch.toolchain.roles import install_conda
from mlkiln.fetch.uv import Uv
from mlkiln.lock.environment import ENVIRONMENT_LOCK, EnvironmentLock, Member
from mlkiln.options import ToolchainOptions
from mlkiln.recipe.project import applies, requirements
from mlkiln.verify.results import CheckResult
from mlkiln.workflows.added_packages import carry_over
from mlkiln.workflows.environments import of_its_time
from mlkiln.workflows.environments.checking import check_environment
from mlkiln.workflows.environments.from_source import ChooseAgain, SourceBuilder
from mlkiln.workflows.environments.pinning import LIBRARIES_OF, as_stored_in, obtain
from mlkiln.workflows.environments.private_glibc import give_private_glibc
from mlkiln.workflows.environments.wheelhouse import Wheelhouse
from mlkiln.workflows.install import prefer_wheels

log = logging.getLogger(__name__)


@dataclass
class Installer:
    lock: EnvironmentLock
    supplier: Supplier
    wheelhouse: Wheelhouse
    toolchain: ToolchainOptions
    checks: list[CheckResult] = field(default_factory=list)
    seconds_checking: float = 0
    to_try_again: list[Path] = field(default_factory=list)  # after failed imports: the records of what else may work

    def fill(self, version: Path, added: list[Path]) -> None:
        lock, supplier = self.lock, self.supplier
        obtain(
            [*(each.artifact for each in lock.members), *(one for each in lock.packages.values() for one in each)],
            supplier,
        )
        self._version, self._uv = version, Uv(lock.packages["uv"], supplier)
        self._site = site_packages(version / "env", lock.python)
        log.info("Installing Python %s and %d packages", lock.python, len(lock.members))
        self._install_python()
        self._install([supplier.get(each.artifact) for each in lock.members if each.is_wheel])
        with tempfile.TemporaryDirectory(dir=version) as scratch:
            builder = SourceBuilder(lock, version / "env", Path(scratch), self._uv, supplier, self.toolchain)
            built = self._install_sources(builder)
            self._supply_libraries()
            listed = {each.name for each in lock.members}
            for info in (info for info in added if _name_of(info) in listed):
                log.warning(
                    "The list's %s takes the place of %s, which was installed by hand.", _name_of(info), info.stem
                )
            carry_over([info for info in added if _name_of(info) not in listed], self._site)
            self._record()
            self._check()
            for member, wheel in built:
                self.wheelhouse.keep(member, wheel, member.build, lock.python)

    def _install_python(self) -> None:
        version, packages, python = self._version, self.lock.packages, self.lock.python
        conda.install([self.supplier.get(each) for each in packages["python"]], version / "python")
        self._run(version / "python/bin/python", "-I", "-m", "venv", "--without-pip", version / "env")
        prefer_wheels(version / "env")
        if self.lock.private_glibc:
            sysroot = install_conda("glibc", packages["glibc"], self.supplier)
            give_private_glibc(version, python, sysroot, self._uv.programs / "patchelf")
        if not self.lock.member("pip"):
            self._install(list(version.glob("python/lib/python*/ensurepip/_bundled/pip-*.whl"))[:1])
        if "programs" in packages:
            conda.install([self.supplier.get(each) for each in packages["programs"]], version / "programs")
            for program in (
                each for each in version.glob("programs/bin/*") if not (version / "python/bin" / each.name).exists()
            ):
                link(version / "env/bin" / program.name, f"../../programs/bin/{program.name}")
        if "stubs" in packages:  # for the checks, where there is no driver
            stub = next(install_conda("stubs", packages["stubs"], self.supplier).glob("targets/*/lib/stubs/libcuda.so"))
            copy_file(stub, version / "stubs/libcuda.so.1")

    def _install(self, wheels: list[Path]) -> None:
        """Compiled now, because those who use it may not be able to write there."""
        if not wheels:
            return
        flags = ("--no-deps", "--no-index", "--compile-bytecode", f"--python={self._version / 'env/bin/python'}")
        self._uv.run_offline("install the wheels", "pip", "install", *flags, *wheels)
        names = {canonicalize_name(wheel.name.partition("-")[0]) for wheel in wheels}
        infos = [info for info in self._site.glob("*.dist-info") if _name_of(info) in names]
        is_whole = len(infos) == len(names) and all(map(self._is_whole, infos))
        if not is_whole:  # a scratch purge has thinned out uv's unpacked copies
            log.warning("Files are missing from the cache of unpacked wheels, so it is emptied.")
            self._uv.run_offline("empty the cache", "cache", "clean")
            self._uv.run_offline("install the wheels", "pip", "install", "--reinstall", *flags, *wheels)

    def _is_whole(self, info: Path) -> bool:
        names = recorded_files(info) if (info / "RECORD").exists() else ["RECORD"]
        return all(os.path.lexists(f"{self._site}/{name}") for name in names if not name.endswith(".pyc"))

    def _install_sources(self, builder: SourceBuilder) -> list[tuple[Member, Path]]:
        """Returns what was built just now."""
        lock, built, routed = self.lock, [], {}
        for member in sorted((each for each in lock.members if not each.is_wheel), key=lambda each: bool(each.build)):
            if member.is_editable:
                builder.install_editable(member)
                continue
            wheel = self.wheelhouse.find(member, member.build.plan if member.build else None, lock.target, lock.python)
            if wheel:
                routed[member.name] = from_the_wheelhouse(member)
            else:
                wheel = builder.compiled_wheel(member, member.build) if member.build else builder.pure_wheel(member)
                built.append((member, wheel))
            self._install([wheel])
        self.lock = lock.model_copy(update={"members": tuple(routed.get(each.name, each) for each in lock.members)})
        return built

    def _supply_libraries(self) -> None:
        """Each member finds its own through an RPATH, so that they hide none of another's."""
        for role in (role for role in self.lock.packages if role.startswith(LIBRARIES_OF)):
            name = role.removeprefix(LIBRARIES_OF)
            folder = self._version / "libraries" / name
            log.info("Installing the libraries that %s lacks", name)
            folder.parent.mkdir(exist_ok=True)
            conda.install([self.supplier.get(each) for each in self.lock.packages[role]], folder)
            supplied = {each.name for each in (folder / "lib").iterdir()} - {"libstdc++.so.6", "libgcc_s.so.1"}
            info = next(info for info in self._site.glob("*.dist-info") if _name_of(info) == name)
            for path in (self._site / file for file in recorded_files(info) if ".so" in file):
                if is_elf(path) and supplied & set((binary := read_binary(path)).needed):
                    rpath = ":".join([*binary.rpath, str(folder / "lib")])
                    self._run(self._uv.programs / "patchelf", "--force-rpath", "--set-rpath", rpath, path)

    def _record(self) -> None:
        """With the versions that the sources turned out to have."""
        versions = {_name_of(info): info.stem.split("-")[1] for info in self._site.glob("*.dist-info")}
        members = (
            each.model_copy(update={"version": versions.get(each.name, each.version)}) for each in self.lock.members
        )
        self.lock = self.lock.model_copy(update={"members": tuple(members)})
        write_text(self._version / ENVIRONMENT_LOCK, as_stored_in(self.lock, self._version).text())

    def _check(self) -> None:
        started = time.monotonic()
        self._require_all_requirements()
        self.checks = check_environment(self._version, self.lock)
        self.seconds_checking = time.monotonic() - started
        if failed := [each for each in self.checks if each.status == "failed"]:
            broken = (each for each in self.lock.members if f"imports-{each.name}" in {one.name for one in failed})
            records = (of_its_time.remember(each, self.lock, self._site, self.supplier.home) for each in broken)
            self.to_try_again = [each for each in records if each]
            lines = (f"{each.name}:\n    " + each.message.replace("\n", "\n    ") for each in failed)
            raise StepFailed(
                "\n  ".join(["The environment failed these checks, and was not put in use:", *lines]),
                "Add what is missing to the list, or pin the release that works. `mlkiln explain -` reads such errors.",
                details={"checks": [each.model_dump() for each in self.checks]},
            )

    def _require_all_requirements(self) -> None:
        """A setup.py may work them out as it runs."""
        installed = {_name_of(info): info for info in self._site.glob("*.dist-info")}
        news = {}
        for member in (each for each in self.lock.members if not each.is_wheel and each.name in installed):
            declared = requirements(Distribution.at(installed[member.name]).requires or ())
            for each in (each for each in declared if applies(each, self.lock.python)):
                info = installed.get(canonicalize_name(each.name))
                if not (info and each.specifier.contains(info.stem.split("-")[1], prereleases=True)):
                    news[str(each)] = member.name
        if news:
            raise ChooseAgain(news)

    def _run(self, *argv: str | Path) -> None:
        if (answer := process.capture(argv, env={})).status:
            raise StepFailed(
                f"Cannot set up {self._version}:\n{answer.output}", "Check the free space and quota there."
            )


def from_the_wheelhouse(member: Member) -> Member:
    return member.model_copy(update={"route": "wheelhouse", "reason": "It was built before, and fits the target."})


def _name_of(info: Path) -> str:
    return canonicalize_name(info.name.partition("-")[0])
