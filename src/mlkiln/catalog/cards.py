"""Finds a card's SM from its PCI id, or from its name as nvidia-smi, Slurm or a person writes it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from mlkiln.catalog.model import Catalog
from mlkiln.catalog.sm import in_order

Words = tuple[str, ...]

_BRANDS = frozenset({"nvidia", "tesla", "geforce"})
SERIES = frozenset({"quadro", "grid", "gt", "gts", "gtx", "rtx", "jetson"})
_OPTIONAL_SERIES = SERIES - {"quadro", "grid", "jetson"}  # people leave these out of a name
# The words that people run together with the next one: `rtxa6000`, `titanxp`.
_WORD = re.compile(r"nvidia|tesla|geforce|quadro|grid|jetson|gtx|rtx|titan|[a-z]+|[0-9]+")


@dataclass(frozen=True)
class CardMatch:
    sms: tuple[str, ...]  # several for a name that NVIDIA gave to different chips
    start: int  # the words that name it
    end: int


def name_words(name: str) -> Words:
    """Split a name into its words, in lower case and without the brand.

    Letters and digits are parted, so `GTX1080Ti` and `GTX 1080 Ti` are the same, and A10 is no part of A100.
    """
    return tuple(word for word in _WORD.findall(name.lower()) if word not in _BRANDS)


def sms_of_card(name: str, catalog: Catalog) -> tuple[str, ...]:
    """Return a card's SM. An unknown name has none, and an ambiguous one has several."""
    match = first_card(name_words(name), catalog)
    return match.sms if match else ()


def sms_of_cut_name(name: str, catalog: Catalog) -> tuple[str, ...]:
    """Return the SMs of every card whose name could start so. nvidia-smi's table has `GeForce GTX 108...`."""
    start = "".join(name_words(name))
    sms = list(sms_of_card(name, catalog))
    for sm, cards in catalog.gpus.cards.items():
        for card in cards:
            if "".join(name_words(card)).startswith(start):
                sms.append(sm)
    return in_order(sms)


def first_card(words: Words, catalog: Catalog) -> CardMatch | None:
    """Find the first name of a card among the words."""
    sms_by_name = _sms_by_name(tuple(catalog.gpus.cards.items()))
    spans = _spans_of_names(words, sms_by_name)
    if not spans:
        return None
    # Of the names that overlap the first, the one that reaches furthest: `GTX TITAN Xp` is no `GTX TITAN`.
    first_start, first_end = spans[0]
    best_start, best_end = spans[0]
    for start, end in spans:
        if start < first_end and end > best_end:
            best_start, best_end = start, end
    sms = sms_by_name[words[best_start:best_end]]
    return CardMatch(in_order(sms), first_start, best_end)


def _spans_of_names(words: Words, sms_by_name: dict[Words, set[str]]) -> list[tuple[int, int]]:
    """List the start and end of every run of words that is a card's name, from left to right."""
    longest = max(map(len, sms_by_name))
    spans = []
    for start, word in enumerate(words):
        if word.isdigit() and not SERIES.issuperset(words[:start]):
            continue  # a number starts a name only at the beginning, or after a series such as GTX
        last_end = min(start + longest, len(words))
        for end in range(start + 1, last_end + 1):
            if words[start:end] in sms_by_name:
                spans.append((start, end))
    return spans


def sm_of_pci_id(device: int, catalog: Catalog) -> str | None:
    for sm, ranges in catalog.gpus.pci.items():
        for id_range in ranges:
            first, last = id_range.split("-")
            if int(first, 16) <= device <= int(last, 16):
                return sm
    return None


@cache
def _sms_by_name(cards_by_sm: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[Words, set[str]]:
    sms_by_name: dict[Words, set[str]] = {}
    for sm, cards in cards_by_sm:
        for card in cards:
            for words in _forms_of_name(name_words(card)):
                sms_by_name.setdefault(words, set()).add(sm)
    return sms_by_name


def _forms_of_name(words: Words) -> Iterator[Words]:
    """Yield a card's full name, and its short form if it has one.

    `3090` and `980ti` name cards. `750` does not: it is also how `__CUDA_ARCH__` writes SM 7.5.
    """
    yield words
    if words[0] not in _OPTIONAL_SERIES or words[1] == "titan":
        return
    model = words[1:]
    is_short_number = len(model) == 1 and model[0].isdigit() and len(model[0]) < 4
    if is_short_number:
        yield (*model, "ti")
    else:
        yield model
