"""Parses conda's package specs with py-rattler, which is imported late because most lists have none."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from mlkiln.base.errors import BadInput
from mlkiln.base.versions import release_of

HOW_TO_WRITE = "Write each like numpy=1.26 or numpy>=1.24,<2."

_MAX_LENGTH = 1000  # rattler's parser recurses at each parenthesis
_KEYS_WITH_A_MEANING = ("version", "build", "channel", "subdir")
_BUILD = re.compile(r"[\w*][\w.*+]*|\^.*\$")  # a build string, a glob or a regular expression
_PACKAGE_FILE = re.compile(
    r"(?P<folder>\S*/)?(?P<name>[\w.-]+)-(?P<version>[^-/]+)-(?P<build>[^-/]+)\.(conda|tar\.bz2)([?#]\S*)?"
)


@dataclass(frozen=True)
class MatchSpec:
    name: str  # as conda spells it
    versions: str = ""  # in rattler's normal form, such as `==1.2`, `1.2.*` or `>=1,<2|3.*`
    build: str = ""
    channel: str = ""  # the last part of its name or URL

    @property
    def release(self) -> str | None:
        """The one release or series that it names, if it names only one."""
        if re.search(r"[,|]", self.versions):
            return None
        return release_of(self.versions.removeprefix("=="))

    @property
    def names_one_build(self) -> bool:
        """Whether it has a whole build string, as an export does, and not a pattern."""
        return bool(self.build) and not re.search(r"[*^]", self.build)

    @property
    def is_built_for_python(self) -> bool:
        return self.build.startswith("py") or re.search(r"py\d", self.build) is not None


def parse_match_spec(text: str) -> MatchSpec:
    """Parse a spec, or the URL of a package as `conda list --explicit` writes it."""
    file = _PACKAGE_FILE.fullmatch(unquote(text))
    if file is None:
        return _parse(text)
    parsed = _parse(f"{file['name']} =={file['version']} {file['build']}")
    folders = (file["folder"] or "").split("/")  # .../CHANNEL/SUBDIR/
    channel = folders[-3] if len(folders) > 2 else "."
    return MatchSpec(parsed.name, parsed.versions, parsed.build, channel or ".")


def admits(versions: str, version: str) -> bool:
    """Tell whether conda's constraints take a version."""
    import rattler

    return rattler.VersionSpec(versions).matches(rattler.Version(version))


def _parse(text: str) -> MatchSpec:
    import rattler
    from rattler import exceptions

    if len(text) > _MAX_LENGTH:
        raise BadInput(f"this spec is over the limit of {_MAX_LENGTH} characters.", HOW_TO_WRITE)
    try:
        parsed = rattler.MatchSpec(text)
        canonical = parsed.to_canonical_string()
    except (exceptions.InvalidMatchSpecError, exceptions.CanonicalMatchSpecError):
        raise BadInput("this is not a conda spec for one package.", HOW_TO_WRITE) from None
    _refuse_other_keys(canonical)
    if parsed.build and not _BUILD.fullmatch(parsed.build):  # rattler takes whatever follows the version for one
        raise BadInput(f"conda reads `{parsed.build}` as a build string, which no package has.", HOW_TO_WRITE)
    channel = ""
    if parsed.channel:
        channel = str(parsed.channel.base_url).rstrip("/").rpartition("/")[2]
    return MatchSpec(
        name=canonical.partition("[")[0].lower(),
        versions=_unless_any(parsed.version),
        build=_unless_any(parsed.build),
        channel=channel,
    )


def _refuse_other_keys(canonical: str) -> None:
    """Refuse what only conda's own files can meet, such as a checksum or a build number."""
    without_values = re.sub(r"\"[^\"]*\"|'[^']*'", "", canonical)
    for key in re.findall(r"(\w+)=", without_values):
        if key not in _KEYS_WITH_A_MEANING:
            raise BadInput(
                f"mlkiln cannot choose a package by conda's `{key}`.", "Keep only its name, version and build."
            )


def _unless_any(value: str | None) -> str:
    if value is None or value == "*":
        return ""
    return value
