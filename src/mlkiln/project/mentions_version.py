"""Turns the words after a package's name, such as `v1.8 or later`, into a specifier."""

import re

_NUMBER = (
    r"v?(?P<number>\d{1,4}+(?:\.\d{1,4}+){0,3}+)(?P<any>\.x\b)?(?P<suffix>(?:rc|a|b|\.post)\d++|\+(?:cu\d++|cpu))?"
)
_OPERATOR = r"(?P<operator>[<>=~!]=|=>|[<>=]|at least)? ?"
# What follows shows that the number is a measure, or a part of a longer word.
_NO_MEASURE = r"(?![\w%\u00d7]|\.\d| ?(?:%|[kmg]b\b|ms\b|x\b|times|fps|hours?|min\b|sec))"
_FIRST = re.compile(
    rf"[ :(]{{0,4}}(?:(?:toolkit|version|ver\.?|is)[ :(]{{0,3}}){{0,2}}{_OPERATOR}{_NUMBER}{_NO_MEASURE}", re.I
)
_NEXT = re.compile(rf" ?(?:, or|, and|or|and|to|[,/~-]) ?{_OPERATOR}{_NUMBER}{_NO_MEASURE}", re.I)
_OR_LATER = re.compile(r" ?\+(?! ?[a-z])|\+ |[ ,(]{0,3}(?:or|and) (?:later|newer|higher|above|greater|up)\b", re.I)
_OR_EARLIER = re.compile(r"[ ,(]{0,3}(?:or|and) (?:earlier|older|lower|below)\b", re.I)
_AFTER_A_MAJOR = re.compile(r"$|[+,.)/]| [(+]| (?:and|or|with|on|is)\b", re.I)
_MOST_VERSIONS = 8


def read_specifier(text: str, position: int) -> str:
    """Return the specifier that the text states at this position, or an empty string."""
    first = _FIRST.match(text, position)
    if not first:
        return ""
    if "." not in first["number"]:
        is_marked = first["operator"] or first["any"]
        if len(first["number"]) > 2 or not (is_marked or _AFTER_A_MAJOR.match(text, first.end())):
            return ""
    versions = [first]
    while len(versions) < _MOST_VERSIONS:
        following = _NEXT.match(text, versions[-1].end())
        if not following or not ("." in following["number"] or following["operator"] or following["any"]):
            break
        versions.append(following)
    if _operator(first) != "==":
        limits = [version for version in versions if _operator(version) != "=="]
        return ",".join(_operator(version) + version["number"] for version in limits)
    return _span(text, versions)


def _operator(version: re.Match[str]) -> str:
    written = (version["operator"] or "==").lower()
    if written == "~=" and "." not in version["number"]:  # PEP 440 does not allow that
        return ">="
    return {"=": "==", "=>": ">=", "at least": ">="}.get(written, written)


def _span(text: str, versions: list[re.Match[str]]) -> str:
    """Cover alternatives by one range. Of `2.7 or 3.6` only the newer counts: nothing between them is meant."""
    end = versions[-1].end()
    versions = sorted(versions, key=_parts)
    newest = versions[-1]
    oldest = next(version for version in versions if _parts(version)[0] == _parts(newest)[0])
    if _OR_LATER.match(text, end):
        return f">={oldest['number']}"
    *leading, last = _parts(newest)
    limit = "<" + ".".join(map(str, [*leading, last + 1]))
    if _OR_EARLIER.match(text, end):
        return limit
    if oldest is not newest:
        return f">={oldest['number']},{limit}"
    if newest["any"] or (len(leading) < 2 and not newest["suffix"]):
        return f"=={newest['number']}.*"
    return f"=={newest['number']}{(newest['suffix'] or '').lower()}"


def _parts(version: re.Match[str]) -> list[int]:
    return [int(part) for part in version["number"].split(".")]
