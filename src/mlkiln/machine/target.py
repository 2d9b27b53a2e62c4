"""Puts the target together from a profile or this machine, and the flags that override single facts."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from platform import machine
from typing import Any

from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.invocation import invocation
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


def describe_target(options: TargetOptions, catalog: Catalog) -> Target:
    """Return the target that the options describe. Every GPU of the result has its SM."""
    overrides = _overrides(options, catalog)
    if options.target:
        target = read_profile(Path(options.target), overrides)
    elif options.partition:
        target = partition_target(options.partition, catalog, needs_gpus="gpus" not in overrides)
    else:
        target = _this_machine(overrides, catalog)
    target = target.model_copy(update=overrides)
    if target.platform:
        return target
    card_names = as_list(options.arch) or [gpu.name for gpu in target.gpus]
    return target.model_copy(update={"platform": _implied_platform(target, card_names, catalog)})


def _implied_platform(target: Target, card_names: Sequence[str], catalog: Catalog) -> str | None:
    """Return the platform if the CPU or the cards show that it is not x86-64.

    A list of SMs that holds a Jetson's among others, as pasted lists do, implies nothing.
    """
    if target.cpu:
        platform = platform_of_cpu(target.cpu)
        if platform != OWN_PLATFORM:
            return platform
    arm_sms = _sms_beside_arm(card_names, catalog)
    if target.sms and all(plain(sm) in arm_sms for sm in target.sms):
        return "aarch64"
    return None


def _sms_beside_arm(card_names: Sequence[str], catalog: Catalog) -> set[str]:
    """Return the SMs that come only with an ARM CPU, and those of the named cards that do."""
    named = " ".join(name_words(" ".join(card_names)))
    sms = set()
    for entry in catalog.gpus.beside_arm:
        is_card = entry[0].isalpha()
        if not is_card:
            sms.add(entry)
            continue
        card = " ".join(name_words(entry))
        if re.search(rf"\b{card}\b", named):
            sms.update(sms_of_card(entry, catalog))
    return sms


def target_of_build(options: TargetOptions, catalog: Catalog) -> Target:
    """Return the target to build for.

    A build reaches as many machines as it can, so it takes less from this one than a verdict on a wheel does.
    """
    target = describe_target(options, catalog)
    _refuse_other_platforms(target, options)
    unstated: dict[str, None] = {"platform": None}  # so that a lock does not depend on whether it was stated
    starts_from_this_machine = not options.target and not options.partition
    if starts_from_this_machine:
        if not options.cpu:
            unstated["cpu"] = None
        describes_another_machine = options.arch or options.driver or options.cpu
        if describes_another_machine and not options.glibc:
            unstated["glibc"] = None
    return target.model_copy(update=unstated)


def _refuse_other_platforms(target: Target, options: TargetOptions) -> None:
    use_wheels = f"Use the packages' own wheels for that platform; `{invocation('audit WHEEL')}` judges those too."
    if machine() != OWN_PLATFORM:
        raise NoSolution(f"mlkiln builds only on x86-64 Linux, and this machine is {machine()}.", use_wheels)
    if target.platform not in (None, OWN_PLATFORM):
        advice = []
        if not options.platform:
            advice.append("If its CPU is an x86-64 one after all, add --platform x86_64.")
        advice.append(use_wheels)
        raise NoSolution(f"mlkiln builds only for x86-64 Linux, and the target is {target.platform}.", *advice)


def _overrides(options: TargetOptions, catalog: Catalog) -> dict[str, Any]:
    """Return the fields of the target that flags state."""
    overrides: dict[str, Any] = {}
    if options.arch:
        architectures = parse_architectures(";".join(as_list(options.arch)), catalog)
        overrides["gpus"] = tuple(Gpu(sm=sm) for sm in architectures.sms)
        overrides["ptx"] = architectures.ptx
    for name in ("driver", "glibc", "platform", "cpu", "python"):
        text = getattr(options, name)
        if not text:
            continue
        try:
            overrides[name] = read_fact(name, str(text))
        except BadInput as error:
            raise BadInput(f"--{name}: {error.message}", *error.suggestions) from None
    return overrides


def _this_machine(overrides: dict[str, Any], catalog: Catalog) -> Target:
    """Describe this machine, probing only for what the flags leave open."""
    facts: dict[str, Any] = {"glibc": glibc_version()}
    if "gpus" not in overrides:
        facts.update(_gpus_and_driver(catalog))
    elif "driver" not in overrides:
        facts["driver"] = driver_version()
    describes_another_machine = bool(overrides.keys() - {"python"})
    if not describes_another_machine:
        facts["platform"] = machine()
        facts["cpu"] = host_cpu()
        libstdcxx = system_glibcxx()
        if libstdcxx:
            facts["glibcxx"], _ = libstdcxx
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
