"""report.html: one page that needs no script and loads nothing."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined, Template

from mlkiln.building.records import Attempt, RecordedStage, Span
from mlkiln.plan.summary import plan_facts
from mlkiln.report import charts
from mlkiln.report.jobs import Job, all_jobs
from mlkiln.report.junit import printable
from mlkiln.report.run import Run

_LISTED = 20
# CMake's name for an object file. It writes __/ for each ../ in the source's path.
_CMAKE_OBJECT = re.compile(r"(?:.*/)?CMakeFiles/(?P<target>[^/]+)\.dir/(?:__/)*(?P<source>.*?)(?:\.o)?")
_KINDS = {"cxx": "C and C++", "cuda": "CUDA", "other": "link or generate", "cached": "cache hit", "failed": "failed"}


class _TargetRow(NamedTuple):
    name: str
    files: int
    seconds: float


def report_html(run: Run) -> str:
    jobs = _jobs(run)
    compiles = [job for job in jobs if job.kind != "other"]
    spans = _spans_by_stage(run, jobs)
    all_spans = []
    stage_seconds = {}
    for name, stage_spans in spans.items():
        all_spans += stage_spans
        stage_seconds[name] = sum(span.seconds for span in stage_spans)
    axis = _axis(all_spans)
    job_axis = _axis([*spans.get("compile", ()), *jobs])
    kinds_present = {job.kind for job in jobs}
    largest = []
    if len(jobs) > _LISTED:  # otherwise the table of the slowest has them all
        largest = sorted(compiles, key=lambda job: -job.peak_bytes)[: _LISTED // 2]
    page = _template().render(
        manifest=run.manifest,
        plan=run.lock.plan,
        facts=plan_facts(run.lock.plan),
        packages=run.lock.packages,
        axis=axis,
        job_axis=job_axis,
        width=charts.WIDTH,
        stages=stage_seconds,
        stage_bars=_stage_bars(spans, axis),
        job_bars=charts.job_bars(jobs, job_axis),
        kinds={kind: label for kind, label in _KINDS.items() if kind in kinds_present},
        compiles=compiles,
        memory=charts.memory(compiles, job_axis),
        slowest=sorted(jobs, key=lambda job: -job.seconds)[:_LISTED],
        largest=largest,
        targets=_slowest_targets(compiles),
    )
    return printable(page) + "\n"


def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"duration": charts.duration, "size": charts.size, "target": _target, "file": _file}
    return environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))


def _jobs(run: Run) -> list[Job]:
    for stage in run.stages:
        if stage.name == "compile":
            return all_jobs(run.tree, _attempts(stage))
    return []


def _attempts(stage: RecordedStage) -> list[Attempt]:
    attempts: list[Attempt] = []
    for step, _ in stage.steps:
        attempts += step.attempts
    return attempts


def _axis(busy: Sequence[Span | Job]) -> charts.Axis:
    return charts.Axis((work.started, work.ended) for work in busy)


def _spans_by_stage(run: Run, compile_jobs: list[Job]) -> dict[str, list[Span]]:
    spans = {}
    for stage in run.stages:
        jobs = compile_jobs if stage.name == "compile" else []
        spans[stage.name] = _spans(stage, jobs)
    return spans


def _spans(stage: RecordedStage, jobs: list[Job]) -> list[Span]:
    """List when the stage ran. A run that was killed recorded no end, so the last of its jobs stands for that."""
    runs: list[Span] = list(stage.runs or _attempts(stage))
    if jobs and (not runs or jobs[0].started < runs[0].started):
        runs.insert(0, Span(started=jobs[0].started))
    spans = []
    for run, next_run in zip_longest(runs, runs[1:]):
        limit = next_run.started if next_run else math.inf
        ended = run.ended
        for job in jobs:
            if run.started <= job.started < limit:
                ended = max(ended, job.ended)
        spans.append(Span(started=run.started, seconds=ended - run.started))
    return spans


def _stage_bars(spans: dict[str, list[Span]], axis: charts.Axis) -> list[charts.Bar]:
    bars = []
    for row, (name, stage_spans) in enumerate(spans.items()):
        for span in stage_spans:
            label = f"{name}: {charts.duration(span.seconds)}"
            bars.append(charts.bar(axis, span.started, span.seconds, row, "stage", label))
    return bars


def _target(job: Job) -> str:
    match = _CMAKE_OBJECT.fullmatch(job.output)
    return match["target"] if match else ""


def _file(job: Job) -> str:
    match = _CMAKE_OBJECT.fullmatch(job.output)
    return match["source"] if match else job.output


def _slowest_targets(compiles: list[Job]) -> list[_TargetRow]:
    jobs_by_target = defaultdict(list)
    for job in compiles:
        jobs_by_target[_target(job)].append(job)
    rows = []
    for name, jobs in jobs_by_target.items():
        files = {job.output for job in jobs}
        rows.append(_TargetRow(name, len(files), sum(job.seconds for job in jobs)))
    return sorted(rows, key=lambda row: -row.seconds)[: _LISTED // 2]
