"""Architecture lists and CUDA versions, in the spellings that people type."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import chain

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.invocation import invocation
from mlkiln.base.versions import within
from mlkiln.catalog.cards import SERIES, Words, first_card, name_words, sms_of_card
from mlkiln.catalog.model import Catalog, Generation
from mlkiln.catalog.sm import compact, in_order, parse_sm, plain

_ARCH_HELP = "Give --arch SMs such as 6.0 or sm_86, a card such as P100, or a generation such as Pascal."
_WITH_PTX = re.compile(r"\+ptx$", re.IGNORECASE)
_REWRITES = (
    (r"\s*\+\s*", "+"),
    (r"\b(sm|cc|compute)(?:[ _]capability)?[ :]+(?=[0-9])", r"\1_"),  # `compute capability 6.0` becomes one word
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
    """Turn full-width and typographic punctuation into ASCII, and drop the marks that a paste brings."""
    text = unicodedata.normalize("NFKC", text)
    text = text.translate({0x3001: ",", 0x3002: "."})  # the ideographic comma and full stop
    text = re.sub("[\u2010-\u2015\u2212]", "-", text)  # dashes and the minus sign
    text = re.sub("[\"'`\u2018\u2019\u201c\u201d\u200b-\u200f\u2060\ufeff\\[\\]]", "", text)  # quotes, invisibles, [ ]
    return text.strip()


def parse_architectures(text: str, catalog: Catalog) -> Architectures:
    """Read a list of SMs, cards and generations, each of which may have `+PTX`."""
    sms: list[str] = []
    ptx: list[str] = []
    for words in _items(text):
        while words:
            without_ptx = [_WITH_PTX.sub("", word) for word in words]
            found, used = _first_architecture(without_ptx, catalog)
            sms += found
            if any(_WITH_PTX.search(word) for word in words[:used]):
                ptx.append(found[-1])  # of a generation, only its newest SM
            words = words[used:]
    if not sms:
        raise BadInput(f"{text!r} names no architecture.", _ARCH_HELP)
    return Architectures(in_order(sms), in_order(ptx))


def _items(text: str) -> list[list[str]]:
    """Split a list at its separators, and each item into words. Spaces may or may not separate: `T4 RTX 3090`."""
    text = normalise(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return [item.split() for item in re.split(r"[;,/|\n]|\+(?!ptx)", text, flags=re.IGNORECASE)]


def _first_architecture(words: list[str], catalog: Catalog) -> tuple[tuple[str, ...], int]:
    """Return the SMs that the first words name, and how many words that took."""
    sm = parse_sm(words[0])
    if sm:
        return (known_sm(sm, catalog),), 1
    generation = _generation(words[0], catalog)
    if generation:
        return generation.sms, 1
    used = _card_length(words, catalog)
    if not used:
        raise _unknown(_likely_name(words), catalog)
    return (sm_of_card(" ".join(words[:used]), catalog),), used


def _likely_name(words: list[str]) -> str:
    """Return the first words as far as they may be one name: at most five, and up to the next SM."""
    name = [words[0]]
    for word in words[1:5]:
        if parse_sm(word):
            break
        name.append(word)
    return " ".join(name)


def _generation(word: str, catalog: Catalog) -> Generation | None:
    for generation in catalog.gpus.generations:
        if generation.name.lower() == word.lower():
            return generation
    return None


def _card_length(words: list[str], catalog: Catalog) -> int:
    """Return how many of the first words are one card's name, suffixes included, or 0 if they are none."""
    # The catalog knows names by their parts: the word `GTX1080Ti` has `gtx`, `1080` and `ti`.
    parts_of_words = [name_words(word) for word in words[:_LONGEST_NAME]]
    parts = tuple(chain(*parts_of_words))
    card = first_card(parts, catalog)
    if not card or not (SERIES | {"gpu"}).issuperset(parts[: card.start]):
        return 0

    used_words = 0
    used_parts = 0
    while used_parts < card.end:
        used_parts += len(parts_of_words[used_words])
        used_words += 1

    rest_of_last_word = parts[card.end : used_parts]
    second_card = first_card(rest_of_last_word, catalog)
    if second_card and second_card.sms != card.sms:
        second_name = "".join(rest_of_last_word[second_card.start : second_card.end])
        if second_name in words[used_words - 1].lower():
            return 0  # `p100-v100` must not lose a card

    suffixes = _SUFFIXES
    if "pro" in parts[: card.end]:  # as in `RTX PRO 6000 Blackwell`; after other cards it names the generation
        suffixes = suffixes | {"blackwell"}
    while used_words < len(parts_of_words) and _is_suffix(parts_of_words[used_words], suffixes, catalog):
        used_words += 1
    return used_words


