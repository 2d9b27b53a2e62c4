"""A recipe under given choices: conditions decided, templates filled in, local files hashed."""

from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import ValidationError

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.files import file_digest
from mlkiln.base.source_folder import folder_digest
from mlkiln.base.versions import numbers
from mlkiln.catalog.sm import arch_list
from mlkiln.frameworks.dependency import Dependency
from mlkiln.frameworks.library import load_frameworks
from mlkiln.machine.cpu import cpu_features
from mlkiln.machine.model import Target
from mlkiln.plan.mistakes import refuse_mistakes
from mlkiln.plan.model import ESCAPED_TREE, OWN_SOURCE, TREE, Choice, PlacedSource, Plan, PlannedCheck
from mlkiln.recipe.backends import TRAITS
from mlkiln.recipe.library import LoadedRecipe
from mlkiln.recipe.merge import merge
from mlkiln.recipe.model import Check, Estimate, Settings, Source
from mlkiln.recipe.templates import Renderer

_TOOLCHAIN_FOLDERS = ("cuda", "cudnn", "nccl", "host", "gcc", "python", "bin", "stubs", "runtime", "required")
# The settings that hold any text, and in which the build puts the tree's path in place of its placeholder.
_FREE_TEXTS = {"env", "cmake", "config_settings", "prepare.write", "confirm.cache", "confirm.files"}


def template_values(version: str, choice: Choice) -> dict[str, Any]:
    """Return the names that a recipe's templates can use, with their values."""
    features = dict(choice.features)
    for name, is_on in choice.features.items():
        features[name.replace("-", "_")] = is_on  # Jinja reads `features.a-b` as a subtraction
    cuda = None
    if choice.cuda:
        cuda = {"version": choice.cuda.version, "major": numbers(choice.cuda.version)[0], "tag": choice.cuda.tag}
    return {
        "version": version,
        "features": features,
        "cuda": cuda,
        "sms": list(choice.sms),
        "ptx": list(choice.ptx),
        "arch_list": arch_list(choice.sms, choice.ptx),
        "cmake_architectures": choice.cmake_architectures,
        "libraries": choice.libraries,
        "gcc": choice.gcc,
        "python": choice.python,
        "glibc": choice.glibc,
        "cpu": {"name": choice.cpu, "features": cpu_features(choice.cpu)},
        "paths": {folder: f"{TREE}/{folder}" for folder in ("src", "build", "install", *_TOOLCHAIN_FOLDERS)},
    }


def render_plan(
    loaded: LoadedRecipe, target: Target, choice: Choice, own_source: Path | None = None, required: Plan | None = None
) -> Plan:
    """Make the plan of a recipe under these choices. `own_source` replaces its main source."""
    recipe = loaded.recipe
    # A feature that the recipe gained after a lock was written is off in that lock.
    features = dict.fromkeys(recipe.features, False) | choice.features
    values = template_values(recipe.version, choice.model_copy(update={"features": features}))
    renderer = Renderer(loaded, values | {"inherits_needs": required is not None})
    sources = _sources(loaded, renderer)
    notes = _notes(loaded, target, choice)
    dependency = None
    if required:
        notes += required.notes
        dependency = Dependency(name=required.recipe)
    if own_source:
        sources["main"] = _own_source(Path(own_source), sources["main"], notes)
    settings = _settings(loaded, renderer, required)
    _refuse_unusable_settings(loaded, settings, required)
    checks = _checks(loaded, renderer, settings)
    patches = [Path(patch.file) for patch in recipe.patches if renderer.holds(patch.when)]
    refuse_mistakes(loaded, settings, checks, patches)
    return Plan(
        recipe=loaded.name,
        version=recipe.version,
        license=recipe.license,
        driver=recipe.backend,
        target=target,
        choice=choice,
        settings=settings,
        sources=sources,
        patches=tuple(local_artifact(patch) for patch in patches),
        checks=checks,
        estimate=_estimate(loaded, renderer),
        dependency=dependency,
        required=required,
        recipe_file=loaded.documents[0].path,
        notes=tuple(notes),
    )


