"""Architecture lists and CUDA versions, in the spellings that people type."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import accumulate, chain, takewhile

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.versions import within
from mlkiln.catalog.cards import SERIES, Words, first_card, name_words, sms_of_card
from mlkiln.catalog.model import Catalog, Generation
from mlkiln.catalog.sm import compact, in_order, parse_sm, plain

_ARCH_HELP = "Give --arch SMs such as 6.0 or sm_86, a card such as P100, or a generation such as Pascal."
_WITH_PTX = re.compile(r"\+ptx$", re.IGNORECASE)
_REWRITES = (
    (r"\s*\+\s*", "+"),
    (r"\b(sm|cc|compute)(?:[ _]capability)?[ :]+(?=[0-9])", r"\1_"),
    (r"(?<=[0-9]) +(gi?b)\b", r"\1"),  # the 80 of `A100 80 GB` is no SM
    (r"-real\b", ""),  # as in CMAKE_CUDA_ARCHITECTURES
    (r"-virtual\b", "+PTX"),
    (r"\b(?:ada[ _-]?)?lovelace\b", "Ada"),
)
_LONGEST_NAME = 12  # in words
# What nvidia-smi prints after a card's name. In a list, any other word starts the next entry.
_SUFFIXES = frozenset(
    re.findall(
        r"\w+",
        "ti super boost oem d v g gb gib hbm e pcie sxm nvl cnx ac sff mig nano nx ceo laptop mobile embedded gpu "
        "with max maxq q design generation edition server workstation",
    )
)


@dataclass(frozen=True)
class Architectures:
    sms: tuple[str, ...]
    ptx: tuple[str, ...]


def normalise(text: str) -> str:
    """Full-width and typographic punctuation to ASCII, without the quotes and invisible marks that a paste brings."""
    text = unicodedata.normalize("NFKC", text).translate({0x3001: ",", 0x3002: "."})
    text = re.sub("[\u2010-\u2015\u2212]", "-", text)
    return re.sub("[\"'`\u2018\u2019\u201c\u201d\u200b-\u200f\u2060\ufeff\\[\\]]", "", text).strip()


def parse_architectures(text: str, catalog: Catalog) -> Architectures:
    sms: list[str] = []
    ptx: list[str] = []
    for words in _items(text):
        while words:
            found, used = _first_architecture([_WITH_PTX.sub("", word) for word in words], catalog)
            sms += found
            if any(map(_WITH_PTX.search, words[:used])):
                ptx.append(found[-1])
            words = words[used:]
    if not sms:
        raise BadInput(f"{text!r} names no architecture.", _ARCH_HELP)
    return Architectures(in_order(sms), in_order(ptx))


def _items(text: str) -> list[list[str]]:
    """The words between one separator and the next. Spaces may or may not separate: `T4 RTX 3090`."""
    text = normalise(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return [item.split() for item in re.split(r"[;,/|\n]|\+(?!ptx)", text, flags=re.IGNORECASE)]


def _first_architecture(words: list[str], catalog: Catalog) -> tuple[tuple[str, ...], int]:
    """The SMs that the first words name, and how many words that took."""
    if sm := parse_sm(words[0]):
        return (known_sm(sm, catalog),), 1
    if generation := _generation(words[0], catalog):
        return generation.sms, 1
    used = _card_length(words, catalog)
    if not used:
        raise _unknown(" ".join([words[0], *takewhile(lambda word: not parse_sm(word), words[1:5])]), catalog)
    return (sm_of_card(" ".join(words[:used]), catalog),), used


def _generation(word: str, catalog: Catalog) -> Generation | None:
    return next((row for row in catalog.gpus.generations if row.name.lower() == word.lower()), None)


def _card_length(words: list[str], catalog: Catalog) -> int:
    """How many of the first words are one card's name, suffixes included; 0 if they are none."""
    parts = [name_words(word) for word in words[:_LONGEST_NAME]]
    flat = tuple(chain(*parts))
    match = first_card(flat, catalog)
    if not match or not (SERIES | {"gpu"}).issuperset(flat[: match.start]):
        return 0
    ends = list(accumulate(map(len, parts)))
    used = next(index for index, end in enumerate(ends, 1) if end >= match.end)
    rest = flat[match.end : ends[used - 1]]
    hidden = first_card(rest, catalog)
    if hidden and hidden.sms != match.sms and "".join(rest[hidden.start : hidden.end]) in words[used - 1].lower():
        return 0  # `p100-v100` must not lose a card
    suffixes = _SUFFIXES | ({"blackwell"} if "pro" in flat[: match.end] else set())
    while used < len(parts) and _is_suffix(parts[used], suffixes, catalog):
        used += 1
    return used


