"""One of conda's package specs, as what is to be had from PyPI."""

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet

from mlkiln.base.versions import major_minor, release_of
from mlkiln.catalog.environments import load_environment_data, why_left_out
from mlkiln.recipe.lists.model import Line, Wanted, Wishes

_SPEC = re.compile(r"(?:[\w./-]+::)?([\w.+-]+)\s*((?:[<>=!~]*\s*[\d*][\w.*+!]*[,|]?\s*?)*)(?:[= ]\s*([\w.*+]+))?")


def add_conda_spec(line: Line, text: str, wishes: Wishes) -> None:
    # Of two = signs, the second starts the build.
    exported = re.fullmatch(r"(?:[\w./-]+::)?([\w.+-]+)==?([^=\s]+)=(\S+)", text.strip())
    match = exported or _SPEC.fullmatch(text.strip())
    if match is None or "|" in text:
        return wishes.refuse(line, "mlkiln cannot read this spec.", "Write each like numpy=1.26 or numpy>=1.24,<2.")
    data, (written, versions, build) = load_environment_data(), match.groups("")
    name, release = re.sub(r"[-_]+", "-", written.lower()), release_of(versions.lstrip("= "))
    specifier = _specifier(f"=={versions}" if exported else versions.replace(" ", ""))
    is_python = build.startswith("py") or bool(re.search(r"py\d", build))
    if name == "python":
        wishes.python &= SpecifierSet(f"=={major_minor(release)}.*" if release else specifier)
        if release and release != major_minor(release):
            wishes.note(line, f"taken as the newest Python {major_minor(release)}")
    elif name in ("cudatoolkit", "pytorch-cuda", "cpuonly") or (name == "cuda-version" and not wishes.cuda):
        wishes.cuda = "cpu" if name == "cpuonly" else release and major_minor(release)
        wishes.note(line, "taken as the build of PyTorch to prefer, which brings its own libraries")
    elif why := why_left_out(name, data.left_out | data.left_out_of_conda):
        if text.strip() != "pip":
            wishes.note(line, f"left out, as {why}")
    elif name in data.programs:
        wishes.programs.append(name)
        wishes.note(line, "taken from conda-forge, in the release that fits the target")
    elif build and not is_python and name not in data.renamed | data.renamed_by_conda:
        wishes.note(line, "left out, as a library of the system that this was exported on")
    else:
        renamed = (data.renamed | data.renamed_by_conda).get(name)
        # OpenCV's wheels add a number of their own to its version.
        specifier = re.sub(r"^(==[\d.]*\d)$", r"\1.*", specifier) if renamed == "opencv-python" else specifier
        try:
            requirement = Requirement((renamed or name) + specifier)
        except InvalidRequirement:
            return wishes.refuse(line, "pip has no such versions.", "Write each like numpy=1.26 or numpy>=1.24,<2.")
        if renamed:
            wishes.note(line, f"taken as PyPI's {requirement}")
        wishes.wanted.append(Wanted(line, requirement, is_condas=not (renamed or is_python)))
    return None


def _specifier(versions: str) -> str:
    """To conda, =1.9 is any 1.9.x."""
    clauses = []
    for sign, version in re.findall(r"([<>=!~]*)([^,]+)", versions):
        stem = version.removesuffix("*").removesuffix(".")
        is_series = (sign == "=" or stem != version) and sign in ("", "=", "==") and re.fullmatch(r"[\d.]+", stem)
        clauses += [f"=={stem}.*" if is_series else f"{sign if sign not in ('', '=') else '=='}{stem}"] if stem else []
    return ",".join(clauses)
