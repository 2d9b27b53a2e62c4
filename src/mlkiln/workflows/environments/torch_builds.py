"""Which of PyTorch's official builds run on the target, told to the resolver as limits and a page of links."""

import html
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlkiln.audit.official import NO_CUDNN, cudnn_runs
from mlkiln.base.credentials import public_url
from mlkiln.base.errors import BadInput, NoSolution, Unavailable
from mlkiln.base.files import write_text
from mlkiln.base.versions import at_least, major_minor, numbers, release_of
from mlkiln.catalog.wheels import OfficialWheel, companion_series, load_wheel_data, official_builds, torch_wheel
from mlkiln.fetch import pypi
from mlkiln.fetch.site import Site
from mlkiln.machine.model import Target
from mlkiln.machine.needs import Demands, Kernels
from mlkiln.machine.verdict import judge
from mlkiln.recipe.lists.model import Page, Wishes

log = logging.getLogger(__name__)

FAMILY = ("torch", "torchvision", "torchaudio")
_PAGE = re.compile(r"(.*/(?:whl|pytorch-wheels))(?:/(cu\d+|cpu|rocm[\d.]+))?(?:/torch_stable\.html)?/?")


def is_torch_page(page: Page) -> bool:
    return bool(_PAGE.fullmatch(page.url)) and "pytorch" in page.url


def check_family(wishes: Wishes) -> None:
    pins = {each.name: each for each in wishes.wanted if each.name in FAMILY and release_of(each.pin)}
    torch = release_of(pins["torch"].pin) if "torch" in pins else None
    for name, each in pins.items():
        faults = ["is for AMD's GPUs"] if "+rocm" in str(each.pin) else []
        series = companion_series(name, torch) if torch and at_least(torch, "1.4") else None
        is_bound = name == "torchvision" or (torch and not at_least(torch, "2.11"))  # from then on it names no torch
        if series and is_bound and major_minor(str(release_of(each.pin))) != series:
            faults.append(f"is for another release of torch than {torch}")
        if faults:
            fix = (
                f"{name} {series}.0 and its patch releases go with torch {major_minor(torch)}."
                if series and torch
                else ""
            )
            wishes.refuse(each.line, f"this {' and '.join(faults)}.", fix or "Remove what follows the +.")