def _settings(loaded: LoadedRecipe, renderer: Renderer, required: Plan | None) -> Settings:
    inherited = {}
    if required:
        inherited["needs"] = required.settings.needs.model_dump()
    values = _merged(loaded, renderer, set(Settings.model_fields), inherited)
    try:
        return Settings.model_validate(renderer.render(_escaped(values)))
    except ValidationError as failure:
        error = failure.errors()[0]
        location = tuple(error["loc"])
        key = ".".join(map(str, location))
        raise loaded.documents[0].error(location, f"once its template is filled in, {key}: {error['msg']}") from None


def _escaped(value: Any, keys: tuple[str, ...] = ()) -> Any:
    """Return the settings with the recipe's own text told apart from the placeholder that `paths` will bring in."""
    if isinstance(value, dict):
        return {key: _escaped(inner, (*keys, key)) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_escaped(inner, keys) for inner in value]
    if isinstance(value, str) and ".".join(keys[:-1]) in _FREE_TEXTS:
        return value.replace(TREE, ESCAPED_TREE)
    return value


def _estimate(loaded: LoadedRecipe, renderer: Renderer) -> Estimate:
    values = _merged(loaded, renderer, {"estimate"}, inherited={})
    return Estimate.model_validate(values.get("estimate", {}))


def _merged(loaded: LoadedRecipe, renderer: Renderer, keys: set[str], inherited: dict[str, Any]) -> dict[str, Any]:
    """Merge the recipe's values for `keys` onto the inherited ones, and then each conditional block that holds."""
    values = merge(inherited, loaded.recipe.model_dump(include=keys, exclude_unset=True))
    for block in loaded.recipe.conditional:
        if renderer.holds(block.when):
            values = merge(values, block.model_dump(include=keys, exclude_unset=True))
    return values


def _refuse_unusable_settings(loaded: LoadedRecipe, settings: Settings, required: Plan | None) -> None:
    recipe = loaded.recipe
    if required and settings.prefix.files:
        problem = "a recipe that requires another cannot make a prefix"
        raise loaded.error(recipe.require or "", problem, "Remove `prefix`.")
    if settings.groups.files and not TRAITS[recipe.backend].is_driven_by_cmake:
        problem = f"the back end {recipe.backend} cannot compile in groups"
        raise loaded.error(recipe.backend, problem, "Remove `groups`.")


def _checks(loaded: LoadedRecipe, renderer: Renderer, settings: Settings) -> dict[str, PlannedCheck]:
    checks = {}
    for name, check in loaded.recipe.checks.items():
        if renderer.holds(check.when):
            checks[name] = _planned_check(check)
    for name, planned in checks.items():
        if planned.language == "c++" and not settings.prefix.files:
            problem = f"the check {name} has no prefix to build against"
            raise loaded.error(planned.language, problem, "Add `prefix.files`.")
    return checks


def _planned_check(check: Check) -> PlannedCheck:
    script = check.script or ""
    if check.file:
        script = Path(check.file).read_text(encoding="utf-8-sig", errors="replace")
    return PlannedCheck(script=script, **check.model_dump(exclude={"script", "file", "when"}))


def _sources(loaded: LoadedRecipe, renderer: Renderer) -> dict[str, PlacedSource]:
    """Return the sources whose `when` holds, with the main one first."""
    sources = {}
    for name, source in loaded.recipe.sources.items():
        if renderer.holds(source.when):
            sources[name] = PlacedSource(
                artifact=artifact_of(source), subdir=source.subdir, into=source.into, with_ignored=source.with_ignored
            )
    if "main" in sources:
        return {"main": sources["main"]} | sources
    if loaded.recipe.abstract:
        return sources
    raise loaded.documents[0].error(("sources",), "there is no source named `main`", "Add `sources: {main: ...}`.")


