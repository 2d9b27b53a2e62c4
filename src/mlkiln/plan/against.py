"""Narrows a recipe to what a given PyTorch needs of the code that is built against it."""

from dataclasses import replace

from mlkiln.base.errors import NoSolution
from mlkiln.base.versions import all_of, numbers, within
from mlkiln.catalog.packages import torch_rules
from mlkiln.machine.model import Target
from mlkiln.machine.verdict import judge
from mlkiln.plan.model import Torch
from mlkiln.recipe.library import LoadedRecipe

OTHER_TORCH = "Name another PyTorch with --against; `--against torch` takes the newest official one that fits."


def misfits(torch: Torch, target: Target, *, on_gpu: bool) -> list[str]:
    """Why it cannot run on the target."""
    if on_gpu and not torch.cuda:
        return ["It was built without CUDA. --without cuda builds for the CPU."]
    demands = torch.demands if on_gpu else replace(torch.demands, cuda=None, uses_cuda=False, kernels=())
    problems = judge(demands, target).problems
    return [each.message for each in problems if each.fatal and each.cause != "built-without-cuda"]


def narrowed(loaded: LoadedRecipe, torch: Torch, target: Target, *, on_gpu: bool) -> LoadedRecipe:
    recipe, rules = loaded.recipe, torch_rules(torch.release)
    if reasons := misfits(torch, target, on_gpu=on_gpu):
        raise NoSolution("\n  ".join([f"torch {torch.version} does not run on the target:", *reasons]), OTHER_TORCH)
    if not within(torch.python, recipe.accepts.python):
        raise NoSolution(
            f"{loaded.name} accepts Python {recipe.accepts.python}, and that torch is for {torch.python}.", OTHER_TORCH
        )
    # torch.utils.cpp_extension refuses an nvcc of another major version.
    major = str(numbers(torch.cuda)[0]) if torch.cuda else ""
    accepts = {
        "cuda": all_of(recipe.accepts.cuda, major),
        "gcc": all_of(recipe.accepts.gcc, rules.gcc),
        "glibc": all_of(recipe.accepts.glibc, ">2.17" if numbers(torch.glibc) > (2, 17) else ""),
        "python": torch.python,
    }
    prefers = {"cuda": torch.cuda, "gcc": recipe.prefers.gcc or rules.prefers_gcc}
    update = {
        "accepts": recipe.accepts.model_copy(update=accepts),
        "prefers": recipe.prefers.model_copy(update=prefers),
        "cxx_standard": max(torch.cxx_standard, recipe.cxx_standard or ""),
        "require": None,
    }
    return replace(loaded, recipe=recipe.model_copy(update=update), required=None)


def torch_reason(torch: Torch) -> str:
    cuda = f"CUDA {torch.cuda}" if torch.cuda else "no CUDA"
    abi = "C++11" if torch.cxx11_abi else "old"
    runtime = f"the system's libstdc++ (GLIBCXX_{torch.glibcxx})" if torch.glibcxx else "a libstdc++ of its own"
    return (
        f"torch {torch.version} has {cuda}, Python {torch.python}, C++{torch.cxx_standard}, the {abi} string ABI "
        f"and {runtime}."
    )
