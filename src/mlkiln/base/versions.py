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
    """Return 2.6.0 for 2.6.0a0+git1234, and None for a version that does not start with two numbers."""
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
    """Tell whether a version reaches a floor, as far as both are given: the driver branch `550` meets `550.54.14`."""
    have = numbers(version)
    need = numbers(floor)
    return have[: len(need)] >= need[: len(have)]


@cache
def _clauses(versions: str) -> tuple[tuple[str, Numbers], ...]:
    """Split a range into its signs and bounds. Commas or spaces separate them, and a bare version means `==`."""
    clauses = []
    without_space_after_signs = re.sub(r"(?<=[<>=])\s+", "", versions)
    for clause in without_space_after_signs.replace(",", " ").split():
        match = re.fullmatch(r"(>=|<=|==|!=|>|<)?([0-9]+(?:\.[0-9]+)*)(?:\.[x*])?", clause)
        if not match:
            raise ValueError(f"{versions!r} is not a range of versions: write it like '>=11.8,<=12.6' or '10.2'")
        clauses.append((match[1] or "==", numbers(match[2])))
    exact_bounds = {bound for sign, bound in clauses if sign == "=="}
    if len(exact_bounds) > 1:
        raise ValueError(f"no version is all of {versions!r}: write a range, like '>=10.1,<=10.2'")
    return tuple(clauses)


def within(version: str, versions: str) -> bool:
    """Tell whether a version is in a range.

    A bound counts at its own precision: `<=11` takes 11.8, and `12` any 12.x. An empty range takes all.
    """
    padded = (*numbers(version), 0, 0, 0)
    return all(_COMPARISONS[sign](padded[: len(bound)], bound) for sign, bound in _clauses(versions))


def all_of(*ranges: str) -> str:
    """Return the range that is within each of these."""
    clauses = []
    for versions in ranges:
        for sign, bound in _clauses(versions):
            text = ".".join(map(str, bound))
            if sign == "==":  # as two bounds, since a range cannot hold two different `==`
                clauses += [f">={text}", f"<={text}"]
            else:
                clauses.append(sign + text)
    return ",".join(dict.fromkeys(clauses))


def _checked_version(text: str) -> str:
    numbers(text)
    return text


def _checked_range(text: str) -> str:
    _clauses(text)
    return text


Version = Annotated[str, AfterValidator(_checked_version)]
VersionRange = Annotated[str, AfterValidator(_checked_range)]
