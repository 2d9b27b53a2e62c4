"""Which wheels a Python on x86-64 Linux can install."""

from collections.abc import Iterable
from functools import cache

from packaging.tags import Tag, compatible_tags, cpython_tags, parse_tag

from mlkiln.base.versions import at_least, numbers

# From PEP 600, by the minor version of glibc.
_LEGACY_NAMES = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}
_parse_tag = cache(parse_tag)  # a plan sees tens of thousands of files, and a few hundred sets of tags


def platform_tags(glibc: str) -> list[str]:
    """Return the tags that stand for exactly this glibc. pip before 20.3 knows only the legacy one."""
    minor = numbers(glibc)[1]
    tags = [f"manylinux_2_{minor}_x86_64"]
    if minor in _LEGACY_NAMES:
        tags.append(f"{_LEGACY_NAMES[minor]}_x86_64")
    return tags


def abi_tag(python: str) -> str:
    tag = "cp" + python.replace(".", "")
    return tag if at_least(python, "3.8") else f"{tag}m"  # bpo-36707 dropped the flag for pymalloc


def best_wheel(files: Iterable[str], python: str, glibc: str) -> str | None:
    """Return the wheel that pip would take, or None if none of them fits."""
    fitting = []
    for file in files:
        rank = rank_of(file, python, glibc)
        if rank is not None:
            fitting.append((rank, file))
    if not fitting:
        return None
    return min(fitting)[1]


def rank_of(file: str, python: str, glibc: str) -> int | None:
    """Return a number that is lower for a wheel that pip prefers, or None if the wheel does not fit."""
    return _rank_of_tags(tags_in(file), python, glibc)


def tags_in(file: str) -> frozenset[Tag]:
    """Raises ValueError if they are malformed."""
    return _parse_tag("-".join(file.removesuffix(".whl").split("-")[-3:]))


@cache
def _rank_of_tags(tags: frozenset[Tag], python: str, glibc: str) -> int | None:
    ranks = _ranks(python, glibc)
    return min((ranks[tag] for tag in tags if tag in ranks), default=None)


@cache
def _ranks(python: str, glibc: str) -> dict[Tag, int]:
    platforms = []
    for minor in range(numbers(glibc)[1], min(_LEGACY_NAMES) - 1, -1):
        platforms += platform_tags(f"2.{minor}")
    platforms.append("linux_x86_64")
    version = numbers(python)
    interpreter = "cp" + python.replace(".", "")
    tags = [*cpython_tags(version, [abi_tag(python)], platforms), *compatible_tags(version, interpreter, platforms)]
    return {tag: rank for rank, tag in enumerate(tags)}
