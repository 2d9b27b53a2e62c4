"""Works out which indexes a list is resolved against: the site's, changed by the list's lines as pip changes them."""

from pathlib import Path
from urllib.parse import urlsplit

from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import Unavailable
from mlkiln.catalog.environments import load_environment_data
from mlkiln.environment.families import chosen_frameworks, folder_of_variants, index_pages
from mlkiln.environment.spec import EnvironmentSpec, IndexOption, Line
from mlkiln.fetch import pypi
from mlkiln.fetch.indexes import ListedIndexes
from mlkiln.fetch.site import Site
from mlkiln.fetch.supplier import Supplier


def with_the_lists_indexes(supplier: Supplier, spec: EnvironmentSpec) -> tuple[Supplier, ListedIndexes]:
    """Return a supplier that goes by the list's index lines, and those lines for the lock."""
    site = supplier.site
    pip = dict(site.pip)
    pip["trusted-host"] = " ".join([*pip.get("trusted-host", "").split(), *spec.trusted_hosts])
    if spec.no_index:
        pip["no-index"] = "true"
    _take_over_frameworks_indexes(pip, spec)
    extra_indexes = pip.get("extra-index-url", "").split()
    indexes: list[str] = []
    find_links = []
    for option in _options_to_use(spec, site):
        url = site.settings.rewritten(option.url)
        if option.name == "find-links":
            find_links.append(option.url)
        elif option.name == "extra-index-url":
            indexes.append(option.url)
        else:  # it takes the place of all indexes so far
            pip["index-url"] = url
            extra_indexes = []
            indexes = [option.url]
    if pypi.uses_no_index(pip):
        extra_indexes = []
        indexes = []
    pip["extra-index-url"] = " ".join(_answering(extra_indexes, site, spec))
    pip["find-links"] = " ".join(_answering(pip.get("find-links", "").split(), site, spec))
    listed = ListedIndexes(
        indexes=tuple(indexes), find_links=tuple(find_links), trusted_hosts=tuple(spec.trusted_hosts)
    )
    # Of equal files pip takes the last, and the list's places come after those of its settings.
    for setting, places in (("extra-index-url", indexes), ("find-links", find_links)):
        pip[setting] = " ".join([*pip[setting].split(), *map(site.settings.rewritten, places)])
    return supplier.with_pip_settings(pip), listed


def _take_over_frameworks_indexes(pip: dict[str, str], spec: EnvironmentSpec) -> None:
    """Move a framework's own index from pip's settings to the end of the list, so that its builds are judged."""
    settings = ["find-links"]
    if not pypi.uses_no_index(pip) and not any(option.name == "index-url" for option in spec.indexes):
        settings.append("extra-index-url")
    for framework in chosen_frameworks():
        for setting in settings:
            kept = []
            for url in pip.get(setting, "").split():
                folder = folder_of_variants(framework, url)
                if folder is None:
                    kept.append(url)
                    continue
                place = folder if spec.variant else url  # the list's own variant comes first
                spec.indexes.append(IndexOption(Line(Path("pip's settings"), 0, url), setting, place))
            pip[setting] = " ".join(kept)


def _options_to_use(spec: EnvironmentSpec, site: Site) -> list[IndexOption]:
    """Leave out a framework's own index, which is read separately, and public pages that cannot be reached."""
    of_frameworks = {}
    for framework in chosen_frameworks():
        of_frameworks.update(dict.fromkeys(index_pages(framework, spec), framework))
    options = []
    for option in spec.indexes:
        if option.url in of_frameworks:
            if option.name == "index-url":
                title = of_frameworks[option.url].title
                spec.warn(option.line, f"used for {title}'s own builds; other packages come from the usual index")
        elif _is_public_and_unreachable(option, site):
            spec.warn(option.line, "left out, as it cannot be reached")
        else:
            options.append(option)
    return options


def _is_public_and_unreachable(option: IndexOption, site: Site) -> bool:
    if urlsplit(option.url).hostname not in load_environment_data().public_pages:
        return False
    try:
        pypi.links_on(site.settings.rewritten(option.url), site)
    except Unavailable:
        return True
    return False


def _answering(urls: list[str], site: Site, spec: EnvironmentSpec) -> list[str]:
    """Leave out the places of pip's settings whose server is down, as pip does. A list's own must answer."""
    kept = []
    for url in urls:
        try:
            if url.startswith("http"):
                site.downloader("pypi").reach(url)
            kept.append(url)
        except Unavailable as error:
            spec.warnings.append(without_credentials(f"This place in pip's settings is passed over: {error.message}"))
    return kept
