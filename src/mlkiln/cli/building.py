"""Runs what `build` was asked for: one build or a matrix, here or through Slurm."""

import logging
import shlex
import textwrap
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from mlkiln.build import pipeline
from mlkiln.cli.commands.build import BuildFlags
from mlkiln.cli.output import Output
from mlkiln.errors import BadInput, MlkilnError
from mlkiln.options import BuildOptions, SlurmOptions
from mlkiln.report.publish import BuildResult

log = logging.getLogger(__name__)

Pending = Callable[[], Output]


def run_builds(flags: BuildFlags) -> Output:
    stray = [each.name for each in fields(SlurmOptions) if getattr(flags, each.name) != each.default]
    if stray and not flags.slurm:
        raise BadInput(f"--{stray[0].replace('_', '-')} goes with --slurm.", "Add --slurm.")
    cells = _cells(flags)
    if len(cells) == 1:
        return _begin(next(iter(cells.values())), flags)()
    # Every job is submitted before any is followed.
    pending = {label: _guarded(partial(_begin, options, flags)) for label, options in cells.items()}
    outputs = {label: each if isinstance(each, Output) else _guarded(each) for label, each in pending.items()}
    return _summary(outputs)


def _cells(flags: BuildFlags) -> dict[str, BuildOptions]:
    """By label, which in a matrix is also the name of the output folder."""
    common = BuildOptions(**{each.name: getattr(flags, each.name) for each in fields(BuildOptions)})
    places: list[dict[str, Any]] = [{"target": path, "partition": None} for path in flags.target]
    if len(flags.target) == len(flags.partition) == 1:
        places[0]["partition"] = flags.partition[0]  # the profile describes it, and the GPU checks run there
    else:
        places += [{"target": None, "partition": name} for name in flags.partition]
    cells = {}
    recipes: list[str | None] = [*flags.recipe] or [None]
    for recipe in recipes:
        for place in places or [{"target": None, "partition": None}]:
            parts = [_stem(recipe), _stem(place["target"]) or place["partition"] if len(places) > 1 else None]
            label = "-".join(filter(None, parts))
            if label in cells:
                raise BadInput(f"Two builds of this matrix would both be named {label}.", "Rename one of the files.")
            cells[label] = replace(common, recipe=recipe, **place)
    if len(cells) == 1:
        return cells
    return {label: replace(options, out=Path(flags.out or "dist", label)) for label, options in cells.items()}


def _stem(path: str | Path | None) -> str | None:
    return Path(path).name.removesuffix(".yaml").removesuffix(".yml") if path else None


def _begin(options: BuildOptions, flags: BuildFlags) -> Pending:
    if not flags.slurm:
        return lambda: _result(pipeline.build(options, shares=flags.shares), options)
    from mlkiln.cluster import submit

    jobs, lock = submit.describe_jobs(options, flags)
    data = {"job_name": jobs.name, "scripts": str(jobs.folder)}
    if flags.cancel:
        submit.cancel(jobs)
        return lambda: Output(data, f"Cancelled the jobs {jobs.name}. What they compiled is kept.")
    submit.start(jobs, lock, rebuild=options.rebuild)
    if flags.detach:
        return lambda: Output(data, f"The jobs are named {jobs.name}. Run this without --detach to follow them.")
    log.info("Ctrl-C leaves the jobs running; add --cancel to stop them.")
    return lambda: _result(submit.follow(jobs), options)


def _guarded(action: Callable[[], Any]) -> Any:
    """One failed build does not stop the rest of a matrix."""
    try:
        return action()
    except MlkilnError as error:
        log.error("%s", "\n  -> ".join([f"error: {error.message}", *error.suggestions]))
        return Output({"error": {"message": error.message, "suggestions": error.suggestions}}, "", error.exit_status)


def _result(result: BuildResult, options: BuildOptions) -> Output:
    data: dict[str, Any] = {
        "out": str(result.out),
        "tree": str(result.tree),
        "wheel": result.wheel and str(result.wheel),
        "required_wheels": list(map(str, result.required_wheels)),
        "checks": [check.model_dump() for check in result.checks],
    }
    lines = []
    for check in result.checks:
        lines.append(f"{check.status:<8} {check.name}")
        lines += [textwrap.indent(check.message, " " * 11)] if check.message else []
    if result.wheel is None:
        lines.append(f"Stopped after {options.until}. The build tree is {result.tree}")
    elif result.failed_checks:
        names = ", ".join(check.name for check in result.failed_checks)
        message = f"The wheel failed these checks: {names}. It is kept, as unverified: {result.wheel}"
        data["error"] = {"message": message, "suggestions": [f"See {result.out / 'raw.log'}"]}
        lines += ["", message]
    else:
        lines += ["", f"pip install {shlex.join(map(str, [*result.required_wheels, result.wheel]))}"]
    return Output(data, "\n".join(lines), int(bool(result.failed_checks)))


def _summary(outputs: dict[str, Output]) -> Output:
    width = max(map(len, outputs))
    lines = []
    for label, output in outputs.items():
        detail = output.data["error"]["message"].splitlines()[0] if output.status else output.data.get("wheel")
        lines.append(f"{label:<{width}}  {'failed' if output.status else 'ok':<6}  {detail or output.text}")
    data: dict[str, Any] = {"builds": [{"name": name, "status": o.status, **o.data} for name, o in outputs.items()]}
    if failed := [label for label, output in outputs.items() if output.status]:
        data["error"] = {"message": f"These builds failed: {', '.join(failed)}.", "suggestions": []}
    return Output(data, "\n".join(lines), outputs[failed[0]].status if failed else 0)
