"""Audits each compiled wheel of an environment for the target, and finds the libraries that it lacks."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter

from mlkiln import __version__
from mlkiln.audit.facts import gather_facts
from mlkiln.audit.judging import runs_in_part
from mlkiln.audit.result import Facts
from mlkiln.audit.supplies import is_for_the_gpu_by_name
from mlkiln.audit.wheel import read_wheel
from mlkiln.base.errors import NoSolution
from mlkiln.base.files import write_text
from mlkiln.base.versions import major_minor, numbers, within
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.sm import plain
from mlkiln.catalog.wheels import load_wheel_data
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import EnvironmentLock, Member
from mlkiln.machine.model import Target
from mlkiln.machine.verdict import OF_THE_GPU, judge

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WheelFacts:
    facts: Facts
    requires_torch: bool
    toolkits: int  # a wheel with a library for each of several loads only one


def facts_of(lock: EnvironmentLock, supplier: Supplier) -> dict[str, WheelFacts]:
    """NVIDIA's own wheels, and triton, go with the torch that pins them."""
    compiled = (each for each in lock.members if each.is_wheel and not each.artifact.file.endswith("-any.whl"))
    judged = (each for each in compiled if not re.match("nvidia-|cuda-|triton$", each.name))
    return {each.name: found for each in judged if (found := _read(each, supplier))}


def _read(member: Member, supplier: Supplier) -> WheelFacts | None:
    """None if it has no library: the wheels of ninja and ruff hold only a program."""
    adapter = TypeAdapter(WheelFacts)
    record = supplier.home.indexes / "answers" / f"facts-{__version__}-{member.artifact.digest[:16]}.json"
    with suppress(FileNotFoundError, ValueError):
        return adapter.validate_json(record.read_bytes())
    subject = read_wheel(supplier.get(member.artifact))
    if not subject.binaries:
        return None
    needed = " ".join(name for each in subject.binaries.values() for name in each.needed)
    found = WheelFacts(
        gather_facts(subject, load_wheel_data()),
        any(each.name.lower() == "torch" for each in subject.requires),
        len(set(re.findall(r"libcudart\.so\.\d+", needed))),
    )
    write_text(record, adapter.dump_json(found).decode())
    return found


def audit_members(lock: EnvironmentLock, facts: dict[str, WheelFacts]) -> None:
    target = lock.target.model_copy(update={"glibc": lock.private_glibc or lock.glibc, "glibcxx": None, "python": None})
    fatal = []
    for member in (each for each in lock.members if each.name in facts):
        found = facts[member.name]
        is_for_the_gpu = bool(found.facts.framework or is_for_the_gpu_by_name(member.name))
        is_for_the_gpu = is_for_the_gpu or (found.requires_torch and member.is_requested)
        chooses_a_library = found.toolkits > 1 or runs_in_part(found.facts, target)
        for problem in (each for each in judge(found.facts, target).problems if each.fatal):
            text = f"{member.name} {member.version}: {problem.message}"
            stops_the_gpu = problem.cause in OF_THE_GPU and not chooses_a_library
            if problem.cause == "glibc-too-old" or (stops_the_gpu and is_for_the_gpu):
                fatal.append(text)
            elif stops_the_gpu:
                log.warning("%s It will work on the CPU only.", text)
    if fatal:
        raise NoSolution(
            "\n  ".join(["These official wheels do not run on the target:", *dict.fromkeys(fatal)]),
            "Pin another release, or give its source in the list, which mlkiln then compiles.",
        )


def lacking_libraries(lock: EnvironmentLock, facts: dict[str, WheelFacts]) -> dict[str, list[str]]:
    """conda-forge's specs, by the member that needs them. An extension takes its libraries from PyTorch."""
    alone = (name for name, each in facts.items() if not each.requires_torch and each.toolkits < 2)
    specs = {name: sorted(set(_specs(facts[name].facts, lock.target))) for name in alone}
    return {
        name: each for name, each in specs.items() if each and (member := lock.member(name)) and member.is_requested
    }


def _specs(facts: Facts, target: Target) -> Iterator[str]:
    cuda = facts.cuda or "0"
    for library in facts.target_supplies:
        for row in (row for row in load_environment_data().libraries if within(cuda, row.cuda)):
            if match := re.fullmatch(row.names, library):
                yield from (_for_these_cards(match.expand(spec), cuda, target) for spec in row.conda)
                # The solver would take the newest, which the target's driver may not run.
                if "." in cuda and re.match("libcu|libnccl|libnv", library):
                    yield f"{'cuda-version' if numbers(cuda)[0] >= 12 else 'cudatoolkit'} {major_minor(cuda)}.*"


def _for_these_cards(spec: str, cuda: str, target: Target) -> str:
    rows = (
        row for row in load_catalog().libraries["cudnn"] if spec == f"cudnn {numbers(row.version)[0]}.*" and row.conda
    )
    fitting = [row for row in rows if within(cuda, row.cuda) and all(within(plain(sm), row.sms) for sm in target.sms)]
    return f"{spec},<{fitting[-1].version}.999" if fitting else spec
