"""What the indexes have of the packages that a list names, where the resolver's yes or no is not enough."""

import re
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import parse_wheel_filename

from mlkiln.base.errors import NoSolution, Unavailable
from mlkiln.base.versions import major_minor, numbers
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch import pypi
from mlkiln.fetch.releases import releases
from mlkiln.fetch.supplier import Supplier
from mlkiln.recipe.lists.model import Wanted, Wishes
from mlkiln.workflows.environments.torch_builds import FAMILY, is_torch_page

PRIVATE_GLIBC = "2.28"


def tags_for(python: str, glibc: str) -> list[Tag]:
    """Best first."""
    platforms = [f"manylinux_2_{minor}_x86_64" for minor in range(numbers(glibc)[1], 4, -1)]
    platforms += [f"{name}_x86_64" for name in ("manylinux2014", "manylinux2010", "manylinux1", "linux")]
    name = "cp" + python.replace(".", "")
    own = cpython_tags(numbers(python), [name + ("m" if python == "3.7" else "")], platforms)
    return [*own, *compatible_tags(numbers(python), name, platforms)]


def best_wheel(files: Iterable[str], python: str, glibc: str) -> str | None:
    ranks = {tag: rank for rank, tag in enumerate(tags_for(python, glibc))}
    fitting = [(ranks[tag], file) for file in files for tag in parse_wheel_filename(file)[3] if tag in ranks]
    return min(fitting)[1] if fitting else None


def use_the_lists_pages(wishes: Wishes, supplier: Supplier) -> None:
    """Adds them to the site's settings for this run."""
    site, data = supplier.site, load_environment_data()
    pip = dict(site.pip) | dict.fromkeys(wishes.flags, "true")
    pip["trusted-host"] = " ".join([pip.get("trusted-host", ""), *wishes.trusted_hosts]).strip()
    site.pip = pip
    for page in (page for page in wishes.pages if not is_torch_page(page)):
        url = site.settings.rewritten(page.url)
        if urlsplit(page.url).hostname in data.public_pages:
            try:
                pypi.links_on(url, site)
            except Unavailable:
                wishes.note(page.line, "left out, as it cannot be reached")
                continue
        pip[page.kind] = url if page.kind == "index-url" else f"{pip.get(page.kind, '')} {url}".strip()


def sort_out_condas(wishes: Wishes, supplier: Supplier) -> None:
    """PyPI's package of the same name as one of conda's programs or libraries is somebody else's."""
    from mlkiln.fetch import conda

    doubtful = [each for each in wishes.wanted if each.is_condas and each.name not in FAMILY]
    spellings = {each: {each.requirement.name, each.requirement.name.replace("-", "_")} for each in doubtful}
    names = sorted({name for group in spellings.values() for name in group})
    known = conda.are_for_python(names, supplier.home.indexes / "conda", supplier.site) if names else {}
    for each, group in spellings.items():
        name = min(group & known.keys(), default=None)
        if name and not known[name]:
            wishes.wanted.remove(each)
            wishes.programs.append(f"{name} {str(each.requirement.specifier).replace('==', '')}".strip())
            wishes.note(each.line, "taken from conda-forge")
        elif name is None:
            wishes.note(each.line, "taken from PyPI, as conda-forge does not have it")


@dataclass
class Index:
    supplier: Supplier
    _files: dict[str, list[str] | Unavailable] = field(default_factory=dict)

    def files(self, requirement: Requirement) -> list[str]:
        """Of the releases that meet it, newest first."""
        found = self._look_up(re.sub(r"\+[\w.]+", "", f"{requirement.name}{requirement.specifier}"))
        return [] if isinstance(found, Unavailable) else found

    def wheels(self, requirement: Requirement) -> list[str]:
        return [file for file in self.files(requirement) if file.endswith(".whl")]

    def name_the_missing(self, wishes: Wishes) -> None:
        lines = [each for each in wishes.wanted if "+" not in (each.pin or "") and _is_for_linux(each)]
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(self._look_up, (f"{each.name}{each.requirement.specifier}" for each in lines)))
        for each, answer in zip(lines, answers, strict=True):
            if isinstance(answer, Unavailable):
                other = "mlkiln reads no other conda channel than conda-forge." if each.is_condas else ""
                wishes.refuse(each.line, answer.message, *answer.suggestions, other, kind=Unavailable)
            elif all(file.endswith(".whl") and not re.search("linux.*x86_64|-any", file) for file in answer):
                wishes.refuse(each.line, "it has no files for x86-64 Linux.", "Delete that line.")

    def pythons(self, wishes: Wishes, asked: str | None, wanted: Iterable[Wanted]) -> list[str]:
        """Best first: by how many of `wanted` have a wheel for it, then by nearness to the running one."""
        known = [each for each in load_catalog().host.python if wishes.python.contains(f"{each}.99")]
        if (asked and major_minor(asked) not in load_catalog().host.python) or not (known or asked):
            raise NoSolution(
                f"mlkiln has no Python {asked or wishes.python}, only {', '.join(load_catalog().host.python)}.",
                "Name one of those with --python.",
            )
        if asked:
            return [major_minor(asked)]
        fits = {
            each: [python for python in known if best_wheel(self.wheels(each.requirement), python, PRIVATE_GLIBC)]
            for each in wanted
            if each.requirement.specifier and _is_for_linux(each)
        }
        # A release's support of its newest Python is often partial: torch.compile has lagged by a release or two.
        newest = {pythons[-1] for each, pythons in fits.items() if each.name == "torch" and pythons}
        return sorted(
            known,
            key=lambda python: (
                sum(python not in pythons for pythons in fits.values()),
                python in newest,
                abs(numbers(python)[1] - sys.version_info.minor),
            ),
        )

    def _look_up(self, requirement: str) -> list[str] | Unavailable:
        if requirement not in self._files:
            try:
                self._files[requirement] = [
                    each.file for each, _ in releases(Requirement(requirement), self.supplier.site)
                ]
            except Unavailable as error:
                self._files[requirement] = error
        return self._files[requirement]


def _is_for_linux(wanted: Wanted) -> bool:
    """A line for some Pythons only says nothing about which to take."""
    marker = wanted.requirement.marker
    return marker is None or ("python" not in str(marker) and marker.evaluate({"extra": ""}))
