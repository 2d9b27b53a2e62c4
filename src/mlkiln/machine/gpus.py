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
    """Find the visible GPUs and the driver. Where the driver lists no card, the kernel's files are read instead."""
    readings = _ask_driver()
    notes = _notes_on_problems(readings)

    listing = readings[-1]
    usable = bool(listing.cards)
    if not usable:
        listing = _list_hardware(root, driver_hangs=listing.hung)
    driver_reading = _first_with_driver(readings) or probes.read_kernel_module(root)

    cards = tuple(_with_name_and_sm(card, listing.source, catalog) for card in listing.cards)
    if listing.omits_mig_instances and any(_may_have_mig(card) for card in cards):
        cards = probes.with_mig_instances(cards)
    if cards and not usable:
        why = "The driver does not answer for them" if driver_reading.driver else "No NVIDIA driver is loaded"
        notes.append(f"The GPUs are those in {listing.source}. {why}, so nothing can run on them now.")

    visible = visible_cards(cards, notes)
    sms = in_order(card.sm for card in visible if card.sm)
    if len(sms) > 1:
        notes.append(f"The cards differ: a build covers SM {' and '.join(sms)}. Use --arch to build for fewer.")
    return Survey(
        cards=visible,
        cards_source=listing.source,
        usable=usable,
        driver=driver_reading.driver,
        driver_source=driver_reading.source,
        notes=tuple(notes),
    )


def driver_version(root: Path = ROOT) -> str | None:
    """Return the driver's version. The kernel is asked first, since that does not wake the cards."""
    loaded = probes.read_kernel_module(root).driver
    if loaded:
        return loaded
    reading = _first_with_driver(_ask_driver())
    return reading.driver if reading else None


def _ask_driver() -> list[Reading]:
    """Ask NVML, and then nvidia-smi if NVML lists no card. So only the last reading can have cards."""
    nvml = probes.ask_nvml()
    if nvml.cards or nvml.hung:  # nvidia-smi is built on NVML, so it would hang where NVML did
        return [nvml]
    return [nvml, probes.ask_nvidia_smi()]


def _first_with_driver(readings: Sequence[Reading]) -> Reading | None:
    for reading in readings:
        if reading.driver:
            return reading
    return None


def _notes_on_problems(readings: Sequence[Reading]) -> list[str]:
    """Describe the last reading's problem. An earlier one matters only if the last reading says nothing at all."""
    last = readings[-1]
    if last.problem:
        return [_note_on_problem(last)]
    if last.cards:
        return []
    return [_note_on_problem(reading) for reading in readings if reading.problem]


def _note_on_problem(reading: Reading) -> str:
    note = f"{reading.source}: {reading.problem.rstrip('.')}."
    if reading.version_mismatch:
        note += " The driver was updated while the old one is still loaded; it works again after a reboot."
    return note


def _list_hardware(root: Path, *, driver_hangs: bool) -> Reading:
    """List the cards that the kernel knows. /proc has their names, and the PCI bus has their ids."""
    bus = probes.read_pci_bus(root)
    if driver_hangs:  # the driver itself writes the files in /proc
        return bus
    proc = probes.read_proc_cards(root)
    if not proc.cards:
        return bus
    pci_ids = {card.address: card.pci_id for card in bus.cards}
    cards = tuple(replace(card, pci_id=pci_ids.get(card.address)) for card in proc.cards)
    return replace(proc, cards=cards)


def _with_name_and_sm(card: Card, source: str, catalog: Catalog) -> Card:
    sm, sm_source = _find_sm(card, source, catalog)
    return replace(card, name=_name_of(card), sm=sm, sm_source=sm_source)


def _name_of(card: Card) -> str:
    if card.name:
        return card.name
    if card.pci_id:
        return f"PCI device 10de:{card.pci_id:04x}"
    return "unnamed GPU"


def _find_sm(card: Card, source: str, catalog: Catalog) -> tuple[str | None, str]:
    """Return the card's SM and where it comes from."""
    if card.sm:
        return card.sm, source
    if card.pci_id:
        by_pci_id = sm_of_pci_id(card.pci_id, catalog)
        if by_pci_id:
            return by_pci_id, "its PCI id"
    by_name = sms_of_card(card.name, catalog)
    if len(by_name) == 1:
        return by_name[0], "its name"
    return None, ""


def _may_have_mig(card: Card) -> bool:
    return card.sm is not None and at_least(card.sm, _FIRST_WITH_MIG)


def visible_cards(cards: Sequence[Card], notes: list[str]) -> tuple[Card, ...]:
    """Return the cards that CUDA_VISIBLE_DEVICES leaves, and add to `notes` what the user should know of that.

    A card that is chosen by one of its MIG instances gets that instance's UUID.
    """
    setting = os.environ.get("CUDA_VISIBLE_DEVICES")
    if setting is None or not cards:
        return tuple(_with_first_instance(card) for card in cards)

    entries = [entry.strip() for entry in setting.split(",")]
    chosen = _cards_named_by(entries, cards)
    if 0 < len(chosen) < len(cards) and entries[0].isdecimal() and _numbering_is_in_doubt(cards):
        addresses = probes.ask_cuda_for_addresses()
        chosen_by_cuda = {index: card for index, card in enumerate(cards) if card.address in addresses}
        if chosen_by_cuda:
            chosen = chosen_by_cuda
        else:
            notes.append(
                "The cards differ, and CUDA numbers them fastest first; CUDA_VISIBLE_DEVICES was read in PCI order. "
                "Set CUDA_DEVICE_ORDER=PCI_BUS_ID to make the two agree."
            )

    left_out = _names_not_built_for(cards, chosen)
    if left_out:
        notes.append(f"CUDA_VISIBLE_DEVICES={setting!r} hides: {', '.join(left_out)}.")
    return tuple(chosen.values())


def _with_first_instance(card: Card) -> Card:
    """Give the card the UUID of its first MIG instance, if it has any."""
    if card.instances:
        return replace(card, uuid=card.instances[0])
    return card


def _names_not_built_for(cards: Sequence[Card], chosen: dict[int, Card]) -> list[str]:
    """List the names of the hidden cards whose SM no chosen card has."""
    chosen_sms = {card.sm for card in chosen.values()}
    names = []
    for card in cards:
        if card.sm not in chosen_sms and card.name not in names:
            names.append(card.name)
    return names


def _numbering_is_in_doubt(cards: Sequence[Card]) -> bool:
    cards_differ = len({card.sm for card in cards}) > 1
    return cards_differ and os.environ.get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID"


def _cards_named_by(entries: list[str], cards: Sequence[Card]) -> dict[int, Card]:
    """Return the named cards by index. As in CUDA, the list ends at the first entry that names no single card."""
    chosen: dict[int, Card] = {}
    for entry in entries:
        matches = [index for index, card in enumerate(cards) if _entry_names_card(entry, index, card)]
        if len(matches) != 1:
            break
        index = matches[0]
        if entry.startswith("MIG-"):
            chosen.setdefault(index, replace(cards[index], uuid=entry))
        else:
            chosen.setdefault(index, _with_first_instance(cards[index]))
    return chosen


def _entry_names_card(entry: str, index: int, card: Card) -> bool:
    if entry.startswith("MIG-GPU-"):  # drivers before 470: MIG-<the card's UUID>/<instance>/<instance>
        return card.uuid.startswith(entry.removeprefix("MIG-").partition("/")[0])
    if entry.startswith(("GPU-", "MIG-")):
        return any(uuid.startswith(entry) for uuid in (card.uuid, *card.instances))
    return entry.isdecimal() and int(entry) == index