def _is_suffix(parts: Words, suffixes: frozenset[str], catalog: Catalog) -> bool:
    letters = {part for part in parts if part.isalpha()}
    return bool(letters) and letters <= suffixes and not first_card(parts, catalog)


def known_sm(sm: str, catalog: Catalog) -> str:
    """An SM too old for every toolkit is real, and is left for the planner to refuse."""
    known = in_order(sm for toolkit in catalog.toolkits for sm in toolkit.sms)
    if sm not in known and not any(sm in generation.sms for generation in catalog.gpus.generations):
        plain_sms = ", ".join(in_order(map(plain, known)))
        card = f"GTX {compact(sm)}"
        raise BadInput(
            f"No GPU has the compute capability {sm}.",
            f"Did you mean {card}?" if sms_of_card(card, catalog) else "",
            f"The known ones are {plain_sms}.",
            _ARCH_HELP,
        )
    return sm


def sm_of_card(name: str, catalog: Catalog) -> str:
    sms = sms_of_card(normalise(name), catalog)
    if len(sms) > 1:
        raise BadInput(
            f"Cards named {name!r} were made with different chips: SM {' or '.join(sms)}.",
            "Run `mlkiln detect` on that machine, and give the SM it prints with --arch.",
        )
    if not sms:
        raise _unknown(name, catalog)
    return sms[0]


def _unknown(name: str, catalog: Catalog) -> BadInput:
    if name.lower() in ("all", "all-major", "auto", "common", "native"):
        return BadInput(
            f"{name!r} names no GPU, and mlkiln builds for no list of common ones.",
            "Leave --arch out to build for the GPUs of this machine.",
            _ARCH_HELP,
        )
    names = [card for cards in catalog.gpus.cards.values() for card in cards]
    names += [generation.name for generation in catalog.gpus.generations]
    without_brand = re.sub(r"(?i)(nvidia|tesla|geforce)[ _-]*", "", name)
    return BadInput(f"Unknown GPU or architecture {name!r}.", did_you_mean(without_brand, names), _ARCH_HELP)


def parse_gcc(text: str, catalog: Catalog) -> str:
    """`11`, `11.4`, `11.4.0` or `gcc-11` gives the release that mlkiln has of it."""
    match = re.fullmatch(r"(?:gcc|g\+\+)?[-_ /=@:]*v?([0-9]{1,2}(?:\.[0-9])?)(?:\.[0-9x*])?", normalise(text).lower())
    if gcc := match and next((each for each in catalog.host.gcc if within(each, match[1])), None):
        return gcc
    raise BadInput(f"--gcc {text}: mlkiln has no such compiler.", f"It has GCC {', '.join(catalog.host.gcc)}.")


def parse_cuda(text: str, catalog: Catalog) -> str:
    """`10.2`, `cu102`, `cuda10.2` or `10.2.89` gives `10.2`; `11` or `cu11` gives `11`, meaning any 11.x."""
    digits = re.sub(r"^\+?(?:cuda(?:[- ]?toolkit)?|cu)?[-_ /=@:]*v?|\.?[x*]$", "", normalise(text).lower())
    match = re.fullmatch(r"(1[0-9]|[1-9])(?:[._-]?([0-9])(?:[._][0-9]+)*)?", digits)
    version = ".".join(filter(None, match.groups())) if match else None
    if version is None or not any(within(toolkit.version, version) for toolkit in catalog.toolkits):
        known = ", ".join(toolkit.version for toolkit in catalog.toolkits)
        raise BadInput(f"--cuda {text}: mlkiln knows no such toolkit.", f"The known ones are {known}.")
    return version
