"""How `build` ended, as JSON and as text."""

import shlex
from pathlib import Path
from typing import Any

from mlkiln.base.errors import MlkilnError
from mlkiln.base.invocation import invocation
from mlkiln.building.failure import causes_in
from mlkiln.cli.environments import check_lines
from mlkiln.cli.output import Output, error_data
from mlkiln.options import MatrixOptions
from mlkiln.report.publish import BuildResult
from mlkiln.workflows.matrix import Outcome


def outcomes_output(outcomes: dict[str, Outcome], options: MatrixOptions) -> Output:
    outputs = {label: _output(outcome, options) for label, outcome in outcomes.items()}
    if len(outputs) > 1:
        return _summary(outputs)
    (only_output,) = outputs.values()
    return only_output


def _output(outcome: Outcome, options: MatrixOptions) -> Output:
    if isinstance(outcome, MlkilnError):
        return Output(error_data(outcome), "", outcome.exit_status)
    if isinstance(outcome, BuildResult):
        return result_output(outcome, options.until)
    name = outcome.jobs.name
    data = {"job_name": name, "scripts": str(outcome.jobs.folder)}
    if options.cancel:
        return Output(data, f"Cancelled the jobs {name}. What they compiled is kept.")
    return Output(data, f"The jobs are named {name}. Run this without --detach to follow them.")


def result_output(result: BuildResult, until: str | None = None) -> Output:
    data: dict[str, Any] = {
        "out": str(result.out),
        "tree": str(result.tree),
        "wheel": str(result.wheel) if result.wheel else None,
        "required_wheels": list(map(str, result.required_wheels)),
        "verified": result.verified,
        "checks": [check.model_dump() for check in result.checks],
    }
    lines = check_lines(result.checks)
    if result.wheel is None:
        lines.append(f"Stopped after {until}. The build tree is {result.tree}")
    elif result.failed_checks:
        message = _failure_message(result, result.wheel)
        causes = _causes_of_failure(result)
        data["error"] = {"message": message, "suggestions": [*causes, f"See {result.out / 'raw.log'}"]}
        lines += ["", message]
        lines += [f"  -> {cause}" for cause in causes]
    else:
        if not result.verified:
            data["finish_with"] = invocation(shlex.join(["verify", "--build", str(result.out)]))
            why = "none of its own checks could run here. On a machine that it was built for, run"
            lines += ["", f"The wheel is built, but not yet verified: {why}", f"  {data['finish_with']}"]
        wheels = [*data["required_wheels"], data["wheel"]]
        lines += ["", f"pip install {shlex.join(wheels)}"]
    return Output(data, "\n".join(lines), int(bool(result.failed_checks)))


def _failure_message(result: BuildResult, wheel: Path) -> str:
    names = ", ".join(check.name for check in result.failed_checks)
    kept = "It is kept" if wheel.parent == result.out else "It is kept, as unverified"
    return f"The wheel failed these checks: {names}. {kept}: {wheel}"


def _causes_of_failure(result: BuildResult) -> list[str]:
    causes = []
    for check in result.failed_checks:
        for cause in check.causes or causes_in(check.message):
            causes.append(f"{check.name}: {cause}")
    return causes


def _summary(outputs: dict[str, Output]) -> Output:
    """Sum up several builds with a line for each. The exit status is that of the first that failed."""
    width = max(map(len, outputs))
    lines = []
    builds = []
    failed = []
    for label, output in outputs.items():
        if output.status:
            failed.append(label)
            word = "failed"
            detail = output.data["error"]["message"].splitlines()[0]
        else:
            word = "built" if "finish_with" in output.data else "ok"
            detail = output.data.get("wheel")
        lines.append(f"{label:<{width}}  {word:<6}  {detail or output.text}")
        builds.append({"name": label, "status": output.status, **output.data})
    data: dict[str, Any] = {"builds": builds}
    status = 0
    if failed:
        data["error"] = {"message": f"These builds failed: {', '.join(failed)}.", "suggestions": []}
        status = outputs[failed[0]].status
    return Output(data, "\n".join(lines), status)
