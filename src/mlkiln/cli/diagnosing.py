"""The commands that say why something fails."""

import sys
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING

from mlkiln.base.errors import BadInput
from mlkiln.base.invocation import invocation
from mlkiln.cli.command import Command
from mlkiln.cli.output import Output
from mlkiln.options import AuditOptions, CompareOptions, ExplainOptions

if TYPE_CHECKING:
    from mlkiln.explain import Finding

_NO_CAUSE = "No known cause. If this is part of a log, try the whole of it: the cause often comes long before the end."


def explain(options: ExplainOptions) -> Output:
    """Name the cause and the fix for a failed build or a run-time error.

    mlkiln explain error.log
    """
    from mlkiln.explain import read_log, read_stream
    from mlkiln.explain.tracebacks import missing_in

    if options.log is None:
        raise BadInput(
            "No log was given.", f"Pass --log FILE, or pipe one in: COMMAND 2>&1 | {invocation('explain --log -')}"
        )
    if str(options.log) != "-":
        answer = read_log(options.log)
    elif sys.stdin is None:
        raise BadInput("Standard input is closed.", "Pipe a log in, or pass --log FILE.")
    else:
        answer = read_stream(sys.stdin.buffer, "Standard input")
    errors = [finding.evidence for finding in answer.findings] or [
        answer.first_error.text if answer.first_error else ""
    ]
    if missing_in(errors[0])[0] and not options.offline:
        from mlkiln.fetch.site import Site
        from mlkiln.workflows.explain import with_the_last_release

        answer = with_the_last_release(answer, Site())
    parts = [_finding_text(finding, is_first=index == 0) for index, finding in enumerate(answer.findings)]
    if not parts:
        parts.append(_NO_CAUSE)
    error = answer.first_error
    if error:
        context = textwrap.indent(textwrap.dedent("\n".join(error.context)), "  | ")
        parts.append(f"First error, line {error.line}: {error.text}\n{context}")
    for note in answer.harmless:
        parts.append(f"Harmless, line {note.line}: {note.evidence}\n{_paragraph('', note.why)}")
    return Output(asdict(answer), "\n\n".join(parts))


def _finding_text(finding: "Finding", *, is_first: bool) -> str:
    if not finding.certain:
        heading = "Possible cause"
    elif is_first:
        heading = "Cause"
    else:
        heading = "Also"
    lines = [
        f"{heading}: {finding.cause}",
        _paragraph("", finding.summary),
        f"  Line {finding.line}: {finding.evidence}",
        _paragraph("Fix: ", finding.fix),
    ]
    if finding.command:
        lines.append(f"  Run: {finding.command}")
    return "\n".join(lines)


def _paragraph(label: str, text: str) -> str:
    first_indent = f"  {label}"
    return textwrap.fill(
        text,
        width=100,
        initial_indent=first_indent,
        subsequent_indent=" " * len(first_indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def audit(options: AuditOptions) -> Output:
    """Say whether a wheel or an installed framework will run on the target, and if not, what would.

    mlkiln audit
    mlkiln audit torch.whl --arch P100 --driver 440.33.01 --glibc 2.17
    """
    from mlkiln.audit.run import run_audit
    from mlkiln.audit.summary import audit_json, audit_text

    result = run_audit(options)
    return Output(audit_json(result), audit_text(result), int(result.runs is False))


def compare(options: CompareOptions) -> Output:
    """Show what differs between two builds: inputs, then the first differing step, then files.

    mlkiln compare --old dist/hello-cuda/previous --new dist/hello-cuda
    """
    from mlkiln.report.compare import builds

    comparison = builds.compare(options)
    return Output({"identical": comparison.identical, **asdict(comparison)}, builds.comparison_text(comparison))


COMMANDS = [Command(explain, positional="log"), Command(audit, positional="path"), Command(compare)]
