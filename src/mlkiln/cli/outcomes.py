"""How `build` ended, as JSON and as text."""

import shlex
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
    return _summary(outputs) if len(outputs) > 1 else next(iter(outputs.values()))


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
        "wheel": result.wheel and str(result.wheel),
        "required_wheels": list(map(str, result.required_wheels)),
        "verified": result.verified,
        "checks": [check.model_dump() for check in result.checks],
    }
    lines = check_lines(result.checks)
    if result.wheel is None:
        lines.append(f"Stopped after {until}. The build tree is {result.tree}")
    elif result.failed_checks:
        names = ", ".join(check.name for check in result.failed_checks)
        kept = ", as unverified" if result.wheel.parent != result.out else ""
        message = f"The wheel failed these checks: {names}. It is kept{kept}: {result.wheel}"
        causes = [
            f"{each.name}: {text}" for each in result.failed_checks for text in each.causes or causes_in(each.message)
        ]
        data["error"] = {"message": message, "suggestions": [*causes, f"See {result.out / 'raw.log'}"]}
        lines += ["", message, *(f"  -> {text}" for text in causes)]
    else:
        if not result.verified:
            data["finish_with"] = invocation(shlex.join(["verify", "--build", str(result.out)]))
            why = "none of its own checks could run here. On a machine that it was built for, run"
            lines += ["", f"The wheel is built, but not yet verified: {why}", f"  {data['finish_with']}"]
        lines += ["", f"pip install {shlex.join(map(str, [*result.required_wheels, result.wheel]))}"]
    return Output(data, "\n".join(lines), int(bool(result.failed_checks)))


def _summary(outputs: dict[str, Output]) -> Output:
    width = max(map(len, outputs))
    lines = []
    for label, output in outputs.items():
        detail = output.data["error"]["message"].splitlines()[0] if output.status else output.data.get("wheel")
        word = "failed" if output.status else "built" if "finish_with" in output.data else "ok"
        lines.append(f"{label:<{width}}  {word:<6}  {detail or output.text}")
    data: dict[str, Any] = {"builds": [{"name": name, "status": o.status, **o.data} for name, o in outputs.items()]}
    if failed := [label for label, output in outputs.items() if output.status]:
        data["error"] = {"message": f"These builds failed: {', '.join(failed)}.", "suggestions": []}
    return Output(data, "\n".join(lines), outputs[failed[0]].status if failed else 0)
