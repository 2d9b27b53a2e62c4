"""Plans a package by the recipe that is inferred from its source."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.files import write_named
from mlkiln.base.requirements import newest_patch
from mlkiln.base.versions import major_minor
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.dependency import Dependency
from mlkiln.machine.model import Target
from mlkiln.machine.target import target_of_build
from mlkiln.options import PlanOptions, as_list
from mlkiln.package.against import DependencySearch, framework_named_by
from mlkiln.package.locate import open_project
from mlkiln.package.on_a_build import finished_plan, plan_on_a_build
from mlkiln.plan.against import advice_to_name_another
from mlkiln.plan.hints import Hint
from mlkiln.plan.model import OWN_SOURCE, Plan
from mlkiln.plan.planner import plan_here
from mlkiln.plan.resolve import nearest_python
from mlkiln.project.inference import BuildContext, Inference, ProvidedFramework
from mlkiln.project.metadata import Project
from mlkiln.recipe.library import load_recipe


def plan_package(
    options: PlanOptions,
    supplier: Supplier,
    *,
    hints: Sequence[Hint] = (),
    dependencies: Mapping[str, Dependency] | None = None,
    failed_gccs: tuple[str, ...] = (),
    fetches: bool = False,
    name: str = "",
) -> Plan:
    """`dependencies` are the frameworks of an environment that is being put together, by their names.

    `name` is what that environment calls the package.
    """
    folder = options.against_build
    built = finished_plan(folder) if folder else None
    target = built.target if built else target_of_build(options, load_catalog())
    on_gpu = "cuda" not in re.findall(r"\w+", " ".join(as_list(options.without)).lower())
    # A build for the CPU is not refused for the target's cards.
    judged_for = target if on_gpu else target.model_copy(update={"gpus": ()})
    settings = as_list(options.set)
    with open_project(str(options.package), judged_for, supplier, settings=settings, hints=hints, name=name) as found:
        project = found.project
        context = _own_context(project, target)
        dependency = None
        if built:
            context = replace(context, python=built.choice.python, framework=_provided_by_build(built))
        else:
            search = _search_for(found, context, options.against, target, on_gpu=on_gpu)
            if search:
                dependency = (dependencies or {}).get(search.framework.name)
                dependency = dependency or search.find(options.against, supplier, fetches=fetches)
                context = replace(context, python=dependency.given_abi.python, framework=_provided_by(dependency))
        _require_a_fitting_release(found, context)
        loaded = load_recipe(Path(f"{project.name}.yaml"), text=found.recipe_text(context))
        if folder:
            plan = plan_on_a_build([loaded], folder, options)
        else:
            plan = plan_here([loaded], options, target, failed_gccs, dependency)
        if options.save_recipe:
            _save_recipe(options.save_recipe, found, context)
        return _as_inferred(plan, [hint for hint in hints if hint.subject == project.name])


def _own_context(project: Project, target: Target) -> BuildContext:
    pythons = _accepted_pythons(project)
    wanted = major_minor(target.python or "{}.{}".format(*sys.version_info))
    return BuildContext(python=nearest_python(pythons, wanted), pythons=f">={pythons[0]},<={pythons[-1]}")


def _accepted_pythons(project: Project) -> list[str]:
    available = list(load_catalog().host.python)
    try:
        required = SpecifierSet(project.requires_python)
    except InvalidSpecifier:
        return available
    accepted = [python for python in available if required.contains(newest_patch(python))]
    if not accepted:
        raise NoSolution(
            f"{project.name} requires Python {required}, which mlkiln does not have.", "Take another release."
        )
    return accepted


def _search_for(
    inference: Inference, context: BuildContext, against: Path | None, target: Target, *, on_gpu: bool
) -> DependencySearch | None:
    """Return the search for the framework to build against, or None if the project needs none."""
    framework = inference.framework
    if framework is None and against:
        framework = framework_named_by(against)
    if framework is None:
        return None
    return DependencySearch(
        framework=framework,
        target=target,
        on_gpu=on_gpu and inference.uses_cuda,
        pythons=context.pythons,
        specifier=inference.required_releases(framework, context.python),
        better_within=inference.releases_with_all_it_uses(framework),
    )


def _provided_by(dependency: Dependency) -> ProvidedFramework:
    abi = dependency.given_abi
    requirement = f"{dependency.name}=={dependency.version}"
    return ProvidedFramework(dependency.framework, dependency.release, requirement, abi.cuda, abi.parts)


def _provided_by_build(built: Plan) -> ProvidedFramework | None:
    framework = built.framework
    if framework is None or framework.extensions is None:
        return None
    cuda = built.toolkit.version if built.choice.cuda else None
    return ProvidedFramework(framework, built.version, None, cuda)


def _require_a_fitting_release(inference: Inference, context: BuildContext) -> None:
    provided = context.framework
    if provided is None:
        return
    required = inference.required_releases(provided.framework, context.python)
    if not required.contains(provided.release):
        raise NoSolution(
            f"{inference.project.name} requires {provided.framework.package}{required}, not {provided.release}.",
            advice_to_name_another(provided.framework),
        )


def _save_recipe(path: Path, inference: Inference, context: BuildContext) -> None:
    origin = inference.source.get("path")
    if origin:  # named from the recipe's folder, so that the two can move together
        inference = replace(inference, source={"path": os.path.relpath(origin, path.resolve().parent)})
    text = inference.recipe_text(context)
    if path.is_file() and path.stat().st_size and path.read_text(errors="replace") != text:
        raise BadInput(f"{path} exists, and may hold your edits.", "Delete it, or give --save-recipe another name.")
    write_named(path, text)


def _as_inferred(plan: Plan, hints: Sequence[Hint]) -> Plan:
    main = plan.sources["main"]
    if main.artifact.path:
        main = main.model_copy(update={"artifact": main.artifact.model_copy(update={"file": OWN_SOURCE})})
    changes = {"inferred": True, "recipe_file": None, "hints": tuple(hints), "sources": {"main": main}}
    return plan.model_copy(update=changes)
