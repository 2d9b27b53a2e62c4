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
from mlkiln.plan.model import OWN_SOURCE, TREE, Choice, PlacedSource, Plan, PlannedCheck
from mlkiln.recipe.backends import TRAITS
from mlkiln.recipe.library import LoadedRecipe
from mlkiln.recipe.merge import merge
from mlkiln.recipe.model import Check, Estimate, Settings, Source
from mlkiln.recipe.templates import Renderer

_TOOLCHAIN_FOLDERS = ("cuda", "cudnn", "nccl", "host", "gcc", "python", "bin", "stubs", "runtime", "required")


def template_values(version: str, choice: Choice) -> dict[str, Any]:
    cuda = choice.cuda
    return {
        "version": version,
        "features": choice.features | {name.replace("-", "_"): on for name, on in choice.features.items()},
        "cuda": cuda and {"version": cuda.version, "major": numbers(cuda.version)[0], "tag": cuda.tag},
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
    recipe = loaded.recipe
    # A feature that the recipe gained after a lock was written is off in that lock.
    features = dict.fromkeys(recipe.features, False) | choice.features
    renderer = Renderer(loaded, template_values(recipe.version, choice.model_copy(update={"features": features})))
    sources = {name: _placed(source) for name, source in recipe.sources.items() if renderer.holds(source.when)}
    if "main" not in sources and not recipe.abstract:
        raise loaded.documents[0].error(("sources",), "there is no source named `main`", "Add `sources: {main: ...}`.")
    notes = [*_notes(loaded, target, choice), *(required.notes if required else ())]
    if own_source:
        sources["main"] = _own_source(Path(own_source), sources["main"], notes)
    settings = _settings(loaded, renderer, required)
    if required and settings.prefix.files:
        raise loaded.error(
            recipe.require or "", "a recipe that requires another cannot make a prefix", "Remove `prefix`."
        )
    if settings.groups.files and not TRAITS[recipe.backend].is_driven_by_cmake:
        problem = f"the back end {recipe.backend} cannot compile in groups"
        raise loaded.error(recipe.backend, problem, "Remove `groups`.")
    checks = {name: _planned(check) for name, check in recipe.checks.items() if renderer.holds(check.when)}
    for name, check in checks.items():
        if check.language == "c++" and not settings.prefix.files:
            raise loaded.error(
                check.language, f"the check {name} has no prefix to build against", "Add `prefix.files`."
            )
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
        sources=dict(sorted(sources.items(), key=lambda item: item[0] != "main")),
        patches=tuple(map(local_artifact, patches)),
        checks=checks,
        estimate=Estimate.model_validate(_merged(loaded, renderer, {"estimate"}).get("estimate", {})),
        dependency=Dependency(name=required.recipe) if required else None,
        required=required,
        notes=tuple(notes),
    )


def local_artifact(path: Path, *, with_ignored: bool = False) -> Artifact:
    if not (path.is_dir() or path.is_file()):
        raise BadInput(f"{path} is neither a folder nor a regular file.", "Save the source as a file, and name that.")
    digest = folder_digest(path, with_ignored=with_ignored) if path.is_dir() else file_digest(path)
    return Artifact(kind="local", file=path.name, sha256=digest, path=path)


def _merged(loaded: LoadedRecipe, renderer: Renderer, keys: set[str], **values: Any) -> dict[str, Any]:
    """The recipe's own values on top of `values`, and on top of those the conditional blocks that hold."""
    for block in (loaded.recipe, *(block for block in loaded.recipe.conditional if renderer.holds(block.when))):
        values = merge(values, block.model_dump(include=keys, exclude_unset=True))
    return values


def _settings(loaded: LoadedRecipe, renderer: Renderer, required: Plan | None) -> Settings:
    inherited = {"needs": required.settings.needs.model_dump()} if required else {}
    values = _merged(loaded, renderer, set(Settings.model_fields), **inherited)
    try:
        return Settings.model_validate(renderer.render(values))
    except ValidationError as failure:
        error = failure.errors()[0]
        location = tuple(error["loc"])
        raise loaded.documents[0].error(
            location, f"once rendered, {'.'.join(map(str, location))}: {error['msg']}"
        ) from None


def _placed(source: Source) -> PlacedSource:
    return PlacedSource(
        artifact=artifact_of(source), subdir=source.subdir, into=source.into, with_ignored=source.with_ignored
    )


def artifact_of(source: Source) -> Artifact:
    if source.path:
        artifact = local_artifact(Path(source.path), with_ignored=source.with_ignored)
        if source.sha256 not in (None, artifact.sha256):
            raise BadInput(f"{source.path} has the sha256 {artifact.sha256}, and the recipe expects {source.sha256}.")
        return artifact
    if source.git:
        return Artifact(kind="git", file=f"{source.commit}.tar", url=source.git, commit=source.commit or "")
    if source.pypi:
        return Artifact(kind="pypi", file=source.pypi, sha256=source.sha256)
    if source.conda:
        subdir, _, file = source.conda.rpartition("/")
        return Artifact(kind="conda", file=file, sha256=source.sha256, channel=f"conda-forge/{subdir or 'linux-64'}")
    if debian := source.debian:
        channel = f"{debian.suite}/{debian.component}"
        return Artifact(kind="debian", file=debian.file, sha256=source.sha256, channel=channel, package=debian.package)
    file = PurePosixPath(unquote(urlsplit(source.url or "").path)).name or "download"
    return Artifact(kind="url", file=file, sha256=source.sha256, url=source.url or "")


def _own_source(path: Path, main: PlacedSource, notes: list[str]) -> PlacedSource:
    if not path.exists():
        raise BadInput(f"--source {path} does not exist.", "Give the folder or the archive that holds the source.")
    own = local_artifact(path.resolve(), with_ignored=main.with_ignored)
    if own.sha256 == main.artifact.sha256:
        return main.model_copy(update={"artifact": main.artifact.model_copy(update={"path": own.path})})
    notes.append(f"Building from {path}, which mlkiln cannot tell to be the recipe's {main.artifact.file}.")
    return PlacedSource(
        artifact=own.model_copy(update={"file": OWN_SOURCE}), into=main.into, with_ignored=main.with_ignored
    )


def _planned(check: Check) -> PlannedCheck:
    script = Path(check.file).read_text(encoding="utf-8-sig", errors="replace") if check.file else check.script or ""
    return PlannedCheck(script=script, **check.model_dump(exclude={"script", "file", "when"}))


def _notes(loaded: LoadedRecipe, target: Target, choice: Choice) -> list[str]:
    recipe, notes = loaded.recipe, []
    unproven = [name for name, on in choice.features.items() if on and name not in recipe.proof.features]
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
            f"This build runs on any x86-64 CPU. With --cpu NAME, or --cpu native for this machine's, "
            f"{loaded.name} gains {recipe.named_cpu_gives}."
        )
    return notes
