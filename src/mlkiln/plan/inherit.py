"""The choices of a recipe that requires another: all of that one's, so that the two cannot mismatch."""

from mlkiln.catalog.sm import plain
from mlkiln.errors import NoSolution
from mlkiln.plan.model import Choice, Plan
from mlkiln.recipe.library import LoadedRecipe
from mlkiln.versions import within


def inherited_choice(loaded: LoadedRecipe, features: dict[str, bool], required: Plan) -> Choice:
    choice, accepts = required.choice, loaded.recipe.accepts
    versions = [("gcc", choice.gcc), ("python", choice.python), ("glibc", choice.glibc), *choice.libraries.items()]
    versions += [("cuda", choice.cuda.version)] if choice.cuda else []
    versions += [("sm", plain(sm)) for sm in choice.sms]
    misfits = [
        f"it accepts {name} {getattr(accepts, name)}, and {required.recipe} has {version}"
        for name, version in versions
        if not within(version, getattr(accepts, name))
    ]
    misfits += [
        f"it has the feature {name}, and {required.recipe} does not"
        for name in ("cuda", "cudnn", "nccl")
        if features.get(name) and not choice.features.get(name)
    ]
    if misfits:
        raise NoSolution(
            "\n  ".join([f"{loaded.name} cannot be built against {required.recipe}:", *misfits]),
            f"Build {required.recipe} with what both accept, by --cuda, --python or --arch.",
        )
    reason = f"The toolchain and the targets are those of {required.recipe}, which {loaded.name} requires."
    return choice.model_copy(update={"features": features, "reasons": (reason, *choice.reasons)})
