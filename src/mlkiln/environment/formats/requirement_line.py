"""Reads the package that one line of a requirements file names, mending the slips that are common there."""

import os
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from mlkiln.base.versions import major_minor, release_of
from mlkiln.catalog.environments import load_environment_data, why_left_out
from mlkiln.catalog.pythons import load_python_data
from mlkiln.environment.formats.conda_spec import add_conda_spec
from mlkiln.environment.spec import DirectReference, EnvironmentSpec, Hashes, Line, NamedRequirement, pythons_for
from mlkiln.project.reference import is_package_file, is_url

_NAME_AT_LOCATION = re.compile(r"(?P<name>[\w.-]+)(?P<extras>\[.*?\])? *@ *(?P<location>.+)")
_SSH_ADDRESS = re.compile(r"git@|[\w.-]+@[\w.-]+:[^/]")
_EXTRAS_OF_A_LOCATION = re.compile(r"\[[\w, .-]*\](?=$|&)")
_HASH_IN_A_URL = re.compile(r"[#&](md5|sha1|sha224|sha256|sha384|sha512)=([^&]*)")
_OTHER_VERSION_CONTROL = ("hg+", "svn+", "bzr+")
_FROM_CONDA_LIST = re.compile(r"[\w.-]+=[^=\s]+=\S+")
_VERSION_OF_A_PLACEHOLDER = re.compile(r"[=~>]=0(\.0)*(\.post\d+)?")  # as in sklearn==0.0
_VERSION_WITHOUT_SIGN = re.compile(r"^([\w.-]+(?:\[.*?\])?)(?: *= *| +)(?=\d)")


