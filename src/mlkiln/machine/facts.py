"""A target's single facts, as people write them in a flag or a profile."""

import re
from collections.abc import Callable

from mlkiln.base.errors import BadInput
from mlkiln.catalog.spellings import normalise
from mlkiln.machine.cpu import known_cpu

_BUILD_SUFFIX = r"(?:-\S+)?"  # as a package manager prints it: 2.17-326.el7


def _driver(text: str) -> str:
    if match := re.fullmatch(
        rf"(?:nvidia-|r|v)?([1-9][0-9]{{2,3}}(?:\.[0-9]{{1,9}}){{0,2}})(?:\.x+)?{_BUILD_SUFFIX}", text
    ):
        return match[1]
    raise BadInput(
        f"{text!r} is not a driver version.",
        "Give what nvidia-smi prints as `Driver Version`, such as 440.33.01, or its branch, such as 440.",
        "The `CUDA Version` beside it is not the driver's."
        if re.fullmatch(r"(cuda ?)?[0-9]{1,2}\.[0-9]", text)
        else "",
    )


def glibc_of_tag(tag: str) -> str | None:
    """Of the first manylinux tag in the text. PEP 600 gives the versions of the older names."""
    match = re.search(r"manylinux[-_ ]?(?:(2010|2014|1)(?![0-9])|2[._]([0-9]{1,3}))", tag)
    return match and {"1": "2.5", "2010": "2.12", "2014": "2.17", None: f"2.{int(match[2] or 0)}"}[match[1]]


def _glibc(text: str) -> str:
    if tagged := glibc_of_tag(text):
        return tagged
    text = re.sub(r"^ldd \(.*\) ", "", text.partition(" copyright")[0].partition("\n")[0])
    if match := re.fullmatch(rf"(?:glibc)?[-_ ]?v?2[._]([0-9]{{1,3}})(?:\.[0-9]+)*{_BUILD_SUFFIX}", text):
        return f"2.{int(match[1])}"
    raise BadInput(f"{text!r} is not a glibc version.", "Give what `ldd --version` prints; CentOS 7 has 2.17.")


def _glibcxx(text: str) -> str:
    if match := re.fullmatch(r"(?:glibcxx[-_ ]?)?(3\.4(?:\.[0-9]{1,3})?)", text):
        return match[1]
    raise BadInput(f"{text!r} is not a GLIBCXX version.", "`mlkiln detect` prints it; CentOS 7 has 3.4.19.")


def _python(text: str) -> str:
    if match := re.fullmatch(r"(?:python|py|cp)?[- ]?([23])\.?([0-9]{1,2})(?:\.(?:[0-9]+|x|\*))?", text):
        return f"{match[1]}.{int(match[2])}"
    raise BadInput(f"{text!r} is not a Python version.", "Give both numbers, such as 3.11.")


def _platform(text: str) -> str:
    name = re.sub("^linux[-_ /]?", "", text).replace("-", "_")
    name = {"amd64": "x86_64", "x64": "x86_64", "arm64": "aarch64", "arm": "aarch64", "sbsa": "aarch64"}.get(name, name)
    if name in ("x86_64", "aarch64", "ppc64le"):
        return name
    raise BadInput(f"{text!r} is not a platform.", "Give what `uname -m` prints: x86_64, aarch64 or ppc64le.")


_READERS: dict[str, Callable[[str], str]] = {
    "driver": _driver,
    "glibc": _glibc,
    "glibcxx": _glibcxx,
    "platform": _platform,
    "cpu": known_cpu,
    "python": _python,
}
FACTS = tuple(_READERS)


def read_fact(name: str, text: str) -> str:
    return _READERS[name](normalise(text).lower())
