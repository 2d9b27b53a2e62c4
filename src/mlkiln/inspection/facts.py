"""Works out a package's facts from its libraries and its metadata. If they disagree, the libraries outrank the tags."""

import os
import re
from dataclasses import replace
from fnmatch import fnmatch

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.versions import numbers
from mlkiln.binary.contents import Contents, Link, search_path
from mlkiln.binary.elf import Binary, is_of_driver, is_of_nvidia, newest_version
from mlkiln.binary.fatbin import DeviceCode
from mlkiln.catalog.sm import in_order
from mlkiln.catalog.wheels import WheelData, load_wheel_data
from mlkiln.frameworks.library import load_frameworks
from mlkiln.inspection.alternatives import alternatives
from mlkiln.inspection.model import BrokenLink, Facts
from mlkiln.inspection.subject import Subject
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.machine.needs import Kernels, Need

# From 11.0 on, the runtime's name has only the major version: libcudart.so.11.0 is any 11.x.
_CUDA_RUNTIME = re.compile(r"libcudart\S*\.so\.(1[1-9]|\d{1,2}\.\d)")


def gather_facts(subject: Subject) -> Facts:
    """Return a package's facts. If it has a library for each toolkit, they include the facts of each choice."""
    subject = subject.without(_optional_libraries_of_a_framework(subject))
    choices = []
    for cuda, not_loaded in alternatives(subject.traits):
        facts = _facts_of(replace(subject.without(not_loaded), cuda=cuda))
        choices.append(replace(facts, not_loaded=tuple(sorted(not_loaded))))
    return replace(_facts_of(subject), alternatives=tuple(choices))


def requirement_with(library: str, subject: Subject, wheel_data: WheelData) -> Requirement | None:
    """Return the requirement through which pip installs a library: libcudart.so.12 is in nvidia-cuda-runtime-cu12."""
    if is_of_driver(library):
        return None
    stem = library.partition(".so")[0].removeprefix("lib").lower()
    library_words = {stem, stem.partition("_")[0], wheel_data.pip_packages.get(stem, stem)}
    for requirement in subject.requires:
        requirement_words = {*canonicalize_name(requirement.name).split("-"), *requirement.extras}
        if not library_words & requirement_words:
            continue
        is_nvidia_package = "nvidia" in requirement_words or "cuda" in requirement_words
        if is_nvidia_package or not is_of_nvidia(library):
            return requirement
    return None


def _facts_of(subject: Subject) -> Facts:
    wheel_data = load_wheel_data()
    links = [link for link in Contents(subject.binaries).links(by_name=True) if link.user not in subject.borrowed]
    own_binaries = subject.without(subject.borrowed).binaries
    external = _external_libraries(links, wheel_data)
    from_pip = _supplied_by_pip(external, subject, links, wheel_data)
    framework = _framework(subject)
    kernels = _kernels(subject)
    sms, ptx = _all_sms(kernels)
    cuda = _cuda_version(subject, links)
    glibc_needs = [Need(version, path) for path, version in Contents(own_binaries).glibc_needs().items()]
    return Facts(
        name=_name(subject, framework),
        version=subject.version,
        framework=framework,
        extends=subject.extends,
        requires=tuple(canonicalize_name(requirement.name) for requirement in subject.requires),
        states_its_build=bool(subject.recipe or subject.cuda),
        python=_python_versions(subject),
        cuda=cuda,
        platform=subject.platform,
        cpu=subject.cpu,
        sms=sms,
        ptx=ptx,
        kernels=kernels,
        uses_cuda=bool(cuda or kernels) or _holds_or_links_cuda(own_binaries, links),
        libraries=_optional_libraries(subject, links),
        cxx_abi=_cxx_abi(subject),
        glibc=_newest(glibc_needs),
        tagged_glibc=_tagged_glibc(subject.tags),
        glibcxx=_newest(_glibcxx_needs(links, wheel_data)),
        own_libstdcxx=any(link.provider and link.library.startswith("libstdc++") for link in links),
        target_supplies=tuple(sorted(external - from_pip)),
        pip_supplies=tuple(sorted(from_pip)),
        broken_links=_broken_links(links),
        executable_stack=tuple(path for path, binary in own_binaries.items() if binary.asks_for_executable_stack),
    )


def _name(subject: Subject, framework: str | None) -> str:
    if subject.name:
        return subject.name
    if framework:
        return load_frameworks()[framework].package
    return os.path.basename(subject.path)


