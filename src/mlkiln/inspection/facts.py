"""From the libraries and the metadata to what is true of the whole. The libraries outrank the tags."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatch

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.versions import numbers
from mlkiln.binary.contents import Contents, Link, search_path
from mlkiln.binary.elf import is_of_driver, is_of_nvidia, newest_version
from mlkiln.catalog.sm import in_order
from mlkiln.catalog.wheels import WheelData, load_wheel_data
from mlkiln.frameworks.library import load_frameworks
from mlkiln.inspection.alternatives import alternatives
from mlkiln.inspection.model import BrokenLink, Facts
from mlkiln.inspection.subject import Subject
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.machine.needs import Kernels, Need


def gather_facts(subject: Subject) -> Facts:
    choices = []
    for cuda, not_loaded in alternatives(subject.traits):
        facts = _facts_of(replace(subject.without(not_loaded), cuda=cuda))
        choices.append(replace(facts, not_loaded=tuple(sorted(not_loaded))))
    return replace(_facts_of(subject), alternatives=tuple(choices))


def _facts_of(subject: Subject) -> Facts:
    wheel_data = load_wheel_data()
    links = [each for each in Contents(subject.binaries).links(by_name=True) if each.user not in subject.borrowed]
    own = subject.without(subject.borrowed).binaries
    outside = {link.library for link in links if link.provider is None} - set(wheel_data.always_present)
    outside -= {name for name in outside if name.startswith("libpython")}  # the interpreter brings it
    from_pip = {name for name in outside if subject.is_wheel and requirement_with(name, subject, wheel_data)}
    extensions = {path for path in subject.binaries if subject.is_wheel and _searches_a_requirement(path, subject)}
    from_pip |= {link.library for link in links if link.user in extensions and not is_of_driver(link.library)} & outside
    framework = _framework(subject)
    kernels, cuda = _kernels(subject), _cuda(subject, links)
    return Facts(
        name=subject.name or (load_frameworks()[framework].package if framework else os.path.basename(subject.path)),
        version=subject.version,
        framework=framework,
        extends=subject.extends,
        requires=tuple(canonicalize_name(requirement.name) for requirement in subject.requires),
        states_its_build=bool(subject.recipe or subject.cuda),
        python=_python(subject),
        cuda=cuda,
        platform=subject.platform,
        cpu=subject.cpu,
        sms=in_order(sm for each in kernels for sm in each.sms),
        ptx=in_order(sm for each in kernels for sm in each.ptx),
        kernels=kernels,
        uses_cuda=bool(cuda or kernels or any(map(_is_of_cuda, (*own, *(link.library for link in links))))),
        libraries=dict(_optional_libraries(subject, links)),
        cxx_abi=_cxx_abi(subject),
        glibc=_newest([Need(version, path) for path, version in Contents(own).glibc_needs().items()]),
        tagged_glibc=_tagged_glibc(subject.tags),
        glibcxx=_newest(list(_glibcxx_needs(links, wheel_data))),
        own_libstdcxx=any(link.provider and link.library.startswith("libstdc++") for link in links),
        target_supplies=tuple(sorted(outside - from_pip)),
        pip_supplies=tuple(sorted(from_pip)),
        broken_links=tuple(
            BrokenLink(os.path.basename(link.user), link.library, tuple(link.lacking))
            for link in links
            if link.lacking and link.provider and link.provider.defines_versions  # else the loader only warns
        ),
        executable_stack=tuple(path for path, binary in own.items() if binary.asks_for_executable_stack),
    )


def _is_of_cuda(library: str) -> bool:
    return is_of_nvidia(library) or is_of_driver(library)


def _framework(subject: Subject) -> str | None:
    for family, framework in load_frameworks().items():
        if subject.name and re.fullmatch(framework.distributions, canonicalize_name(subject.name)):
            return family
        if not subject.name and any(fnmatch(os.path.basename(path), framework.library) for path in subject.traits):
            return family
    return None


def _kernels(subject: Subject) -> tuple[Kernels, ...]:
    """Recorded flags speak for all of the libraries, some of which hold little but other people's kernels."""
    recorded = [(path, traits.recorded) for path, traits in subject.traits.items() if traits.recorded]
    codes = recorded[:1] or [(path, traits.kernels) for path, traits in subject.traits.items() if traits.kernels]
    return tuple(Kernels(os.path.basename(path), in_order(code.sms), in_order(code.ptx)) for path, code in codes)


