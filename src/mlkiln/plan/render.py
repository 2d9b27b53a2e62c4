"""A recipe under given choices: conditions decided, templates filled in, local files hashed."""

from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import ValidationError

from mlkiln.artifact import Artifact
from mlkiln.catalog.sm import compact
from mlkiln.errors import BadInput
from mlkiln.files import file_digest, folder_digest
from mlkiln.machine.cpu import cpu_features
from mlkiln.machine.model import Target
from mlkiln.plan.model import TREE, Choice, PlacedSource, Plan, PlannedCheck
from mlkiln.recipe.library import LoadedRecipe
from mlkiln.recipe.merge import merge
from mlkiln.recipe.model import Check, Settings, Source
from mlkiln.recipe.templates import Renderer
from mlkiln.versions import numbers

_TOOLCHAIN_FOLDERS = ("cuda", "cudnn", "nccl", "host", "gcc", "python", "bin", "stubs", "runtime", "required")


def template_values(version: str, choice: Choice) -> dict[str, Any]:
    cuda = choice.cuda
    return {
        "version": version,
        "features": choice.features | {name.replace("-", "_"): on for name, on in choice.features.items()},
        "cuda": cuda and {"version": cuda.version, "major": numbers(cuda.version)[0], "tag": cuda.tag},
        "sms": list(choice.sms),
        "ptx": list(choice.ptx),
        "arch_list": [sm + "+PTX" * (sm in choice.ptx) for sm in choice.sms],
        "cmake_architectures": ";".join(compact(sm) + "-real" * (sm not in choice.ptx) for sm in choice.sms),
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
    renderer = Renderer(loaded, template_values(recipe.version, choice))
    sources = {name: _placed(source) for name, source in recipe.sources.items() if renderer.holds(source.when)}
    if "main" not in sources:
        raise loaded.documents[0].error(("sources",), "there is no source named `main`", "Add `sources: {main: ...}`.")
    notes = [*_notes(loaded, choice), *(required.notes if required else ())]
    main = sources.pop("main")
    if own_source:
        main = _own_source(Path(own_source), main, notes)
    settings = _settings(loaded, renderer, required)
    if required and settings.prefix.files:
        raise loaded.error(
            recipe.require or "", "a recipe that requires another cannot make a prefix", "Remove `prefix`."
        )
    checks = {name: _planned(check) for name, check in recipe.checks.items() if renderer.holds(check.when)}
    for name, check in checks.items():
        if check.language == "c++" and not settings.prefix.files:
            raise loaded.error(
                check.language, f"the check {name} has no prefix to build against", "Add `prefix.files`."
            )
    return Plan(
        recipe=loaded.name,
        version=recipe.version,
        license=recipe.license,
        driver=recipe.driver,
        target=target,
        choice=choice,
        settings=settings,
        sources={"main": main, **sources},
        patches=tuple(local_artifact(Path(patch.file)) for patch in recipe.patches if renderer.holds(patch.when)),
        checks=checks,
        estimate=recipe.estimate,
        require=required.recipe if required else None,
        required=required,
        notes=tuple(notes),
    )


def local_artifact(path: Path) -> Artifact:
    digest = folder_digest(path) if path.is_dir() else file_digest(path)
    return Artifact(kind="local", file=path.name, sha256=digest, path=path)


def _settings(loaded: LoadedRecipe, renderer: Renderer, required: Plan | None) -> Settings:
    values: dict[str, Any] = {"needs": required.settings.needs.model_dump()} if required else {}
    for block in (loaded.recipe, *(block for block in loaded.recipe.conditional if renderer.holds(block.when))):
        values = merge(values, block.model_dump(include=set(Settings.model_fields), exclude_unset=True))
    try:
        return Settings.model_validate(renderer.render(values))
    except ValidationError as failure:
        error = failure.errors()[0]
        location = tuple(error["loc"])
        raise loaded.documents[0].error(
            location, f"once rendered, {'.'.join(map(str, location))}: {error['msg']}"
        ) from None


def _placed(source: Source) -> PlacedSource:
    return PlacedSource(artifact=_artifact(source), subdir=source.subdir, into=source.into)


def _artifact(source: Source) -> Artifact:
    if source.path:
        artifact = local_artifact(Path(source.path))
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
    own = local_artifact(path.resolve())
    if own.sha256 == main.artifact.sha256:
        return main.model_copy(update={"artifact": main.artifact.model_copy(update={"path": own.path})})
    notes.append(f"Building from {path}, which mlkiln cannot tell to be the recipe's {main.artifact.file}.")
    # Named for its role, so that the same content gives the same lock from any folder.
    return PlacedSource(artifact=own.model_copy(update={"file": "own-source"}), into=main.into)


def _planned(check: Check) -> PlannedCheck:
    script = Path(check.file).read_text(encoding="utf-8-sig", errors="replace") if check.file else check.script or ""
    return PlannedCheck(script=script, **check.model_dump(exclude={"script", "file", "when"}))


def _notes(loaded: LoadedRecipe, choice: Choice) -> list[str]:
    recipe, notes = loaded.recipe, []
    if unproven := [name for name, on in choice.features.items() if on and name not in recipe.proof.features]:
        notes.append(f"No finished build of {loaded.name} has proven these features: {', '.join(unproven)}.")
    if recipe.omits:
        notes.append(f"{loaded.name} leaves out: {', '.join(recipe.omits)}.")
    return notes