@dataclass
class TorchBuilds:
    wishes: Wishes
    target: Target
    site: Site
    own_index: str | None  # --torch-index
    unreachable: list[str] = field(default_factory=list)
    _pages: dict[str, list[pypi.Listed]] = field(default_factory=dict)

    @cached_property
    def named(self) -> str | None:
        """The variant that a pin such as +cu113 insists on."""
        pins = (each.pin or "" for each in self.wishes.wanted if each.name in FAMILY)
        return next((pin.partition("+")[2] for pin in pins if "+" in pin), None)

    @cached_property
    def preferred(self) -> str | None:
        urls = (self.own_index or "", *(page.url for page in self.wishes.pages if is_torch_page(page)))
        of_pages = (match[1] for url in urls if (match := re.search(r"/(cu\d+|cpu)(/torch_stable\.html)?/?$", url)))
        cuda = self.wishes.cuda
        return (
            self.named or next(of_pages, None) or (cuda and (cuda if cuda == "cpu" else "cu" + cuda.replace(".", "")))
        )

    def limits(self, glibc: str, page: Path) -> list[str]:
        """Also writes `page`, with the files of those releases for which another build than PyPI's is to be taken."""
        if not self.target.sms and self.preferred != "cpu":
            raise BadInput(
                "No GPU is visible and none was named, so there is none to choose PyTorch for.",
                "Name the GPU with --arch, for example --arch P100, or give a profile as --target.",
            )
        rows = {major_minor(row.version): row for row in load_wheel_data().frameworks["pytorch"].wheels}
        allowed = [series for series in rows if self._allows(series)]
        variants = {series: self._variant(rows[series], allowed, rows, glibc) for series in allowed}
        links = [each for series, variant in variants.items() if variant for each in self._files(variant, series)]
        links += self._files(self.named, "") if self.named and not allowed else []
        write_text(page, "".join(map(_anchor, links)))
        misfits = {series: [] if variants.get(series) else self._misfits(rows[series]) for series in rows}
        if self.named or not allowed:  # the wheel itself will be read
            return []
        if all(misfits[series] for series in allowed):
            raise self._refusal(allowed[-1], misfits)
        major, minor = numbers(max(rows, key=numbers))
        limits = [f"torch!={series}.*" for series in rows if misfits[series]]
        return [*limits, f"torch>={min(rows, key=numbers)},<{major}.{minor + 1}"]

    def _allows(self, series: str) -> bool:
        own = (
            each.requirement.specifier
            for each in (*self.wishes.wanted, *self.wishes.constraints)
            if each.name == "torch"
        )
        wanted = SpecifierSet(re.sub(r"\+[\w.]+", "", ",".join(map(str, own))))
        return any(wanted.contains(f"{series}.{patch}") for patch in range(4))

    def _variant(
        self, row: OfficialWheel, allowed: list[str], rows: dict[str, OfficialWheel], glibc: str
    ) -> str | None:
        """None for PyPI's. PyTorch's index is asked only where the list names it, or it has a newer release to give."""
        series = major_minor(row.version)
        if self.named and (reasons := self._misfits(row, self.named)):
            raise NoSolution("\n  ".join([f"torch {series}+{self.named} does not run on the target:", *reasons]))
        is_last_resort = bool(self.named) or series == allowed[0]
        if self.preferred and self._will_do(row, self.preferred, is_last_resort):
            return self.preferred
        usable = [each for each in allowed if at_least(glibc, rows[each].glibc)]
        if series not in usable or any(at_least(each, series) and not self._misfits(rows[each]) for each in usable):
            return None
        known = [each for each in official_builds("pytorch") if (each.source, each.version) == ("index", row.version)]
        newest_first = sorted(known, key=lambda each: numbers(each.cuda or "0"), reverse=True)
        tags = (each.tag for each in newest_first if at_least(glibc, each.glibc))
        return next((tag for tag in tags if self._will_do(row, tag, is_last_resort)), None)

    def _will_do(self, row: OfficialWheel, variant: str, is_last_resort: bool) -> bool:
        """An older release is better than one whose cuDNN has dropped the GPU."""
        builds = (each for each in official_builds("pytorch") if (each.source, each.version) == ("index", row.version))
        has_cudnn = all(cudnn_runs(each, self.target) for each in builds if each.tag == variant)
        series = major_minor(row.version)
        if self._misfits(row, variant) or not (has_cudnn or is_last_resort) or not self._files(variant, series):
            return False
        if not has_cudnn:
            log.warning("torch %s+%s: %s", series, variant, NO_CUDNN)
        return True

    def _misfits(self, row: OfficialWheel, variant: str | None = None) -> list[str]:
        match = re.fullmatch(r"cu(\d+)(\d)", variant or "")
        if (variant and not match) or not self.target.sms:
            return []
        row = torch_wheel(row.version, match and f"{match[1]}.{match[2]}") or row
        kernels = (Kernels("torch", row.sms, row.ptx),) if row.sms else ()
        demands = Demands(cuda=row.cuda, uses_cuda=True, kernels=kernels)
        # Not even PTX alone: the NVIDIA libraries of its time would not know the card.
        return [problem.message for problem in judge(demands, self.target).problems]

    def _files(self, variant: str, series: str) -> list[pypi.Listed]:
        """Of torch, and of the companions that go with it."""
        found: list[pypi.Listed] = []
        for name in FAMILY:
            for each in self._listing(variant, name) if found or name == "torch" else ():
                version = Version(pypi.name_and_version(each.file)[1])
                found += (
                    [each] if not series or major_minor(version.base_version) == companion_series(name, series) else []
                )
        return found

    def _listing(self, variant: str, name: str) -> Iterator[pypi.Listed]:
        for url in self._places(variant, name):
            if url not in self._pages:
                self._pages[url] = self._read(url)
            wheels = (each for each in self._pages[url] if each.file.endswith("x86_64.whl"))
            if found := [each for each in wheels if re.match(rf"{name}-[\d.]+(\.post\d)?\+{variant}-", each.file)]:
                yield from found
                return

    def _places(self, variant: str, name: str) -> list[str]:
        if own := self.own_index:
            own = (own if "://" in own else Path(own).absolute().as_uri()).rstrip("/")
            return [f"{own}/{variant}/{name}/", f"{own}/{name}/", own if own.endswith(".html") else f"{own}/"]
        named = [page.url for page in self.wishes.pages if is_torch_page(page)]
        bases = [match[1] for url in named if (match := _PAGE.fullmatch(url))]
        bases = bases or [load_wheel_data().frameworks["pytorch"].index]
        flat = (url for url in named if url.endswith(".html"))
        return [self.site.settings.rewritten(url) for url in (*flat, f"{bases[0]}/{variant}/{name}/")]

    def _read(self, url: str) -> list[pypi.Listed]:
        if not any(urlsplit(each).netloc == urlsplit(url).netloc for each in self.unreachable):
            try:
                return pypi.links_on(url, self.site)
            except Unavailable as error:
                self.unreachable += [] if re.search("HTTP 40[34]", error.message) else [public_url(url)]
        return []

    def _refusal(self, series: str, misfits: dict[str, list[str]]) -> Exception:
        fitting = [each for each, reasons in misfits.items() if not reasons]
        message = "\n  ".join([f"The official torch {series} does not run on the target:", *misfits[series]])
        others = f"PyPI's torch {fitting[-1]} does." if fitting else ""
        if self.unreachable:
            return Unavailable(f"{message}\nAnother build of it does. {self.cannot_be_reached}", others, NAME_A_MIRROR)
        return NoSolution(message, others, "`mlkiln plan --recipe pytorch` shows what building it would take.")

    @property
    def cannot_be_reached(self) -> str:
        return f"PyTorch's index cannot be reached at {self.unreachable[0]}." if self.unreachable else ""


NAME_A_MIRROR = "--torch-index names a mirror of PyTorch's index."


def _anchor(link: pypi.Listed) -> str:
    url = link.url + (f"#sha256={link.sha256}" if link.sha256 else "")
    return f'<a href="{html.escape(url)}">{html.escape(link.file)}</a>\n'
