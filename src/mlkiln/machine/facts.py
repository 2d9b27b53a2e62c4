"""Reads a target's single facts, as people write them in a flag or a profile."""

import re
from collections.abc import Callable

from mlkiln.base.errors import BadInput
from mlkiln.base.invocation import invocation
from mlkiln.catalog.spellings import normalise
from mlkiln.machine.cpu import known_cpu

_BUILD_SUFFIX = r"(?:-\S+)?"  # as a package manager prints it: 2.17-326.el7

_GLIBC_OF_LEGACY_TAG = {"1": "2.5", "2010": "2.12", "2014": "2.17"}  # from PEP 600
_PLATFORM_ALIASES = {"amd64": "x86_64", "x64": "x86_64", "arm64": "aarch64", "arm": "aarch64", "sbsa": "aarch64"}


def _driver(text: str) -> str:
    """Read `440.33.01`, `r440`, `440.xx`, `nvidia-440` and the like."""
    match = re.fullmatch(rf"(?:nvidia-|r|v)?([1-9][0-9]{{2,3}}(?:\.[0-9]{{1,9}}){{0,2}})(?:\.x+)?{_BUILD_SUFFIX}", text)
    if match:
        return match[1]
    advice = ["Give what nvidia-smi prints as `Driver Version`, such as 440.33.01, or its branch, such as 440."]
    looks_like_cuda = re.fullmatch(r"(cuda ?)?[0-9]{1,2}\.[0-9]", text)
    if looks_like_cuda:
        advice.append("The `CUDA Version` beside it is not the driver's.")
    raise BadInput(f"{text!r} is not a driver version.", *advice)


def glibc_of_tag(tag: str) -> str | None:
    """Return the glibc version of the first manylinux tag in the text."""
    match = re.search(r"manylinux[-_ ]?(?:(?P<legacy>2010|2014|1)(?![0-9])|2[._](?P<minor>[0-9]{1,3}))", tag)
    if match is None:
        return None
    if match["legacy"]:
        return _GLIBC_OF_LEGACY_TAG[match["legacy"]]
    return f"2.{int(match['minor'])}"


def _glibc(text: str) -> str:
    """Read `2.17`, `glibc-2.17`, a manylinux tag, or all that `ldd --version` prints."""
    tagged = glibc_of_tag(text)
    if tagged:
        return tagged
    first_line = text.partition(" copyright")[0].partition("\n")[0]
    version = re.sub(r"^ldd \(.*\) ", "", first_line)
    match = re.fullmatch(rf"(?:glibc)?[-_ ]?v?2[._]([0-9]{{1,3}})(?:\.[0-9]+)*{_BUILD_SUFFIX}", version)
    if match:
        return f"2.{int(match[1])}"
    raise BadInput(f"{version!r} is not a glibc version.", "Give what `ldd --version` prints; CentOS 7 has 2.17.")


def _glibcxx(text: str) -> str:
    """Read `3.4.19` or `glibcxx_3.4.19`."""
    match = re.fullmatch(r"(?:glibcxx[-_ ]?)?(3\.4(?:\.[0-9]{1,3})?)", text)
    if match:
        return match[1]
    raise BadInput(f"{text!r} is not a GLIBCXX version.", f"`{invocation('detect')}` prints it; CentOS 7 has 3.4.19.")


def _python(text: str) -> str:
    """Read `3.11`, `3.11.4`, `cp311`, `python3.11` and the like."""
    match = re.fullmatch(r"(?:python|py|cp)?[- ]?([23])\.?([0-9]{1,2})(?:\.(?:[0-9]+|x|\*))?", text)
    if match:
        return f"{match[1]}.{int(match[2])}"
    raise BadInput(f"{text!r} is not a Python version.", "Give both numbers, such as 3.11.")


def _platform(text: str) -> str:
    """Read `x86_64`, `linux/amd64` and the like."""
    name = re.sub("^linux[-_ /]?", "", text).replace("-", "_")
    name = _PLATFORM_ALIASES.get(name, name)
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
    """Return the usual spelling of a value for one of the `FACTS`."""
    return _READERS[name](normalise(text).lower())
