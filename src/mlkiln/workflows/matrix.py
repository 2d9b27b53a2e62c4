"""Runs what `build` was asked for: one build or a matrix, here or through Slurm."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from mlkiln.base.errors import BadInput, MlkilnError, from_os_error
from mlkiln.options import BuildOptions, MatrixOptions, SlurmOptions, converted, flag_of
from mlkiln.report.publish import BuildResult
from mlkiln.workflows.build import build
from mlkiln.workflows.slurm import Unfollowed, submit

log = logging.getLogger(__name__)

T = TypeVar("T")


Outcome = BuildResult | Unfollowed | MlkilnError


@dataclass(frozen=True)
class _Destination:
    """The machines that one build is for: those of a target profile, of a partition, or else of the other options."""

    target: Path | None = None
    partition: str | None = None


def run_builds(options: MatrixOptions) -> dict[str, Outcome]:
    """Run every build, and return the outcomes by label. In a matrix, a label is also the name of an output folder.

    A single build raises its error. In a matrix, the error is that build's outcome.
    """
    _refuse_stray_slurm_options(options)
    builds = _builds(options)
    if len(builds) == 1:
        label, build_options = builds.popitem()
        finish = _begin(build_options, options)
        return {label: finish()}

    # Every job is submitted before any is followed.
    begun = {}
    for label, build_options in builds.items():
        begun[label] = _guarded(partial(_begin, build_options, options))
    outcomes: dict[str, Outcome] = {}
    for label, finish_or_error in begun.items():
        if isinstance(finish_or_error, MlkilnError):
            outcomes[label] = finish_or_error
        else:
            outcomes[label] = _guarded(finish_or_error)
    return outcomes


def _refuse_stray_slurm_options(options: MatrixOptions) -> None:
    if options.slurm:
        return
    for option in fields(SlurmOptions):
        if getattr(options, option.name) != option.default:
            raise BadInput(f"{flag_of(option.name)} goes with --slurm.", "Add --slurm.")


def _builds(options: MatrixOptions) -> dict[str, BuildOptions]:
    """Return the options of each build by label: one for each recipe and destination."""
    common = converted(options, BuildOptions)
    recipes: list[str | None] = [*options.recipe] or [None]
    destinations = _destinations(options)
    builds = {}
    for recipe in recipes:
        for destination in destinations:
            label_parts = [_stem(recipe)]
            if len(destinations) > 1:
                label_parts.append(_stem(destination.target) or destination.partition)
            label = "-".join(part for part in label_parts if part)
            if label in builds:
                raise BadInput(f"Two builds of this matrix would both be named {label}.", "Rename one of the files.")
            builds[label] = replace(common, recipe=recipe, target=destination.target, partition=destination.partition)
    if len(builds) > 1:
        for label in builds:
            builds[label] = replace(builds[label], out=Path(options.out or "dist", label))
    return builds


def _destinations(options: MatrixOptions) -> list[_Destination]:
    if len(options.target) == 1 and len(options.partition) == 1:
        # The profile describes the partition, and the GPU checks run there.
        return [_Destination(options.target[0], options.partition[0])]
    destinations = [_Destination(target=path) for path in options.target]
    destinations += [_Destination(partition=name) for name in options.partition]
    return destinations or [_Destination()]


def _stem(path: str | Path | None) -> str | None:
    if not path:
        return None
    return Path(path).name.removesuffix(".yaml").removesuffix(".yml")


def _begin(build_options: BuildOptions, options: MatrixOptions) -> Callable[[], Outcome]:
    """Submit a build if it goes through Slurm, and return the function that follows it or runs it here."""
    if not options.slurm:
        return partial(build, build_options, shares=options.shares)
    return submit(build_options, options)


def _guarded(action: Callable[[], T]) -> T | MlkilnError:
    """Return an action's result, or log and return its error, so that one failure does not stop a whole matrix."""
    try:
        return action()
    except MlkilnError as caught:
        error = caught
    except OSError as caught:
        error = from_os_error(caught)
    log.error("%s", "\n  -> ".join([f"error: {error.message}", *error.suggestions]))
    return error