def local_artifact(path: Path, *, with_ignored: bool = False) -> Artifact:
    """Pin a local file or folder by its present content."""
    if path.is_dir():
        digest = folder_digest(path, with_ignored=with_ignored)
    elif path.is_file():
        digest = file_digest(path)
    else:
        raise BadInput(f"{path} is neither a folder nor a regular file.", "Save the source as a file, and name that.")
    return Artifact(kind="local", file=path.name, sha256=digest, path=path)


def artifact_of(source: Source) -> Artifact:
    if source.path:
        artifact = local_artifact(Path(source.path), with_ignored=source.with_ignored)
        if source.sha256 not in (None, artifact.sha256):
            raise BadInput(
                f"{source.path} has the sha256 {artifact.sha256}, and the recipe expects {source.sha256}.",
                "If it was changed on purpose, correct or remove `sha256` in the recipe.",
            )
        return artifact
    if source.git:
        return Artifact(kind="git", file=f"{source.commit}.tar", url=source.git, commit=source.commit or "")
    if source.pypi:
        return Artifact(kind="pypi", file=source.pypi, sha256=source.sha256)
    if source.conda:
        subdir, _, file = source.conda.rpartition("/")
        subdir = subdir or "linux-64"
        return Artifact(kind="conda", file=file, sha256=source.sha256, channel=f"conda-forge/{subdir}")
    if source.debian:
        debian = source.debian
        channel = f"{debian.suite}/{debian.component}"
        return Artifact(kind="debian", file=debian.file, sha256=source.sha256, channel=channel, package=debian.package)
    url = source.url or ""
    file = PurePosixPath(unquote(urlsplit(url).path)).name or "download"
    return Artifact(kind="url", file=file, sha256=source.sha256, url=url)


def _own_source(path: Path, main: PlacedSource, notes: list[str]) -> PlacedSource:
    """Return the main source as --source gives it. If it is not a copy of the recipe's, add a note that says so."""
    if not path.exists():
        raise BadInput(f"--source {path} does not exist.", "Give the folder or the archive that holds the source.")
    own = local_artifact(path.resolve(), with_ignored=main.with_ignored)
    if own.sha256 == main.artifact.sha256:
        return main.model_copy(update={"artifact": main.artifact.model_copy(update={"path": own.path})})
    notes.append(f"Building from {path}, which mlkiln cannot tell to be the recipe's {main.artifact.file}.")
    return PlacedSource(
        artifact=own.model_copy(update={"file": OWN_SOURCE}), into=main.into, with_ignored=main.with_ignored
    )


def _notes(loaded: LoadedRecipe, target: Target, choice: Choice) -> list[str]:
    """List what the user should know of the recipe's limits under these choices."""
    recipe = loaded.recipe
    notes = []
    unproven = [name for name, is_on in choice.features.items() if is_on and name not in recipe.proof.features]
    if unproven and recipe.backend != "pep517":
        notes.append(f"No finished build of {loaded.name} has proven these features: {', '.join(unproven)}.")
    if target.sms and "cuda" not in choice.features:
        notes.append(f"{loaded.name} has no feature `cuda`, so nothing is compiled for the GPU.")
    framework = load_frameworks().get(recipe.backend)
    if framework and framework.extensions:
        rejected = [sm for sm in choice.sms if not framework.extensions.accepts_sm(recipe.version, sm)]
        if rejected:
            notes.append(
                f"{framework.title} {recipe.version} builds for SM {', '.join(rejected)}, but its extension builder "
                'rejects that with "Unknown CUDA arch", so its extensions may not build for it.'
            )
    if recipe.omits:
        notes.append(f"{loaded.name} leaves out: {', '.join(recipe.omits)}.")
    if recipe.named_cpu_gives and not target.cpu:
        notes.append(
            "This build runs on any x86-64 CPU. With --cpu NAME, or --cpu native for this machine's, "
            f"{loaded.name} gains {recipe.named_cpu_gives}."
        )
    return notes
