"""What an extension must know of a PyTorch: read from its files, or expected of an official wheel not yet fetched."""

import logging
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from packaging.utils import parse_wheel_filename

from mlkiln import __version__
from mlkiln.audit.facts import gather_facts
from mlkiln.audit.locate import read_subjects
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.files import write_text
from mlkiln.base.versions import at_least, numbers, release_of
from mlkiln.binary.elf import newest_version
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import load_extension_data, torch_rules
from mlkiln.catalog.wheels import load_wheel_data, torch_wheel
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.plan.model import Torch
from mlkiln.recipe.project import applies

log = logging.getLogger(__name__)

_CONFIG = "torch/share/cmake/Torch/TorchConfig.cmake"
_OLDEST_GLIBC = "2.17"


def read_torch(origin: Artifact, supplier: Supplier) -> Torch:
    """Reading takes seconds, so the result is kept."""
    record = supplier.home.indexes / "answers" / f"torch-{__version__}-{origin.digest[:16]}.json"
    with suppress(FileNotFoundError, ValueError):
        return Torch.model_validate_json(record.read_bytes()).model_copy(update={"origin": origin})
    torch = _read(origin, supplier.get(origin))
    write_text(record, torch.model_dump_json())
    return torch


def _read(origin: Artifact, path: Path) -> Torch:
    log.info("Reading %s", path / "torch" if path.is_dir() else path.name)
    data = load_wheel_data()
    subject = read_subjects(path / "torch" if path.is_dir() else path).subjects[0]
    facts = gather_facts(subject, data)
    release = release_of(facts.version)
    if facts.framework != "pytorch" or not release or not re.fullmatch(r"3\.\d+", facts.python):
        raise BadInput(f"{path} is not a whole PyTorch.", "--against takes a wheel or an installation of torch itself.")
    if path.is_dir():
        config = (path / _CONFIG).read_text(errors="replace") if (path / _CONFIG).is_file() else ""
        brought = " ".join(each.name for each in path.glob("nvidia/*/lib/*"))
    else:
        with zipfile.ZipFile(path) as wheel:
            config = wheel.read(_CONFIG).decode(errors="replace") if _CONFIG in wheel.namelist() else ""
        brought = " ".join(f"lib{word}." for each in subject.requires for word in (*each.name.split("-"), *each.extras))
    standard = re.search(r"CXX_STANDARD (14|17|20)", config)
    has_private_runtime = bool(subject.recipe) and facts.own_libstdcxx
    versions = (name for each in subject.binaries.values() for name in each.needs_versions.get("libstdc++.so.6", ()))
    needs = (facts.glibcxx.version if facts.glibcxx else None, newest_version(versions, "GLIBCXX"))
    return Torch(
        version=facts.version or release,
        origin=origin,
        python=facts.python,
        cuda=facts.cuda,
        sms=facts.sms,
        ptx=facts.ptx,
        glibc=_newest(_OLDEST_GLIBC, facts.glibc.version if facts.glibc else None, facts.tagged_glibc),
        glibcxx=None if has_private_runtime else _newest(data.glibcxx_beside_glibc[_OLDEST_GLIBC], *needs),
        cxx11_abi=facts.cxx_abi == "cxx11",
        cxx_standard=standard[1] if standard else torch_rules(release).cxx_standard,
        parts=tuple(part for part in load_catalog().cuda.parts if f"lib{part}." in brought),
        requires=tuple(_bare(each) for each in subject.requires if subject.is_wheel and applies(each, facts.python)),
    )


def _bare(requirement: object) -> str:
    return str(requirement).partition(";")[0].strip()


def _newest(*versions: str | None) -> str:
    return max(filter(None, versions), key=numbers)


def expected_torch(wheel: Artifact) -> Torch | None:
    """By the table's row for its series. None for a build that is not for CUDA, or a series that the table lacks."""
    _, version, _, tags = parse_wheel_filename(wheel.file)
    variant = re.fullmatch(r"cu(\d+)(\d)", version.local or "")
    row = torch_wheel(version.base_version, variant and f"{variant[1]}.{variant[2]}")
    if row is None or (version.local and not variant):
        return None
    return Torch(
        version=str(version),
        origin=wheel,
        python=f"3.{next(iter(tags)).interpreter[3:]}",
        cuda=row.cuda,
        sms=row.sms,
        ptx=row.ptx,
        glibc=_newest(row.glibc, *(glibc_of_tag(tag.platform) for tag in tags)),
        glibcxx=row.glibcxx,
        cxx11_abi=at_least(row.glibcxx or "0", "3.4.21"),  # the release of libstdc++ that brought it
        cxx_standard=torch_rules(row.version).cxx_standard,
        parts=load_extension_data().parts if at_least(row.version, "2") else (),
    )
