"""Dotted version numbers, and ranges of them."""

import operator
import re
from collections.abc import Callable
from functools import cache
from typing import Annotated

from pydantic import AfterValidator

Numbers = tuple[int, ...]

_COMPARISONS: dict[str, Callable[[Numbers, Numbers], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}


@cache
def numbers(version: str) -> Numbers:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})*", version):
        raise ValueError(f"{version!r} is not a version: write numbers and dots, such as 2.17")
    return tuple(int(part) for part in version.split("."))


def major_minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


def release_of(version: str | None) -> str | None:
    """2.6.0 for 2.6.0a0+git1234."""
    match = re.match(r"[0-9]{1,9}(\.[0-9]{1,9})+", version or "")
    return match[0] if match else None


def newest(*versions: str | None) -> str:
    """Return the highest of those that are given."""
    return max(filter(None, versions), key=numbers)


def cuda_tag(version: str) -> str:
    """Return `cu118` for 11.8."""
    return "cu" + version.replace(".", "")


def cuda_of_tag(tag: str) -> str | None:
    """Return 11.8 for `cu118`, and None for a tag such as `cpu`."""
    match = re.fullmatch(r"cu(\d+)(\d)", tag)
    if match is None:
        return None
    return f"{match[1]}.{match[2]}"


def at_least(version: str, floor: str) -> bool:
    """Compares as far as both are given, so the driver branch `550` meets `550.54.14`."""
    have, need = numbers(version), numbers(floor)
    return have[: len(need)] >= need[: len(have)]


@cache
def _clauses(versions: str) -> tuple[tuple[str, Numbers], ...]:
    clauses = []
    for clause in re.sub(r"(?<=[<>=])\s+", "", versions).replace(",", " ").split():
        match = re.fullmatch(r"(>=|<=|==|!=|>|<)?([0-9]+(?:\.[0-9]+)*)(?:\.[x*])?", clause)
        if not match:
            raise ValueError(f"{versions!r} is not a range of versions: write it like '>=11.8,<=12.6' or '10.2'")
        clauses.append((match[1] or "==", numbers(match[2])))
    if len({bound for sign, bound in clauses if sign == "=="}) > 1:
        raise ValueError(f"no version is all of {versions!r}: write a range, like '>=10.1,<=10.2'")
    return tuple(clauses)


def within(version: str, versions: str) -> bool:
    """A bound counts at its own precision: `<=11` takes 11.8, and `12` any 12.x. An empty range takes all."""
    padded = (*numbers(version), 0, 0, 0)
    return all(_COMPARISONS[sign](padded[: len(bound)], bound) for sign, bound in _clauses(versions))


def all_of(*ranges: str) -> str:
    """The range that is within each of these."""
    words = []
    for sign, bound in (clause for each in ranges for clause in _clauses(each)):
        text = ".".join(map(str, bound))
        words += [f">={text}", f"<={text}"] if sign == "==" else [sign + text]
    return ",".join(dict.fromkeys(words))


def _checked_version(text: str) -> str:
    numbers(text)
    return text


def _checked_range(text: str) -> str:
    _clauses(text)
    return text


Version = Annotated[str, AfterValidator(_checked_version)]
VersionRange = Annotated[str, AfterValidator(_checked_range)]
