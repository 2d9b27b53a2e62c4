"""report.html: one page that needs no script and loads nothing."""

import math
import re
from collections import defaultdict
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from mlkiln.building.records import Attempt, RecordedStage, Span
from mlkiln.plan.summary import plan_facts
from mlkiln.report import charts
from mlkiln.report.jobs import Job, all_jobs
from mlkiln.report.junit import printable
from mlkiln.report.run import Run

_LISTED = 20
_CMAKE_OBJECT = re.compile(r"(?:.*/)?CMakeFiles/([^/]+)\.dir/(?:__/)*(.*?)(?:\.o)?")
_KINDS = {"cxx": "C and C++", "cuda": "CUDA", "other": "link or generate", "cached": "cache hit", "failed": "failed"}


def report_html(run: Run) -> str:
    jobs = _jobs(run)
    spans = {stage.name: _spans(stage, jobs if stage.name == "compile" else []) for stage in run.stages}
    axis = charts.Axis((span.started, span.ended) for group in spans.values() for span in group)
    busy = [(span.started, span.ended) for span in spans.get("compile", ())]
    job_axis = charts.Axis([*busy, *((job.started, job.ended) for job in jobs)])
    stage_bars = [
        charts.bar(axis, span.started, span.seconds, row, "stage", f"{name}: {charts.duration(span.seconds)}")
        for row, (name, group) in enumerate(spans.items())
        for span in group
    ]
    compiles = [job for job in jobs if job.kind != "other"]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"duration": charts.duration, "size": charts.size, "target": _target, "file": _file}
    page = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).render(
        manifest=run.manifest,
        plan=run.lock.plan,
        facts=plan_facts(run.lock.plan),
        packages=run.lock.packages,
        axis=axis,
        job_axis=job_axis,
        width=charts.WIDTH,
        stages={name: sum(span.seconds for span in group) for name, group in spans.items()},
        stage_bars=stage_bars,
        job_bars=charts.job_bars(jobs, job_axis),
        kinds={kind: label for kind, label in _KINDS.items() if any(job.kind == kind for job in jobs)},
        compiles=compiles,
        memory=charts.memory(compiles, job_axis),
        slowest=sorted(jobs, key=lambda job: -job.seconds)[:_LISTED],
        largest=sorted(compiles, key=lambda job: -job.peak_bytes)[: _LISTED // 2] if len(jobs) > _LISTED else [],
        targets=_by_target(compiles),
    )
    return printable(page) + "\n"


def _jobs(run: Run) -> list[Job]:
    stage = next((stage for stage in run.stages if stage.name == "compile"), None)
    return all_jobs(run.tree, _attempts(stage)) if stage else []


def _attempts(stage: RecordedStage) -> list[Attempt]:
    return [attempt for step, _ in stage.steps for attempt in step.attempts]


def _spans(stage: RecordedStage, jobs: list[Job]) -> list[Span]:
    """When the stage ran. A run that was killed recorded no end, so the last of its jobs stands for that."""
    runs: list[Span] = [*(stage.runs or _attempts(stage))]
    if jobs and not (runs and runs[0].started <= jobs[0].started):
        runs.insert(0, Span(started=jobs[0].started))
    spans = []
    for span, limit in zip(runs, [*(later.started for later in runs[1:]), math.inf], strict=False):
        ends = (job.ended for job in jobs if span.started <= job.started < limit)
        spans.append(Span(started=span.started, seconds=max([span.ended, *ends]) - span.started))
    return spans


def _target(job: Job) -> str:
    match = _CMAKE_OBJECT.fullmatch(job.output)
    return match[1] if match else ""


def _file(job: Job) -> str:
    match = _CMAKE_OBJECT.fullmatch(job.output)
    return match[2] if match else job.output


def _by_target(compiles: list[Job]) -> list[tuple[str, int, float]]:
    """The CMake targets that took longest: name, files and seconds."""
    groups = defaultdict(list)
    for job in compiles:
        groups[_target(job)].append(job)
    rows = [
        (name, len({job.output for job in jobs}), sum(job.seconds for job in jobs)) for name, jobs in groups.items()
    ]
    return sorted(rows, key=lambda row: -row[2])[: _LISTED // 2]
