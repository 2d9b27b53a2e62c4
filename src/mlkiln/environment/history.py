"""A package's releases in their order, each with its day and a file to look into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlkiln.base.requirements import name_and_version, supports_python
from mlkiln.base.resolution import Link
from mlkiln.base.versions import major_minor
from mlkiln.base.wheel_tags import rank_of


@dataclass(frozen=True)
class Release:
    version: Version
    links: tuple[Link, ...]

    @property
    def day(self) -> str:
        """That of its first file, or an empty string if the index states none."""
        return min((link.day for link in self.links if link.day), default="")

    @property
    def sdist(self) -> Link | None:
        return next((link for link in self.links if not link.file.endswith(".whl")), None)

    @property
    def wheels_for_linux(self) -> list[Link]:
        return [link for link in self.links if link.file.endswith("-any.whl") or _is_for_linux(link.file)]

    def wheel_for(self, python: str, glibc: str) -> Link | None:
        return next((link for link in self.wheels_for_linux if fits(link, python, glibc)), None)

    def serves(self, python: str, glibc: str) -> bool:
        """A source counts only where its maker has built no wheels at all: it is seldom meant for other Pythons."""
        if self.wheels_for_linux:
            return self.wheel_for(python, glibc) is not None
        return self.sdist is not None and fits(self.sdist, python, glibc)


def history_of(links: Iterable[Link], specifier: SpecifierSet | None = None) -> list[Release]:
    """List the releases that meet the specifier, oldest first. As in pip, it admits a yanked one only by a pin."""
    specifier = specifier or SpecifierSet()
    takes_yanked = any(clause.operator == "==" and "*" not in clause.version for clause in specifier)
    by_version: dict[str, list[Link]] = {}
    for link in links:
        if takes_yanked or not link.is_yanked:
            by_version.setdefault(name_and_version(link.file)[1], []).append(link)
    releases = [Release(Version(version), tuple(by_version[version])) for version in specifier.filter(by_version)]
    return sorted(releases, key=lambda release: release.version)


def newest_by(day: str, releases: Sequence[Release]) -> Release | None:
    return next((release for release in reversed(releases) if release.day and release.day <= day), None)


def fits(link: Link, python: str, glibc: str) -> bool:
    if not supports_python(link.requires_python, python):
        return False
    return not link.file.endswith(".whl") or rank_of(link.file, major_minor(python), glibc) is not None


def days_after(day: str, days: int) -> str:
    return str(date.fromisoformat(day[:10]) + timedelta(days=days))


def _is_for_linux(file: str) -> bool:
    return file.endswith("x86_64.whl") and "linux" in file and "musllinux" not in file
