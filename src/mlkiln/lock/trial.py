"""Tries the planned nvcc and GCC together on this machine, and the next compilers if they fail."""

import logging
import tempfile
from pathlib import Path

from mlkiln.base.files import value_digest, write_text
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.pairs import STANDARD_LIBRARY, pair, standards_to_try
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import probe
from mlkiln.fetch.toolchain.roles import TRIPLET, install_role
from mlkiln.lock.model import Lock
from mlkiln.lock.solve import pin_gcc
from mlkiln.plan.model import Plan
from mlkiln.plan.resolve import RankedToolkit

log = logging.getLogger(__name__)

_MOST_TRIED = 4  # each is a download, and by then the toolkit is the likelier culprit


def gccs_to_pass_over(plan: Plan, lock: Lock, supplier: Supplier) -> tuple[str, ...]:
    """Those that rank above the first that works. None if the planned one works, or no other does better."""
    toolkit, catalog = plan.choice.cuda, load_catalog()
    if not (isinstance(toolkit, RankedToolkit) and toolkit.other_gccs):
        return ()
    stated = {each.choice.cxx_standard for each in plan.to_build if each.choice.cxx_standard}
    gccs, usable = (plan.choice.gcc, *toolkit.other_gccs)[:_MOST_TRIED], []
    for position, gcc in enumerate(gccs):
        try:
            rejected = _rejected(gcc, standards_to_try(catalog, toolkit.version, stated), lock, supplier)
        except probe.Inconclusive:
            return ()  # the build's own probe shows what went wrong, and records it
        if rejected <= set(pair(catalog, toolkit.version, gcc, stated).rejected):
            usable = [position]
            break
        usable += [] if STANDARD_LIBRARY in rejected else [position]
        parts = " and ".join(
            "the standard library" if part == STANDARD_LIBRARY else f"<{part}>" for part in sorted(rejected)
        )
        log.warning("With GCC %s, nvcc %s fails on %s.", gcc, toolkit.version, parts)
    chosen = usable[0] if usable else 0
    if chosen:
        log.warning("Building with GCC %s instead, which the lock records.", gccs[chosen])
    return gccs[:chosen]


def _rejected(gcc: str, standards: list[str], lock: Lock, supplier: Supplier) -> set[str]:
    """The answer is kept, by the checksums of both compilers."""
    plan = lock.plan
    packages = lock.packages | ({} if gcc == plan.choice.gcc else {"gcc": pin_gcc(gcc, plan.choice, supplier)})
    files = [(each.digest, str(each.path)) for role in ("cuda", "gcc") for each in packages[role]]
    record = supplier.home.answers / f"probe-{value_digest([files, standards, probe.IDENTITY])[:16]}.txt"
    if supplier.refresh or not record.exists():
        log.info("Trying nvcc %s with GCC %s", plan.toolkit.version, gcc)
        cuda, compiler, tools = (install_role(role, plan, packages, supplier) for role in ("cuda", "gcc", "tools"))
        nvcc, host = cuda / "toolkit/bin/nvcc", compiler / f"bin/{TRIPLET}-g++"
        with tempfile.TemporaryDirectory(dir=supplier.home.indexes) as folder:
            results = [
                probe.rejected_parts(Path(folder), nvcc, host, standard, plan.choice.sms[0], tools / "bin")
                for standard in standards
            ]
        write_text(record, "\n".join(part for parts in results for part in parts))
    return set(record.read_text(errors="replace").split())
