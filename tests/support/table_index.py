"""A package index that is a table, for testing the resolver's rules with no process and no server.

Its search stands in for uv's: the newest releases that meet all requirements. tests/environment/test_planning.py
holds the same rules against the real uv.
"""

from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.version import Version

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.base.requirements import applies, name_and_version
from mlkiln.base.resolution import Conflict, Link, Metadata, Resolution, Resolved, UnknownRequirements
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.environment.import_checks import checks_in
from mlkiln.environment.index import SourcePackage


@dataclass
class Release:
    name: str
    version: str
    requires: tuple
    wheels: list
    day: str = "2026-01-01"
    source: str = ""  # "pure" or "compiled", if it has an sdist
    code: dict = field(default_factory=dict)  # the text of its Python files, by path


@dataclass
class TableIndex:
    releases: list = field(default_factory=list)
    pages: dict = field(default_factory=dict)  # a list of files, or an error, by URL
    pages_read: list = field(default_factory=list)
    questions: int = 0  # how often it was asked to resolve

    def add(self, name, version, *requires, tags=("py3-none-any",), **more):
        wheels = [f"{name.replace('-', '_')}-{version}-{tag}.whl" for tag in tags]
        self.releases.append(Release(name, version, requires, wheels, **more))

    def resolve(self, query):
        self.questions += 1
        wanted = [Requirement(line) for line in query.requirements]
        chosen = self._search(wanted, {}, query)
        if chosen is None:
            raise Conflict(f"Nothing meets {' '.join([*query.requirements, *query.constraints])}")
        packages = {}
        for name, release in sorted(chosen.items()):
            wheels = tuple(Link(f"https://index.invalid/{file}") for file in self._fitting(release, query))
            if not wheels and not any(sdist.name == name for sdist in query.sdists):
                raise UnknownRequirements(name, release.version)
            packages[name] = Resolved(name, release.version, wheels, release.day if wheels else "")
        return Resolution(packages)

    def users_of(self, name, query):
        packages = self.resolve(query).packages
        chosen = [each for each in self.releases if each.name in packages]
        chosen = [each for each in chosen if packages[each.name].version == each.version]
        return [each.name for each in chosen if name in (Requirement(line).name for line in each.requires)]

    def files(self, requirements):
        answers = []
        for line in requirements:
            files = []
            for release in self._meeting(Requirement(line), self.releases):
                files += release.wheels + [f"{release.name}-{release.version}.tar.gz"] * bool(release.source)
            answers.append(files or Unavailable(f"The index has no {line}."))
        return answers

    def pages_of(self, names):
        return [[] for _ in names]

    def source(self, reference, name=""):
        (release,) = self._meeting(Requirement(reference), self.releases)
        return SourcePackage(
            reference=reference,
            metadata=Metadata(release.name, release.version, release.requires),
            artifact=Artifact(kind="pypi", file=f"{release.name}-{release.version}.tar.gz"),
            is_pure=release.source == "pure",
        )

    def import_checks(self, name, version, file, direct=None):
        (release,) = self._meeting(Requirement(f"{name}=={version.partition('+')[0]}"), self.releases)
        return checks_in({path: text.encode() for path, text in release.code.items()}, file)

    def links(self, url):
        self.pages_read.append(url)
        page = self.pages.get(url, Unavailable(f"{url}: refused", http_status=403))
        if isinstance(page, Unavailable):
            raise page
        return [Link(url + file) for file in page]

    def mirrored(self, url):
        return url

    def _meeting(self, requirement, releases):
        named = [each for each in releases if each.name == requirement.name and each.version in requirement.specifier]
        return sorted(named, key=lambda each: Version(each.version), reverse=True)

    def _fitting(self, release, query):
        return [file for file in release.wheels if best_wheel([file], query.python, query.glibc)]

    def _linked(self, link):
        """A variant requires what PyPI's build of its release does."""
        name, version = name_and_version(link.file)
        twins = [each for each in self.releases if (each.name, each.version) == (name, version.partition("+")[0])]
        return Release(name, version, twins[0].requires if twins else (), [link.file])

    def _candidates(self, requirement, query):
        linked = [
            self._linked(link) for link in query.links if link.file.startswith(requirement.name.replace("-", "_"))
        ]
        constraints = [each for each in map(Requirement, query.constraints) if each.name == requirement.name]
        for release in self._meeting(requirement, [*self.releases, *linked]):
            may_compile = release.source and release.name not in query.only_wheels
            is_in_time = release.day <= query.released_by.get(release.name, release.day)
            is_allowed = all(release.version in each.specifier for each in constraints)
            if is_allowed and is_in_time and (may_compile or self._fitting(release, query)):
                yield release

    def _search(self, wanted, chosen, query):
        if not wanted:
            return chosen
        first, *rest = wanted
        releases = [chosen[first.name]] if first.name in chosen else self._candidates(first, query)
        for release in releases:
            if release.version not in first.specifier:
                continue
            extras = first.extras if first.name in chosen else {"", *first.extras}
            own = [Requirement(line) for line in release.requires]
            own = [each for each in own if any(applies(each, query.python, extra) for extra in extras)]
            found = self._search([*rest, *own], chosen | {first.name: release}, query)
            if found is not None:
                return found
        return None
