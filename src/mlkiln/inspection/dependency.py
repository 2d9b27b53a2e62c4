"""Reads the ABI of a framework from its wheel or its installation."""

import logging
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.memo import memoized
from mlkiln.base.paths import Home
from mlkiln.base.requirements import applies, without_marker
from mlkiln.base.versions import newest, release_of
from mlkiln.binary.elf import newest_version
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.frameworks.dependency import Abi, Dependency
from mlkiln.frameworks.model import Framework
from mlkiln.inspection.facts import gather_facts
from mlkiln.inspection.locate import read_subjects
from mlkiln.inspection.model import Facts
from mlkiln.inspection.subject import Subject

log = logging.getLogger(__name__)

_OLDEST_GLIBC = "2.17"


def read_dependency(framework: Framework, wheel: Artifact, fetch: Callable[[Artifact], Path], home: Home) -> Dependency:
    """Reading takes seconds, so the result is kept, and `fetch` is called only the first time."""

    def read() -> Dependency:
        return _read(framework, wheel, fetch(wheel))

    dependency = memoized(home, "dependency", wheel.digest, TypeAdapter(Dependency), read)
    return dependency.model_copy(update={"wheel": wheel})


def _read(framework: Framework, wheel: Artifact, path: Path) -> Dependency:
    """`path` is the wheel's file, or the site-packages that has the framework."""
    place = path / framework.package if path.is_dir() else path
    log.info("Reading %s", place)
    subject = read_subjects(place).subjects[0]
    facts = gather_facts(subject)
    release = release_of(facts.version)
    if facts.framework != framework.name or release is None or not re.fullmatch(r"3\.\d+", facts.python):
        raise BadInput(
            f"{path} is not a whole {framework.title}.",
            f"--against takes a wheel or an installation of {framework.package} itself.",
        )
    abi = Abi(
        python=facts.python,
        cuda=facts.cuda,
        sms=facts.sms,
        ptx=facts.ptx,
        glibc=newest(_OLDEST_GLIBC, facts.glibc.version if facts.glibc else None, facts.tagged_glibc),
        glibcxx=_glibcxx(subject, facts),
        cxx11_abi=facts.cxx_abi == "cxx11",
        cxx_standard=_cxx_standard(framework, release, path),
        parts=_toolkit_parts(subject, path),
    )
    requires = []
    if subject.is_wheel:
        requires = [without_marker(line) for line in subject.requires if applies(line, facts.python)]
    return Dependency(
        name=framework.package, version=facts.version or release, wheel=wheel, abi=abi, requires=tuple(requires)
    )


def _glibcxx(subject: Subject, facts: Facts) -> str | None:
    """Return what it needs of the system's libstdc++, or None if mlkiln built it with a private one."""
    if subject.recipe and facts.own_libstdcxx:
        return None
    versions: set[str] = set()
    for binary in subject.binaries.values():
        versions.update(binary.needs_versions.get("libstdc++.so.6", ()))
    least = load_wheel_data().glibcxx_beside_glibc[_OLDEST_GLIBC]
    return newest(least, facts.glibcxx.version if facts.glibcxx else None, newest_version(versions, "GLIBCXX"))


def _cxx_standard(framework: Framework, release: str, path: Path) -> str:
    extensions = framework.for_extensions
    top = path if path.is_dir() else zipfile.Path(path)
    config = top / extensions.cmake_config
    if config.is_file():
        stated = re.search(r"CXX_STANDARD (14|17|20)", config.read_bytes().decode(errors="replace"))
        if stated:
            return stated[1]
    return extensions.rules_for(release).cxx_standard


def _toolkit_parts(subject: Subject, path: Path) -> tuple[str, ...]:
    """Return the parts of the toolkit that come with it, as NVIDIA's wheels."""
    words = set()
    if path.is_dir():
        for library in path.glob("nvidia/*/lib/lib*"):
            words.add(library.name.removeprefix("lib").partition(".")[0])
    else:
        for requirement in subject.requires:
            words.update(requirement.name.split("-"), requirement.extras)
    return tuple(part for part in load_catalog().cuda.parts if part in words)
