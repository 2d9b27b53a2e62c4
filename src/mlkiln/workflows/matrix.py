"""Runs what `build` was asked for: one build or a matrix, here or through Slurm."""

import logging
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from mlkiln.base.errors import BadInput, MlkilnError, from_os_error
from mlkiln.options import BuildOptions, MatrixOptions, SlurmOptions, converted, flag_of
from mlkiln.report.publish import BuildResult
from mlkiln.workflows.build import build
from mlkiln.workflows.slurm import Unfollowed, submit

log = logging.getLogger(__name__)

T = TypeVar("T")


Outcome = BuildResult | Unfollowed | MlkilnError


def run_builds(options: MatrixOptions) -> dict[str, Outcome]:
    """By label, which in a matrix is also the name of the output folder. A single build raises its error."""
    stray = [each.name for each in fields(SlurmOptions) if getattr(options, each.name) != each.default]
    if stray and not options.slurm:
        raise BadInput(f"{flag_of(stray[0])} goes with --slurm.", "Add --slurm.")
    cells = _cells(options)
    if len(cells) == 1:
        return {label: _begin(cell, options)() for label, cell in cells.items()}
    # Every job is submitted before any is followed.
    pending = {label: _guarded(partial(_begin, cell, options)) for label, cell in cells.items()}
    return {label: each if isinstance(each, MlkilnError) else _guarded(each) for label, each in pending.items()}


def _cells(options: MatrixOptions) -> dict[str, BuildOptions]:
    common = converted(options, BuildOptions)
    places: list[dict[str, Any]] = [{"target": path, "partition": None} for path in options.target]
    if len(options.target) == len(options.partition) == 1:
        places[0]["partition"] = options.partition[0]  # the profile describes it, and the GPU checks run there
    else:
        places += [{"target": None, "partition": name} for name in options.partition]
    cells = {}
    recipes: list[str | None] = [*options.recipe] or [None]
    for recipe in recipes:
        for place in places or [{"target": None, "partition": None}]:
            parts = [_stem(recipe), _stem(place["target"]) or place["partition"] if len(places) > 1 else None]
            label = "-".join(filter(None, parts))
            if label in cells:
                raise BadInput(f"Two builds of this matrix would both be named {label}.", "Rename one of the files.")
            cells[label] = replace(common, recipe=recipe, **place)
    if len(cells) == 1:
        return cells
    return {label: replace(cell, out=Path(options.out or "dist", label)) for label, cell in cells.items()}


def _stem(path: str | Path | None) -> str | None:
    return Path(path).name.removesuffix(".yaml").removesuffix(".yml") if path else None


def _begin(cell: BuildOptions, options: MatrixOptions) -> Callable[[], Outcome]:
    if not options.slurm:
        return partial(build, cell, shares=options.shares)
    return submit(cell, options)


def _guarded(action: Callable[[], T]) -> T | MlkilnError:
    """One failed build does not stop the rest of a matrix."""
    try:
        return action()
    except (MlkilnError, OSError) as caught:
        error = from_os_error(caught) if isinstance(caught, OSError) else caught
        log.error("%s", "\n  -> ".join([f"error: {error.message}", *error.suggestions]))
        return error
