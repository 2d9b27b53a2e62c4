"""A card's name, as nvidia-smi, Slurm or a person writes it, or its PCI id, to its SM."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from mlkiln.catalog.model import Catalog
from mlkiln.catalog.sm import in_order

Words = tuple[str, ...]

_BRANDS = frozenset({"nvidia", "tesla", "geforce"})
SERIES = frozenset({"quadro", "grid", "gt", "gts", "gtx", "rtx", "jetson"})
# The words that people run together with the next one: `rtxa6000`, `titanxp`.
_WORD = re.compile(r"nvidia|tesla|geforce|quadro|grid|jetson|gtx|rtx|titan|[a-z]+|[0-9]+")


@dataclass(frozen=True)
class CardMatch:
    sms: tuple[str, ...]  # several for a name that NVIDIA gave to different chips
    start: int  # the words that name it
    end: int


def name_words(name: str) -> Words:
    """Letters and digits are parted, so `GTX1080Ti` and `GTX 1080 Ti` are the same, and A10 is no part of A100."""
    return tuple(word for word in _WORD.findall(name.lower()) if word not in _BRANDS)


def sms_of_card(name: str, catalog: Catalog) -> tuple[str, ...]:
    """Empty for an unknown name; several SMs for an ambiguous one."""
    match = first_card(name_words(name), catalog)
    return match.sms if match else ()


def sms_of_cut_name(name: str, catalog: Catalog) -> tuple[str, ...]:
    """Of every card whose name could start so. nvidia-smi's table has `GeForce GTX 108...`."""
    start = "".join(name_words(name))
    cards = catalog.gpus.cards.items()
    longer = [sm for sm, names in cards for card in names if "".join(name_words(card)).startswith(start)]
    return in_order([*longer, *sms_of_card(name, catalog)])


def first_card(words: Words, catalog: Catalog) -> CardMatch | None:
    names = _sms_by_name(tuple(catalog.gpus.cards.items()))
    longest = max(map(len, names))
    spans = [
        (start, end)
        for start in range(len(words))
        for end in range(start + 1, min(start + longest, len(words)) + 1)
        if words[start:end] in names and (not words[start].isdigit() or SERIES.issuperset(words[:start]))
    ]
    if not spans:
        return None
    # Of the names that overlap the first, the one that reaches furthest: `GTX TITAN Xp` is no `GTX TITAN`.
    first_start, first_end = spans[0]
    start, end = max((span for span in spans if span[0] < first_end), key=lambda span: (span[1], -span[0]))
    return CardMatch(in_order(names[words[start:end]]), first_start, end)


def sm_of_pci_id(device: int, catalog: Catalog) -> str | None:
    for sm, ranges in catalog.gpus.pci.items():
        for first, last in (text.split("-") for text in ranges):
            if int(first, 16) <= device <= int(last, 16):
                return sm
    return None


@cache
def _sms_by_name(cards: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[Words, set[str]]:
    names: dict[Words, set[str]] = {}
    for sm, its_cards in cards:
        for words in (words for card in its_cards for words in _short_forms(name_words(card))):
            names.setdefault(words, set()).add(sm)
    return names


def _short_forms(words: Words) -> Iterator[Words]:
    """`3090` and `980ti` name cards. `750` does not: it is also how `__CUDA_ARCH__` writes SM 7.5."""
    yield words
    if words[0] in SERIES - {"quadro", "grid", "jetson"} and words[1] != "titan":
        rest = words[1:]
        yield (*rest, "ti") if len(rest) == 1 and rest[0].isdigit() and len(rest[0]) < 4 else rest
