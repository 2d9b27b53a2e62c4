"""Finds the recipes that build a framework's releases, and those of the packages that go with one."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from packaging.specifiers import SpecifierSet

from mlkiln.base.resolution import Metadata
from mlkiln.base.versions import numbers
from mlkiln.environment.families import listed_releases
from mlkiln.environment.index import SourcePackage
from mlkiln.environment.request import DirectPackage
from mlkiln.environment.spec import DirectReference, EnvironmentSpec, Line
from mlkiln.frameworks.model import Framework
from mlkiln.lock.solve import as_requirements
from mlkiln.plan.hints import Hint, hinted_requirements
from mlkiln.plan.render import artifact_of
from mlkiln.recipe.library import LoadedRecipe, load_recipe, recipe_files
from mlkiln.recipe.model import Needs


def recipes_by_series(family: str, releases: SpecifierSet, only: str = "") -> Iterator[list[LoadedRecipe]]:
    """Yield the recipes of each series that the releases admit, newest first. Those that have been built lead."""
    named = []
    for name, path in recipe_files().items():
        match = re.match(rf"{re.escape(family)}-(\d+\.\d+)\b", name)
        if match and only in ("", match[1]):
            named.append((numbers(match[1]), path))
    for _, paths in groupby(sorted(named, reverse=True), key=lambda each: each[0]):
        recipes = [load_recipe(path) for _, path in paths]
        admitted = [each for each in recipes if not each.recipe.abstract and releases.contains(each.recipe.version)]
        if admitted:
            yield sorted(admitted, key=_merit, reverse=True)


def companions_of(
    framework: Framework, release: str, spec: EnvironmentSpec, hints: Sequence[Hint]
) -> list[DirectPackage]:
    """Offer each companion as its recipe's source, since its official wheels load only with an official framework."""
    packages = []
    for name, companion in framework.companions.items():
        series = companion.series_for(release)
        if series is None or any(reference.name == name for reference in spec.references):
            continue
        for recipes in recipes_by_series(name, listed_releases(name, spec), series):
            exact = [each for each in recipes if each.required and each.required.recipe.version == release]
            loaded = (exact or recipes)[0]
            learnt = hinted_requirements([hint for hint in hints if hint.package == name], "runs-with")
            requires = (framework.package, *requirements_in(loaded.recipe.needs), *learnt)
            packages.append(source_of_recipe(name, loaded, requires))
    return packages


def source_of_recipe(name: str, loaded: LoadedRecipe, requires: tuple[str, ...]) -> DirectPackage:
    """Offer a package that is taken only if something requires it."""
    path = str(loaded.documents[0].path)
    metadata = Metadata(name, loaded.recipe.version, requires)
    artifact = artifact_of(loaded.recipe.sources["main"])
    source = SourcePackage(
        reference=path, metadata=metadata, artifact=artifact, is_pure=False, has_kernels=True, is_recipe=True
    )
    reference = DirectReference(Line.of_mlkiln(loaded.name), path, name=name, is_constraint=True)
    return DirectPackage(reference, metadata, artifact, source)


def requirements_in(needs: Needs) -> tuple[str, ...]:
    """What a wheel requires is known once it is built. These packages of its checks come nearest."""
    return tuple(as_requirements(needs.checks))


def _merit(loaded: LoadedRecipe) -> tuple[bool, tuple[int, ...], int]:
    return loaded.recipe.proof.level == "built", numbers(loaded.recipe.version), -len(loaded.name)