def _framework(subject: Subject) -> str | None:
    """Return the framework that this is, judged by its name or, if it has none, by its libraries."""
    for family, framework in load_frameworks().items():
        if subject.name:
            if re.fullmatch(framework.distributions, canonicalize_name(subject.name)):
                return family
        elif any(fnmatch(os.path.basename(path), framework.library) for path in subject.traits):
            return family
    return None


def _optional_libraries_of_a_framework(subject: Subject) -> set[str]:
    family = _framework(subject)
    patterns = load_frameworks()[family].optional_libraries if family else ()
    return {path for path in subject.binaries if any(fnmatch(os.path.basename(path), each) for each in patterns)}


def _external_libraries(links: list[Link], wheel_data: WheelData) -> set[str]:
    """Return the linked libraries that the package does not hold, and that not every Linux has."""
    external = set()
    for link in links:
        comes_with_python = link.library.startswith("libpython")
        if link.provider is None and link.library not in wheel_data.always_present and not comes_with_python:
            external.add(link.library)
    return external


def _supplied_by_pip(external: set[str], subject: Subject, links: list[Link], wheel_data: WheelData) -> set[str]:
    """Return those of the external libraries that come with a wheel's requirements."""
    if not subject.is_wheel:
        return set()
    supplied = {library for library in external if requirement_with(library, subject, wheel_data)}
    extensions = {path for path in subject.binaries if _searches_a_requirement(path, subject)}
    for link in links:
        if link.user in extensions and link.library in external and not is_of_driver(link.library):
            supplied.add(link.library)
    return supplied


def _searches_a_requirement(path: str, subject: Subject) -> bool:
    """Tell whether a library's RPATH leads into a required wheel, as that of an extension built by mlkiln does."""
    searched = {os.path.normpath(folder) for folder in search_path(path, subject.binaries[path])}
    for requirement in subject.requires:
        name = canonicalize_name(requirement.name).replace("-", "_")
        if f"{name}.libs" in searched or f"{name}/lib" in searched:
            return True
    return False


def _broken_links(links: list[Link]) -> tuple[BrokenLink, ...]:
    broken = []
    for link in links:
        # If the provider defines no versions at all, the loader only warns.
        if link.lacking and link.provider and link.provider.defines_versions:
            broken.append(BrokenLink(os.path.basename(link.user), link.library, tuple(link.lacking)))
    return tuple(broken)


def _kernels(subject: Subject) -> tuple[Kernels, ...]:
    """List the device code of each library.

    If a library recorded its compiler flags, those speak for all the libraries, since some of them hold little but
    other people's kernels.
    """
    kernels = []
    for path, traits in subject.traits.items():
        if traits.recorded:
            return (_kernels_of(path, traits.recorded),)
        if traits.kernels:
            kernels.append(_kernels_of(path, traits.kernels))
    return tuple(kernels)


def _kernels_of(path: str, code: DeviceCode) -> Kernels:
    return Kernels(os.path.basename(path), in_order(code.sms), in_order(code.ptx))


