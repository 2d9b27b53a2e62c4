"""An audit's result as JSON and as text."""

import re
import textwrap
from dataclasses import asdict
from typing import Any

from mlkiln.audit.official import offer_text
from mlkiln.audit.result import AuditResult, Judged
from mlkiln.inspection.model import Facts
from mlkiln.machine.needs import Need
from mlkiln.machine.verdict import in_words

_VERDICTS = {True: "It will run.", False: "It will not run.", None: "Nothing known stops it, but see what is open."}


def audit_json(result: AuditResult) -> dict[str, Any]:
    facts = result.facts
    return {
        "runs": result.runs,
        "path": result.path,
        "framework": facts.framework,
        "name": facts.name,
        "version": facts.version,
        "python": facts.python or None,
        "cuda": facts.cuda,
        "sms": list(facts.sms),
        "ptx": list(facts.ptx),
        "nccl": "nccl" in facts.libraries,
        "cudnn": "cudnn" in facts.libraries,
        "libraries": facts.libraries,
        "cxx_abi": facts.cxx_abi,
        "glibc": facts.glibc and facts.glibc.version,
        "tagged_glibc": facts.tagged_glibc,
        "glibcxx": facts.glibcxx and facts.glibcxx.version,
        "target_supplies": list(facts.target_supplies),
        "pip_supplies": list(facts.pip_supplies),
        "platform": facts.platform,
        "packages": [_package_json(each) for each in result.packages],
        "problems": [asdict(problem) for problem in result.problems],
        "unknowns": list(result.unknowns),
        "notes": list(result.notes),
        "official": result.official and asdict(result.official),
        "build": result.build,
    }


def _package_json(package: Judged) -> dict[str, Any]:
    facts = package.facts
    return {
        "name": facts.name,
        "version": facts.version,
        "runs": package.runs,
        "cuda": facts.cuda,
        "sms": list(facts.sms),
        "glibc": facts.glibc and facts.glibc.version,
    }


def audit_text(result: AuditResult) -> str:
    others = ", ".join(each.facts.name for each in result.packages[1:])
    also = textwrap.fill(others, 100, subsequent_indent=" " * 11, break_on_hyphens=False)
    rows = {"Audited": result.path, **_rows(result.facts), "Also": also, "Target": result.target}
    lines = [*(f"{label:<10} {value}" for label, value in rows.items() if value), "", _VERDICTS[result.runs]]
    for problem in result.problems:
        lines += ["", f"{'error' if problem.fatal else 'warning'}: {problem.cause}", f"  {problem.message}"]
        lines += [textwrap.indent(problem.fix, "  -> ")] if problem.fix else []
    for title, entries in {"Open": result.unknowns, "Notes": result.notes}.items():
        lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)] if entries else []
    lines += ["", offer_text(result.official)] if result.official else []
    # Names come from the audited file, and must not steer the terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", "\n".join(lines))


def _rows(facts: Facts) -> dict[str, str]:
    python = f", for Python {in_words(facts.python)}" if facts.python else ""
    tag = f"; the tag says {facts.tagged_glibc}" if facts.tagged_glibc else ""
    return {
        "Package": f"{facts.name} {facts.version or '(version unknown)'}{python}",
        "CUDA": facts.cuda or ("version unknown" if facts.uses_cuda else "none"),
        "SMs": " ".join(facts.sms) or "none",
        "PTX": " ".join(facts.ptx) or "none",
        "NCCL": facts.libraries.get("nccl", "no") or "yes",
        "cuDNN": facts.libraries.get("cudnn", "no") or "yes",
        "C++ ABI": facts.cxx_abi or "",
        "GLIBC": _need(facts.glibc) + tag,
        "GLIBCXX": "none: it brings its own libstdc++"
        if facts.own_libstdcxx and not facts.glibcxx
        else _need(facts.glibcxx),
        "From pip": " ".join(facts.pip_supplies),
        "Must have": " ".join(facts.target_supplies),
    }


def _need(need: Need | None) -> str:
    return f"{need.version} ({need.library})" if need else "none"
