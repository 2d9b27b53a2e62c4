"""Puts the probes' readings together: which GPUs this machine has, and how that is known."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mlkiln.base.versions import at_least
from mlkiln.catalog.cards import sm_of_pci_id, sms_of_card
from mlkiln.catalog.model import Catalog
from mlkiln.catalog.sm import in_order
from mlkiln.machine import probes
from mlkiln.machine.model import Card, Reading
from mlkiln.machine.system import ROOT

_FIRST_WITH_MIG = "8.0"


@dataclass(frozen=True)
class Survey:
    cards: tuple[Card, ...]
    cards_source: str
    usable: bool  # the driver answers for them, so a program can run on them now
    driver: str | None
    driver_source: str
    notes: tuple[str, ...]


def survey_gpus(catalog: Catalog, root: Path = ROOT) -> Survey:
    asked = _ask_driver()
    notes = [_explained(reading) for reading in asked[-1:] if reading.problem]
    if not notes and not asked[-1].cards:
        notes = [_explained(reading) for reading in asked if reading.problem]
    answering = next((reading for reading in reversed(asked) if reading.cards), None)
    listing = answering or _list_hardware(root, driver_hangs=asked[-1].hung)
    driver = next((reading for reading in asked if reading.driver), None) or probes.read_kernel_module(root)
    cards = tuple(_with_sm(card, listing.source, catalog) for card in listing.cards)
    if listing.source == "nvidia-smi" and any(card.sm and at_least(card.sm, _FIRST_WITH_MIG) for card in cards):
        cards = probes.with_mig_instances(cards)
    if cards and not answering:
        why = "The driver does not answer for them" if driver.driver else "No NVIDIA driver is loaded"
        notes.append(f"The GPUs are those in {listing.source}. {why}, so nothing can run on them now.")
    visible = visible_cards(cards, notes)
    if len(sms := in_order(card.sm for card in visible if card.sm)) > 1:
        notes.append(f"The cards differ: a build covers SM {' and '.join(sms)}. Use --arch to build for fewer.")
    return Survey(visible, listing.source, bool(answering), driver.driver, driver.source, tuple(notes))


def driver_version(root: Path = ROOT) -> str | None:
    """Without waking the cards, where the kernel tells."""
    return probes.read_kernel_module(root).driver or next(filter(None, (each.driver for each in _ask_driver())), None)


def _ask_driver() -> list[Reading]:
    """nvidia-smi is built on NVML, so it would hang where NVML did."""
    nvml = probes.ask_nvml()
    return [nvml] if nvml.cards or nvml.hung else [nvml, probes.ask_nvidia_smi()]


def _list_hardware(root: Path, *, driver_hangs: bool) -> Reading:
    bus = probes.read_pci_bus(root)
    if driver_hangs or not (proc := probes.read_proc_cards(root)).cards:
        return bus
    pci_ids = {card.address: card.pci_id for card in bus.cards}
    return replace(proc, cards=tuple(replace(card, pci_id=pci_ids.get(card.address)) for card in proc.cards))


def _with_sm(card: Card, source: str, catalog: Catalog) -> Card:
    name = card.name or (f"PCI device 10de:{card.pci_id:04x}" if card.pci_id else "unnamed GPU")
    by_name = sms_of_card(card.name, catalog)
    clues = {
        source: card.sm,
        "its PCI id": sm_of_pci_id(card.pci_id, catalog) if card.pci_id else None,
        "its name": by_name[0] if len(by_name) == 1 else None,
    }
    sm_source = next((clue for clue, sm in clues.items() if sm), "")
    return replace(card, name=name, sm=clues.get(sm_source), sm_source=sm_source)


def _explained(reading: Reading) -> str:
    note = f"{reading.source}: {reading.problem.rstrip('.')}."
    if "version mismatch" in reading.problem:
        note += " The driver was updated while the old one is still loaded; it works again after a reboot."
    return note


def visible_cards(cards: Sequence[Card], notes: list[str]) -> tuple[Card, ...]:
    """A card that is chosen by one of its MIG instances gets that instance's UUID."""
    setting = os.environ.get("CUDA_VISIBLE_DEVICES")
    if setting is None or not cards:
        return tuple(replace(card, uuid=card.instances[0]) if card.instances else card for card in cards)
    entries = [entry.strip() for entry in setting.split(",")]
    chosen = _listed(entries, cards)
    if 0 < len(chosen) < len(cards) and entries[0].isdecimal() and _numbering_is_in_doubt(cards):
        addresses = probes.ask_cuda_for_addresses()
        if by_cuda := {index: card for index, card in enumerate(cards) if card.address in addresses}:
            chosen = by_cuda
        else:
            notes.append(
                "The cards differ, and CUDA numbers them fastest first; CUDA_VISIBLE_DEVICES was read in PCI order. "
                "Set CUDA_DEVICE_ORDER=PCI_BUS_ID to make the two agree."
            )
    hidden = [card for index, card in enumerate(cards) if index not in chosen]
    if unbuilt := [card for card in hidden if card.sm not in {each.sm for each in chosen.values()}]:
        notes.append(f"CUDA_VISIBLE_DEVICES={setting!r} hides: {', '.join(dict.fromkeys(c.name for c in unbuilt))}.")
    return tuple(chosen.values())


def _numbering_is_in_doubt(cards: Sequence[Card]) -> bool:
    return len({card.sm for card in cards}) > 1 and os.environ.get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID"


def _listed(entries: list[str], cards: Sequence[Card]) -> dict[int, Card]:
    """By index. As in CUDA, the list ends at the first entry that names no single card."""
    chosen: dict[int, Card] = {}
    for entry in entries:
        named = [index for index, card in enumerate(cards) if _names(entry, index, card)]
        if len(named) != 1:
            break
        card = cards[named[0]]
        uuid = entry if entry.startswith("MIG-") else next(iter(card.instances), card.uuid)
        chosen.setdefault(named[0], replace(card, uuid=uuid))
    return chosen


def _names(entry: str, index: int, card: Card) -> bool:
    if entry.startswith("MIG-GPU-"):  # drivers before 470: MIG-<the card's UUID>/<instance>/<instance>
        return card.uuid.startswith(entry.removeprefix("MIG-").partition("/")[0])
    if entry.startswith(("GPU-", "MIG-")):
        return any(uuid.startswith(entry) for uuid in (card.uuid, *card.instances))
    return entry.isdecimal() and int(entry) == index
