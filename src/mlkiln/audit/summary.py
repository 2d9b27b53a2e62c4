"""Renders an audit's result as JSON and as text."""

import re
import textwrap
from dataclasses import asdict
from typing import Any

from mlkiln.audit.official import offer_text
from mlkiln.audit.result import AuditResult, Judged
from mlkiln.inspection.model import Facts
from mlkiln.machine.needs import Need, Problem
from mlkiln.machine.verdict import in_words

_VERDICTS = {True: "It will run.", False: "It will not run.", None: "Nothing known stops it, but see what is open."}
_LABEL_WIDTH = 10
# Control characters other than the newline, and the surrogates that stand for undecodable bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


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
        "glibc": _version_of(facts.glibc),
        "tagged_glibc": facts.tagged_glibc,
        "glibcxx": _version_of(facts.glibcxx),
        "target_supplies": list(facts.target_supplies),
        "pip_supplies": list(facts.pip_supplies),
        "platform": facts.platform,
        "packages": [_package_json(package) for package in result.packages],
        "problems": [asdict(problem) for problem in result.problems],
        "unknowns": list(result.unknowns),
        "notes": list(result.notes),
        "official": asdict(result.official) if result.official else None,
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
        "glibc": _version_of(facts.glibc),
    }


def _version_of(need: Need | None) -> str | None:
    return need.version if need else None


def audit_text(result: AuditResult) -> str:
    paragraphs = [_table(result), _VERDICTS[result.runs]]
    for problem in result.problems:
        paragraphs.append(_problem_text(problem))
    if result.unknowns:
        paragraphs.append(_list_text("Open", result.unknowns))
    if result.notes:
        paragraphs.append(_list_text("Notes", result.notes))
    if result.official:
        paragraphs.append(offer_text(result.official))
    # Names come from the audited file, and must not steer the terminal.
    return _UNPRINTABLE.sub("?", "\n\n".join(paragraphs))


def _table(result: AuditResult) -> str:
    """Return the table of facts. A row without a value is left out."""
    facts = result.facts
    other_names = ", ".join(package.facts.name for package in result.packages[1:])
    rows = {
        "Audited": result.path,
        "Package": _package_text(facts),
        "CUDA": _cuda_text(facts),
        "SMs": " ".join(facts.sms) or "none",
        "PTX": " ".join(facts.ptx) or "none",
        "NCCL": _library_text(facts, "nccl"),
        "cuDNN": _library_text(facts, "cudnn"),
        "C++ ABI": facts.cxx_abi,
        "GLIBC": _glibc_text(facts),
        "GLIBCXX": _glibcxx_text(facts),
        "From pip": " ".join(facts.pip_supplies),
        "Must have": " ".join(facts.target_supplies),
        "Also": textwrap.fill(other_names, 100, subsequent_indent=" " * (_LABEL_WIDTH + 1), break_on_hyphens=False),
        "Target": result.target,
    }
    return "\n".join(f"{label:<{_LABEL_WIDTH}} {value}" for label, value in rows.items() if value)


def _package_text(facts: Facts) -> str:
    version = facts.version or "(version unknown)"
    if facts.python:
        return f"{facts.name} {version}, for Python {in_words(facts.python)}"
    return f"{facts.name} {version}"


def _cuda_text(facts: Facts) -> str:
    if facts.cuda:
        return facts.cuda
    return "version unknown" if facts.uses_cuda else "none"


def _library_text(facts: Facts, library: str) -> str:
    if library not in facts.libraries:
        return "no"
    return facts.libraries[library] or "yes"


def _glibc_text(facts: Facts) -> str:
    text = _need_text(facts.glibc)
    if facts.tagged_glibc:
        text += f"; the tag says {facts.tagged_glibc}"
    return text


def _glibcxx_text(facts: Facts) -> str:
    if facts.own_libstdcxx and not facts.glibcxx:
        return "none: it brings its own libstdc++"
    return _need_text(facts.glibcxx)


def _need_text(need: Need | None) -> str:
    return f"{need.version} ({need.library})" if need else "none"


def _problem_text(problem: Problem) -> str:
    severity = "error" if problem.fatal else "warning"
    lines = [f"{severity}: {problem.cause}", f"  {problem.message}"]
    if problem.fix:
        lines.append(textwrap.indent(problem.fix, "  -> "))
    return "\n".join(lines)


def _list_text(title: str, entries: tuple[str, ...]) -> str:
    lines = [f"{title}:"]
    for entry in entries:
        lines.append(f"  {entry}")
    return "\n".join(lines)