def _is_suffix(parts: Words, suffixes: frozenset[str], catalog: Catalog) -> bool:
    letters = {part for part in parts if part.isalpha()}
    return bool(letters) and letters <= suffixes and not first_card(parts, catalog)


def known_sm(sm: str, catalog: Catalog) -> str:
    """Return the SM if any GPU has it. One too old for every toolkit is real, and is left for the planner to refuse."""
    of_toolkits: set[str] = set()
    for toolkit in catalog.toolkits:
        of_toolkits.update(toolkit.sms)
    if sm in of_toolkits or any(sm in generation.sms for generation in catalog.gpus.generations):
        return sm

    advice = []
    card = f"GTX {compact(sm)}"
    if sms_of_card(card, catalog):
        advice.append(f"Did you mean {card}?")
    known = in_order(plain(known_one) for known_one in of_toolkits)
    advice.append(f"The known ones are {', '.join(known)}.")
    raise BadInput(f"No GPU has the compute capability {sm}.", *advice, _ARCH_HELP)


def sm_of_card(name: str, catalog: Catalog) -> str:
    """Return a card's SM, and refuse a name that is unknown or ambiguous."""
    sms = sms_of_card(normalise(name), catalog)
    if len(sms) > 1:
        raise BadInput(
            f"Cards named {name!r} were made with different chips: SM {' or '.join(sms)}.",
            f"Run `{invocation('detect')}` on that machine, and give the SM it prints with --arch.",
        )
    if not sms:
        raise _unknown(name, catalog)
    return sms[0]


def _unknown(name: str, catalog: Catalog) -> BadInput:
    if name.lower() in ("all", "all-major", "auto", "common", "native"):
        return BadInput(
            f"{name!r} names no GPU, and mlkiln has no default list of GPUs to build for.",
            "Leave --arch out to build for the GPUs of this machine.",
            _ARCH_HELP,
        )
    names: list[str] = []
    for cards in catalog.gpus.cards.values():
        names += cards
    names += [generation.name for generation in catalog.gpus.generations]
    without_brand = re.sub(r"(?i)(nvidia|tesla|geforce)[ _-]*", "", name)
    return BadInput(f"Unknown GPU or architecture {name!r}.", did_you_mean(without_brand, names), _ARCH_HELP)


def parse_gcc(text: str, catalog: Catalog) -> str:
    """Return the release that mlkiln has of a GCC such as `11`, `11.4`, `11.4.0` or `gcc-11`."""
    match = re.fullmatch(r"(?:gcc|g\+\+)?[-_ /=@:]*v?([0-9]{1,2}(?:\.[0-9])?)(?:\.[0-9x*])?", normalise(text).lower())
    if match:
        for gcc in catalog.host.gcc:
            if within(gcc, match[1]):
                return gcc
    raise BadInput(f"--gcc {text}: mlkiln has no such compiler.", f"It has GCC {', '.join(catalog.host.gcc)}.")


def parse_cuda(text: str, catalog: Catalog) -> str:
    """Read `10.2`, `cu102`, `cuda10.2` or `10.2.89` as `10.2`, and `11` or `cu11` as `11`, which means any 11.x."""
    # Drop a name in front, such as `+cu` or `cudatoolkit=`, and a wildcard at the end.
    digits = re.sub(r"^\+?(?:cuda(?:[- ]?toolkit)?|cu)?[-_ /=@:]*v?|\.?[x*]$", "", normalise(text).lower())
    match = re.fullmatch(r"(?P<major>1[0-9]|[1-9])(?:[._-]?(?P<minor>[0-9])(?:[._][0-9]+)*)?", digits)
    known = [toolkit.version for toolkit in catalog.toolkits]
    if match:
        version = match["major"]
        if match["minor"]:
            version += f".{match['minor']}"
        if any(within(known_version, version) for known_version in known):
            return version
    raise BadInput(f"--cuda {text}: mlkiln knows no such toolkit.", f"The known ones are {', '.join(known)}.")