@dataclass(frozen=True)
class PackageReader:
    spec: EnvironmentSpec
    line: Line
    as_constraint: bool

    def read(self, text: str, *, hashes: Hashes | None = None, is_editable: bool = False) -> None:
        named = _NAME_AT_LOCATION.fullmatch(text)
        reference = DirectReference(
            self.line,
            text,
            is_editable=is_editable,
            hashes=(hashes,) if hashes else (),
            is_constraint=self.as_constraint,
        )
        if named and not _SSH_ADDRESS.match(text):
            reference = replace(reference, name=canonicalize_name(named["name"]), extras=_extras_in(named["extras"]))
            self._read_reference(reference, named["location"])
        elif is_editable or _is_location(text.partition(";")[0].strip()):
            self._read_reference(reference, text)
        else:
            self._read_requirement(text, hashes)

    def _read_reference(self, reference: DirectReference, text: str) -> None:
        location, _, marker = map(str.strip, text.partition(";"))
        if marker and not _is_marker(marker):
            self.spec.refuse(self.line, "what follows the ; is not an environment marker.")
            return
        if not pythons_for(marker):
            return
        # They stand at the end of a path, or after #egg=NAME.
        brackets = _EXTRAS_OF_A_LOCATION.search(location)
        if brackets:
            location = location.replace(brackets[0], "")
            reference = replace(reference, extras=(*reference.extras, *_extras_in(brackets[0])))
        in_url = _HASH_IN_A_URL.search(location)
        if in_url:
            stated = Hashes(self.line, frozenset([f"{in_url[1]}:{in_url[2].lower()}"]))
            reference = replace(reference, hashes=(*reference.hashes, stated))
        reference = replace(reference, location=location, marker=marker)
        if location.startswith(_OTHER_VERSION_CONTROL):
            self.spec.refuse(self.line, "mlkiln reads only git's repositories.", "Check it out, and list the folder.")
        elif is_url(location) and not location.startswith("file:"):
            self.spec.references.append(reference)
        else:
            self._add_local(reference)

    def _add_local(self, reference: DirectReference) -> None:
        subfolder = ""
        if reference.location.startswith("file:"):
            written = unquote(urlsplit(reference.location).path)
            subfolder = "".join(re.findall(r"[#&]subdirectory=([^&]*)", reference.location))
        else:
            written = reference.location.replace("\\", "/").partition("#egg=")[0]
        path = (self.line.file.parent / os.path.expanduser(written)).absolute()
        if os.path.exists(path):
            location = str(path.resolve())
            if subfolder:
                location = f"{path.resolve().as_uri()}#subdirectory={subfolder}"
            self.spec.references.append(replace(reference, location=location))
        elif reference.name and _is_condas_build_folder(path):
            self.spec.warn(self.line, f"taken as {reference.name}: that path is only where conda once built it")
            self._read_requirement(reference.name, None)
        else:
            self._refuse_missing(path)

    def _refuse_missing(self, path: Path) -> None:
        problem = f"there is no {path} on this machine."
        try:
            name, version, _, tags = parse_wheel_filename(path.name)
        except ValueError:
            self.spec.refuse(self.line, problem)
            return
        pin = f"{name}=={version}"
        # So that the lines that depend on it are not refused as well.
        self.spec.requirements.append(NamedRequirement(self.line, Requirement(pin)))
        python = re.fullmatch(r"cp3(\d+)", next(iter(tags)).interpreter)
        if python:
            pin += f" for Python 3.{python[1]}"
        self.spec.refuse(self.line, problem, f"By its name it is {pin}: write that.")

    def _read_requirement(self, text: str, hashes: Hashes | None) -> None:
        if _FROM_CONDA_LIST.fullmatch(text):
            if not self.spec.has_conda_lines:
                self.spec.warn(self.line, "read as a conda spec, as are any others like it")
            self.spec.has_conda_lines = True
            add_conda_spec(self.line, text, self.spec)
            return
        mended = _VERSION_WITHOUT_SIGN.sub(r"\1==", text).rstrip(",")
        try:
            requirement = Requirement(mended)
        except InvalidRequirement:
            self.spec.refuse(self.line, "this is not a requirement.", "Write each like numpy==1.26.4, one to a line.")
            return
        name = canonicalize_name(requirement.name)
        if name == "python":
            self._set_python(requirement.specifier)
        elif name == "cudatoolkit":
            add_conda_spec(self.line, text, self.spec)
        elif not self._leave_out(requirement):
            renamed = load_environment_data().renamed.get(name)
            if renamed:
                requirement.name = renamed
                if _VERSION_OF_A_PLACEHOLDER.fullmatch(str(requirement.specifier)):
                    requirement.specifier = SpecifierSet()
            if renamed or mended != text:
                self.spec.warn(self.line, f"taken as {requirement}")
            self._add(NamedRequirement(self.line, requirement, hashes))

    def _add(self, requirement: NamedRequirement) -> None:
        if self.as_constraint:
            if requirement.requirement.extras:
                requirement.requirement.extras = set()
                self.spec.warn(self.line, "a constraint adds no extras")
            self.spec.constraints.append(requirement)
        else:
            self.spec.requirements.append(requirement)

    def _set_python(self, specifier: SpecifierSet) -> None:
        for clause in specifier:
            release = release_of(clause.version)
            if clause.operator == "==" and release:
                specifier = SpecifierSet(f"=={major_minor(release)}.*")
                break
        self.spec.python &= specifier
        self.spec.warn(self.line, "taken as the version of Python")

    def _leave_out(self, requirement: Requirement) -> bool:
        """Return whether it is something that no environment can have from PyPI, and warn of that."""
        why = why_left_out(canonicalize_name(requirement.name), load_environment_data().left_out)
        taken_in = load_python_data().backports.get(requirement.name)
        if taken_in:
            own = f"({requirement.marker}) and " if requirement.marker else ""
            requirement.marker = Marker(f"{own}python_version < '{taken_in}'")
        elif requirement.name in sys.stdlib_module_names:
            why = "it is part of Python"
        if why and not self.as_constraint and pythons_for(str(requirement.marker or "")):
            self.spec.warn(self.line, f"left out, as {why}")
        return bool(why)


def _extras_in(brackets: str | None) -> tuple[str, ...]:
    return tuple(re.findall(r"[\w.-]+", brackets or ""))


def _is_location(text: str) -> bool:
    return text.startswith((".", "~")) or "/" in text or "\\" in text or is_package_file(text)


def _is_marker(text: str) -> bool:
    try:
        Marker(text)
    except InvalidMarker:
        return False
    return True


def _is_condas_build_folder(path: Path) -> bool:
    """Tell the paths that `pip freeze` prints in a conda environment."""
    return not is_package_file(path.name) and (path.name == "work" or "conda-bld" in path.parts)