def _cuda(subject: Subject, links: list[Link]) -> str | None:
    if stated := re.match(r"\d{1,2}\.\d", subject.cuda or ""):
        return stated[0]
    if compilers := [traits.toolkit for traits in subject.traits.values() if traits.toolkit]:
        return max(compilers, key=numbers)
    # From 11.0 on, the runtime's name has only the major version: libcudart.so.11.0 is any 11.x.
    names = (*(link.library for link in links), *map(os.path.basename, subject.binaries.keys() - subject.borrowed))
    runtimes = (re.match(r"libcudart\S*\.so\.(1[1-9]|\d{1,2}\.\d)", name) for name in names)
    return max((match[1] for match in runtimes if match), key=numbers, default=None)


def _optional_libraries(subject: Subject, links: list[Link]) -> Iterator[tuple[str, str | None]]:
    pins = {each.name: spec.version for each in subject.requires for spec in each.specifier if spec.operator == "=="}
    packages = {**pins, **(subject.installed or {}), **subject.components}
    for name in ("cudnn", "nccl"):
        linked = [link.library for link in links if re.match(rf"lib{name}\b", link.library)]
        if not (linked or any(getattr(traits, name) for traits in subject.traits.values())):
            continue
        versions = [traits.nccl_version for traits in subject.traits.values() if name == "nccl"]
        if linked:
            versions += [
                v for package, v in packages.items() if re.fullmatch(rf"(nvidia-|lib)?{name}(-cu\d+)?", package)
            ]
        versions += [library.partition(".so.")[2] for library in linked]
        yield name, next(filter(None, versions), None)


def _cxx_abi(subject: Subject) -> str | None:
    new, old = sum(t.new_abi for t in subject.traits.values()), sum(t.old_abi for t in subject.traits.values())
    return "cxx11" if new > old else "pre-cxx11" if old else None


def _newest(needs: list[Need]) -> Need | None:
    need = max(needs, key=lambda need: numbers(need.version), default=None)
    return need and Need(need.version, os.path.basename(need.library))


def _glibcxx_needs(links: list[Link], wheel_data: WheelData) -> Iterator[Need]:
    """A target is described by its GLIBCXX alone, so a CXXABI counts as the GLIBCXX that came with it."""
    for link in links:
        if link.provider is None:
            implied = wheel_data.glibcxx_beside_cxxabi.get(newest_version(link.versions, "CXXABI") or "")
            versions = (newest_version(link.versions, "GLIBCXX"), implied)
            yield from (Need(version, link.user) for version in versions if version)


def requirement_with(library: str, subject: Subject, wheel_data: WheelData) -> Requirement | None:
    """The package that pip installs for it: libcudart.so.12 is in nvidia-cuda-runtime-cu12."""
    stem = library.partition(".so")[0].removeprefix("lib").lower()
    words = {stem, stem.partition("_")[0], wheel_data.pip_packages.get(stem, stem)}
    for requirement in subject.requires:
        parts = {*canonicalize_name(requirement.name).split("-"), *requirement.extras}
        if words & parts and (parts & {"nvidia", "cuda"} or not _is_of_cuda(library)) and not is_of_driver(library):
            return requirement
    return None


def _searches_a_requirement(path: str, subject: Subject) -> bool:
    """Whether its RPATH leads to what a required wheel bundles, as that of an extension built by mlkiln does."""
    names = (canonicalize_name(each.name).replace("-", "_") for each in subject.requires)
    bundles = {folder for name in names for folder in (f"{name}.libs", f"{name}/lib")}
    return not bundles.isdisjoint(map(os.path.normpath, search_path(path, subject.binaries[path])))


def _python(subject: Subject) -> str:
    for tag in subject.tags:
        if match := re.match(r"cp(\d)(\d{1,2})-(\w+)", tag):
            return f"{'>=' if match[3] == 'abi3' else ''}{match[1]}.{match[2]}"
    for path in subject.traits:
        if match := re.search(r"\.cpython-(\d)(\d{1,2})", os.path.basename(path)):
            return f"{match[1]}.{match[2]}"
    oldest = re.search(r">= *(\d\.\d{1,2})", subject.requires_python)
    return f">={oldest[1]}" if oldest else ""


def _tagged_glibc(tags: list[str]) -> str | None:
    return min(filter(None, map(glibc_of_tag, tags)), key=numbers, default=None)