def _all_sms(kernels: tuple[Kernels, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the SMs for which any library has machine code, and those for which any has PTX."""
    sms: set[str] = set()
    ptx: set[str] = set()
    for library in kernels:
        sms.update(library.sms)
        ptx.update(library.ptx)
    return in_order(sms), in_order(ptx)


def _cuda_version(subject: Subject, links: list[Link]) -> str | None:
    """Return the version that the metadata states, else that of the kernels' compiler, else that of the runtime."""
    stated = re.match(r"\d{1,2}\.\d", subject.cuda or "")
    if stated:
        return stated[0]
    compilers = [traits.toolkit for traits in subject.traits.values() if traits.toolkit]
    if compilers:
        return max(compilers, key=numbers)
    linked = [link.library for link in links]
    held = [os.path.basename(path) for path in subject.binaries if path not in subject.borrowed]
    runtimes = []
    for name in linked + held:
        match = _CUDA_RUNTIME.match(name)
        if match:
            runtimes.append(match[1])
    return max(runtimes, key=numbers, default=None)


def _holds_or_links_cuda(own_binaries: dict[str, Binary], links: list[Link]) -> bool:
    libraries = list(own_binaries) + [link.library for link in links]
    return any(is_of_nvidia(library) or is_of_driver(library) for library in libraries)


def _optional_libraries(subject: Subject, links: list[Link]) -> dict[str, str | None]:
    """Return the versions of cuDNN and NCCL, for those that it uses. A version that nothing states is None."""
    all_traits = subject.traits.values()
    versions: dict[str, str | None] = {}

    linked_cudnn = _linked_as("cudnn", links)
    if linked_cudnn or any(traits.cudnn for traits in all_traits):
        versions["cudnn"] = _linked_version("cudnn", linked_cudnn, subject)

    linked_nccl = _linked_as("nccl", links)
    if linked_nccl or any(traits.nccl for traits in all_traits):
        versions["nccl"] = _static_nccl_version(subject) or _linked_version("nccl", linked_nccl, subject)
    return versions


def _linked_as(name: str, links: list[Link]) -> list[str]:
    """List the file names under which a library is linked, such as libcudnn.so.8 for `cudnn`."""
    return [link.library for link in links if re.match(rf"lib{name}\b", link.library)]


def _static_nccl_version(subject: Subject) -> str | None:
    for traits in subject.traits.values():
        if traits.nccl_version:
            return traits.nccl_version
    return None


def _linked_version(name: str, linked: list[str], subject: Subject) -> str | None:
    """Return the version of the package that holds a linked library, or else the version in the library's name."""
    if not linked:
        return None
    for package, version in _known_versions(subject).items():
        # For example: cudnn, libcudnn or nvidia-cudnn-cu12.
        if version and re.fullmatch(rf"(nvidia-|lib)?{name}(-cu\d+)?", package):
            return version
    for library in linked:
        version = library.partition(".so.")[2]
        if version:
            return version
    return None


def _known_versions(subject: Subject) -> dict[str, str]:
    """Return versions by package. What is bundled outranks what is installed, which outranks what is required."""
    versions = {}
    for requirement in subject.requires:
        for specifier in requirement.specifier:
            if specifier.operator == "==":
                versions[requirement.name] = specifier.version
    versions.update(subject.installed or {})
    versions.update(subject.components)
    return versions


def _cxx_abi(subject: Subject) -> str | None:
    new_symbols = sum(traits.new_abi for traits in subject.traits.values())
    old_symbols = sum(traits.old_abi for traits in subject.traits.values())
    if new_symbols > old_symbols:
        return "cxx11"
    if old_symbols:
        return "pre-cxx11"
    return None


def _newest(needs: list[Need]) -> Need | None:
    """Return the need for the newest version, with only the file name of its library."""
    if not needs:
        return None
    newest = max(needs, key=lambda need: numbers(need.version))
    return Need(newest.version, os.path.basename(newest.library))


def _glibcxx_needs(links: list[Link], wheel_data: WheelData) -> list[Need]:
    """List what the libraries need of the target's libstdc++.

    A target is described by its GLIBCXX alone, so a CXXABI counts as the GLIBCXX that came with it.
    """
    needs = []
    for link in links:
        if link.provider is not None:
            continue
        glibcxx = newest_version(link.versions, "GLIBCXX")
        if glibcxx:
            needs.append(Need(glibcxx, link.user))
        cxxabi = newest_version(link.versions, "CXXABI")
        implied_glibcxx = wheel_data.glibcxx_beside_cxxabi.get(cxxabi or "")
        if implied_glibcxx:
            needs.append(Need(implied_glibcxx, link.user))
    return needs


def _python_versions(subject: Subject) -> str:
    """Return the Pythons that it is for, such as `3.10` or `>=3.8`, or an empty string if nothing says."""
    for tag in subject.tags:
        match = re.match(r"cp(\d)(\d{1,2})-(\w+)", tag)  # as in cp310-cp310-... or cp38-abi3-...
        if match:
            major, minor, abi = match.groups()
            if abi == "abi3":
                return f">={major}.{minor}"
            return f"{major}.{minor}"
    for path in subject.traits:
        match = re.search(r"\.cpython-(\d)(\d{1,2})", os.path.basename(path))
        if match:
            return f"{match[1]}.{match[2]}"
    oldest = re.search(r">= *(\d\.\d{1,2})", subject.requires_python)
    return f">={oldest[1]}" if oldest else ""


def _tagged_glibc(tags: list[str]) -> str | None:
    """Return the oldest glibc that the wheel's tags promise."""
    versions = []
    for tag in tags:
        version = glibc_of_tag(tag)
        if version:
            versions.append(version)
    return min(versions, key=numbers, default=None)
