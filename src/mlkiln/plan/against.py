"""Narrows a recipe to what an existing dependency needs of the code that is built against it."""

from dataclasses import replace

from mlkiln.base.errors import NoSolution
from mlkiln.base.versions import all_of, numbers, within
from mlkiln.frameworks.dependency import Dependency
from mlkiln.frameworks.model import Framework
from mlkiln.machine.model import Target
from mlkiln.machine.verdict import judge
from mlkiln.recipe.library import LoadedRecipe


def advice_to_name_another(framework: Framework) -> str:
    return (
        f"Name another {framework.title} with --against; "
        f"`--against {framework.package}` takes the newest official one that fits."
    )


def narrowed(loaded: LoadedRecipe, dependency: Dependency, target: Target, *, on_gpu: bool) -> LoadedRecipe:
    """Return the recipe with its ranges cut down to the toolchains that suit the dependency."""
    _require_that_it_runs(dependency, target, on_gpu=on_gpu)
    recipe = loaded.recipe
    abi = dependency.given_abi
    if not within(abi.python, recipe.accepts.python):
        raise NoSolution(
            f"{loaded.name} accepts Python {recipe.accepts.python}, and {dependency.title} is for {abi.python}.",
            advice_to_name_another(dependency.framework),
        )
    rules = dependency.framework.for_extensions.rules_for(dependency.release)
    accepts = {"gcc": all_of(recipe.accepts.gcc, rules.gcc), "python": abi.python}
    if abi.cuda:  # extension builders refuse an nvcc of another major version
        accepts["cuda"] = all_of(recipe.accepts.cuda, str(numbers(abi.cuda)[0]))
    if numbers(abi.glibc) > (2, 17):
        accepts["glibc"] = all_of(recipe.accepts.glibc, ">2.17")
    prefers = {"cuda": abi.cuda, "gcc": recipe.prefers.gcc or rules.prefers_gcc}
    changes = {
        "accepts": recipe.accepts.model_copy(update=accepts),
        "prefers": recipe.prefers.model_copy(update=prefers),
        "cxx_standard": max(abi.cxx_standard, recipe.cxx_standard or ""),
        "require": None,
    }
    return replace(loaded, recipe=recipe.model_copy(update=changes), required=None)


def dependency_reason(dependency: Dependency) -> str:
    abi = dependency.given_abi
    cuda = f"CUDA {abi.cuda}" if abi.cuda else "no CUDA"
    strings = "C++11" if abi.cxx11_abi else "old"
    runtime = "a libstdc++ of its own"
    if abi.glibcxx:
        runtime = f"the system's libstdc++ (GLIBCXX_{abi.glibcxx})"
    return (
        f"{dependency.title} has {cuda}, Python {abi.python}, C++{abi.cxx_standard}, the {strings} string ABI "
        f"and {runtime}."
    )


def _require_that_it_runs(dependency: Dependency, target: Target, *, on_gpu: bool) -> None:
    reasons = []
    if on_gpu and not dependency.given_abi.cuda:
        reasons.append("It was built without CUDA. --without cuda builds for the CPU.")
    else:
        for problem in judge(dependency.demands(on_gpu=on_gpu), target).problems:
            if problem.fatal and problem.cause != "built-without-cuda":
                reasons.append(problem.message)
    if reasons:
        message = "\n  ".join([f"{dependency.title} does not run on the target:", *reasons])
        raise NoSolution(message, advice_to_name_another(dependency.framework))
