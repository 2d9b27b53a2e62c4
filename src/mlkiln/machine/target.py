"""Puts the target together from a profile or this machine, and the flags that override single facts."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from platform import machine
from typing import Any

from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.catalog.cards import name_words, sms_of_card
from mlkiln.catalog.model import Catalog
from mlkiln.catalog.sm import plain
from mlkiln.catalog.spellings import parse_architectures, sm_of_card
from mlkiln.machine.cpu import host_cpu, platform_of_cpu
from mlkiln.machine.facts import read_fact
from mlkiln.machine.gpus import driver_version, survey_gpus
from mlkiln.machine.model import OWN_PLATFORM, Gpu, Target
from mlkiln.machine.partition import partition_target
from mlkiln.machine.profile import read_profile
from mlkiln.machine.system import glibc_version, system_glibcxx
from mlkiln.options import TargetOptions, as_list

log = logging.getLogger(__name__)

_ON_ARM = "Use the packages' own wheels for that platform; `mlkiln audit WHEEL` judges those too."


def describe_target(options: TargetOptions, catalog: Catalog) -> Target:
    """Every GPU of the result has its SM."""
    overrides = _overrides(options, catalog)
    if options.target:
        target = read_profile(Path(options.target), overrides)
    elif options.partition:
        target = partition_target(options.partition, catalog, needs_gpus="gpus" not in overrides)
    else:
        target = _this_machine(overrides, catalog)
    target = target.model_copy(update=overrides)
    cards = as_list(options.arch) or [gpu.name for gpu in target.gpus]
    return target.model_copy(update={"platform": target.platform or _implied_platform(target, cards, catalog)})


def _implied_platform(target: Target, cards: Sequence[str], catalog: Catalog) -> str | None:
    """A list of SMs that holds a Jetson's among others, as pasted lists do, implies nothing."""
    if target.cpu and (platform := platform_of_cpu(target.cpu)) != OWN_PLATFORM:
        return platform
    of_arm = catalog.gpus.beside_arm
    words = " ".join(name_words(" ".join(cards)))
    named = [card for card in of_arm if re.search(rf"\b{' '.join(name_words(card))}\b", words) and card[0].isalpha()]
    sms = {*of_arm, *(sm for card in named for sm in sms_of_card(card, catalog))}
    return "aarch64" if target.sms and sms.issuperset(map(plain, target.sms)) else None


def target_of_build(options: TargetOptions, catalog: Catalog) -> Target:
    """A build reaches as many machines as it can, so it takes less from this one than a verdict on a wheel does."""
    target = describe_target(options, catalog)
    if machine() != OWN_PLATFORM:
        raise NoSolution(f"mlkiln builds only on x86-64 Linux, and this machine is {machine()}.", _ON_ARM)
    if target.platform not in (None, OWN_PLATFORM):
        raise NoSolution(
            f"mlkiln builds only for x86-64 Linux, and the target is {target.platform}.",
            "" if options.platform else "If its CPU is an x86-64 one after all, add --platform x86_64.",
            _ON_ARM,
        )
    target = target.model_copy(update={"platform": None})  # so that a lock does not depend on whether it was stated
    if options.target or options.partition:
        return target
    is_described = any((options.arch, options.driver, options.cpu))
    return target.model_copy(
        update={
            "cpu": target.cpu if options.cpu else None,
            "glibc": None if is_described and not options.glibc else target.glibc,
        }
    )


def _overrides(options: TargetOptions, catalog: Catalog) -> dict[str, Any]:
    overrides: dict[str, Any] = {}
    if options.arch:
        architectures = parse_architectures(";".join(as_list(options.arch)), catalog)
        overrides.update(gpus=tuple(Gpu(sm=sm) for sm in architectures.sms), ptx=architectures.ptx)
    for name in ("driver", "glibc", "platform", "cpu", "python"):
        if text := getattr(options, name):
            try:
                overrides[name] = read_fact(name, str(text))
            except BadInput as error:
                raise BadInput(f"--{name}: {error.message}", *error.suggestions) from None
    return overrides


def _this_machine(overrides: dict[str, Any], catalog: Catalog) -> Target:
    """Probes only for what the flags leave open."""
    facts: dict[str, Any] = {"glibc": glibc_version()}
    if "gpus" not in overrides:
        facts.update(_gpus_and_driver(catalog))
    elif "driver" not in overrides:
        facts.update(driver=driver_version())
    describes_another_machine = bool(overrides.keys() - {"python"})
    if not describes_another_machine:
        glibcxx = system_glibcxx()
        facts.update(platform=machine(), cpu=host_cpu(), glibcxx=glibcxx and glibcxx[0])
    return Target(**facts)


def _gpus_and_driver(catalog: Catalog) -> dict[str, Any]:
    survey = survey_gpus(catalog)
    for note in survey.notes:
        log.warning("%s", note)
    gpus = []
    for card in survey.cards:
        if card.sm or survey.usable:
            gpus.append(Gpu(name=card.name, sm=card.sm or sm_of_card(card.name, catalog)))
        else:  # as likely a server's ancient display chip as a card newer than the catalog
            log.warning("Leaving out the %s, whose SM is unknown. Name it with --arch if it counts.", card.name)
    return {"gpus": tuple(gpus), "driver": survey.driver}
