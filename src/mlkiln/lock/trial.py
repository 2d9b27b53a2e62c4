"""Tries the planned nvcc and GCC together on this machine, and the next compilers if they fail."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mlkiln.base.files import value_digest, write_text
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.pairs import STANDARD_LIBRARY, pair, standards_to_try
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import probe
from mlkiln.fetch.toolchain.roles import TRIPLET, Packages, install_role
from mlkiln.lock.model import Lock
from mlkiln.lock.solve import pin_gcc
from mlkiln.plan.model import Plan
from mlkiln.plan.resolve import RankedToolkit

log = logging.getLogger(__name__)

_MOST_TRIED = 4  # each is a download, and by then the toolkit is the likelier culprit


def gccs_to_pass_over(plan: Plan, lock: Lock, supplier: Supplier) -> tuple[str, ...]:
    """Return the GCCs that rank above the first one that works.

    There are none if the planned one works, or if no other does better.
    """
    toolkit = plan.choice.cuda
    if not (isinstance(toolkit, RankedToolkit) and toolkit.other_gccs):
        return ()
    gccs = (plan.choice.gcc, *toolkit.other_gccs)[:_MOST_TRIED]
    stated = {built.choice.cxx_standard for built in plan.to_build if built.choice.cxx_standard}
    try:
        position = _best_position(gccs, toolkit.version, stated, lock, supplier)
    except probe.Inconclusive:
        return ()  # the build's own probe shows what went wrong, and records it
    if position > 0:
        log.warning("Building with GCC %s instead, which the lock records.", gccs[position])
    return gccs[:position]


def _best_position(gccs: Sequence[str], cuda: str, stated: set[str], lock: Lock, supplier: Supplier) -> int:
    """Return the position of the first GCC that fails on nothing but what the catalog expects.

    Failing that, it is the first that compiles the standard library, or else the planned one. `stated` holds the C++
    standards that the recipes ask for.
    """
    catalog = load_catalog()
    standards = standards_to_try(catalog, cuda, stated)
    partly_working = []
    for position, gcc in enumerate(gccs):
        rejected = _rejected(gcc, standards, lock, supplier)
        if rejected <= set(pair(catalog, cuda, gcc, stated).rejected):
            return position
        if STANDARD_LIBRARY not in rejected:
            partly_working.append(position)
        parts = " and ".join(_in_words(part) for part in sorted(rejected))
        log.warning("With GCC %s, nvcc %s fails on %s.", gcc, cuda, parts)
    return min(partly_working, default=0)


def _in_words(part: str) -> str:
    if part == STANDARD_LIBRARY:
        return "the standard library"
    return f"<{part}>"


def _rejected(gcc: str, standards: list[str], lock: Lock, supplier: Supplier) -> set[str]:
    """Return what the locked nvcc cannot compile with this GCC. The answer is kept, by both compilers' checksums."""
    plan = lock.plan
    packages = dict(lock.packages)
    if gcc != plan.choice.gcc:
        packages["gcc"] = pin_gcc(gcc, plan.choice, supplier)
    files = [(artifact.digest, str(artifact.path)) for artifact in packages["cuda"] + packages["gcc"]]
    key = value_digest([files, standards, probe.IDENTITY])[:16]
    record = supplier.home.answers / f"probe-{key}.txt"
    if supplier.refresh or not record.exists():
        log.info("Trying nvcc %s with GCC %s", plan.toolkit.version, gcc)
        write_text(record, "\n".join(_run_probe(standards, plan, packages, supplier)))
    return set(record.read_text(errors="replace").split())


def _run_probe(standards: list[str], plan: Plan, packages: Packages, supplier: Supplier) -> list[str]:
    """Install the compilers, and list what they reject under each C++ standard."""
    nvcc = install_role("cuda", plan, packages, supplier) / "toolkit/bin/nvcc"
    host = install_role("gcc", plan, packages, supplier) / f"bin/{TRIPLET}-g++"
    tools = install_role("tools", plan, packages, supplier) / "bin"
    rejected: list[str] = []
    with tempfile.TemporaryDirectory(dir=supplier.home.indexes) as folder:
        for standard in standards:
            rejected += probe.rejected_parts(Path(folder), nvcc, host, standard, plan.choice.sms[0], tools)
    return rejected
