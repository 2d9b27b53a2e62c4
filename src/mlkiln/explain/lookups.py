"""What the catalog says about the versions found in a log. An empty answer means that it does not know.

The templates can call every public function here. They pass a fact that the log lacks as Jinja's undefined value,
which is false but not a string.
"""

import re
from collections.abc import Callable, Mapping

from mlkiln.base.versions import at_least, major_minor, numbers, within
from mlkiln.catalog.cards import sms_of_card
from mlkiln.catalog.model import Toolkit, load_catalog
from mlkiln.catalog.pairs import Pair, usable_pairs
from mlkiln.catalog.sm import last_driver, parse_sm
from mlkiln.explain.model import load_signatures
from mlkiln.frameworks.builds import official_builds
from mlkiln.frameworks.library import load_frameworks

# Only these libraries have a soname that follows the toolkit's version.
_VERSIONED_SONAME = re.compile(
    r"lib(?:cudart|cublas|cublasLt|nvrtc|nvJitLink|cupti)\.so\.(?P<major>\d{1,2})(?:\.(?P<minor>\d))?.*"
)
_VERSIONED_DLL = re.compile(r"(?:cudart|cublas|cublasLt)64_(?P<major>1\d|[89])(?P<minor>\d)?\.dll")
# In a mangled symbol, a name follows its length. Digits after `S` refer back to an earlier part instead.
_LENGTH_OF_A_NAME = re.compile(r"(?<![S0-9])[0-9]+")


def completed(values: Mapping[str, str]) -> dict[str, str]:
    """Return the values in their usual spelling, together with those that follow from them."""
    known = dict(values)
    tag = known.get("cuda_tag")
    if tag:
        known.setdefault("wheel_cuda", f"{tag[:-1]}.{tag[-1]}")  # 118 is 11.8
    code = known.get("driver_code")
    if code:
        known["driver_cuda"] = f"{int(code) // 1000}.{int(code) % 1000 // 10}"  # 10010 is 10.1
    for name in {"cuda", "wheel_cuda", "driver_cuda"} & set(known):
        known[name] = major_minor(known[name])
    for name in {"sm", "gpu_sm"} & set(known):
        known[name] = parse_sm(known[name]) or ""
    if "card" in known and not known.get("gpu_sm"):
        sms = sms_of_card(known["card"], load_catalog())
        known["gpu_sm"] = sms[0] if len(sms) == 1 else ""
    if "driver" in known and "driver_cuda" not in known:
        known["driver_cuda"] = _newest(lambda toolkit: toolkit.runs_natively_on(known["driver"]))
    return known


def _toolkit(version: str) -> Toolkit | None:
    for toolkit in load_catalog().toolkits:
        if toolkit.version == version:
            return toolkit
    return None


def _newest(fits: Callable[[Toolkit], bool]) -> str:
    for toolkit in reversed(load_catalog().toolkits):
        if fits(toolkit):
            return toolkit.version
    return ""


def dotted_sm(written: str) -> str:
    return parse_sm(re.sub("[ _]", ".", written or "")) or ""


def first_toolkit(sm: str) -> str:
    """Return the first toolkit that compiles for the SM."""
    before_the_catalog = load_signatures().milestones.first_toolkit.get(sm)
    if before_the_catalog:
        return before_the_catalog
    for toolkit in load_catalog().toolkits_for(sm):
        return toolkit.version
    return ""


def last_toolkit(sm: str) -> str:
    """Return the last toolkit that compiles for the SM, or an empty string while the newest one still does."""
    last = _newest(lambda toolkit: sm in toolkit.sms) or load_signatures().milestones.last_toolkit.get(sm, "")
    if last == load_catalog().toolkits[-1].version:
        return ""
    return last


def was_dropped(sm: str, cuda: str, old_system: bool) -> bool:
    """Tell why nvcc rejects an SM: True if the toolkit has dropped it, False if it came after the toolkit."""
    first = first_toolkit(sm)
    last = last_toolkit(sm)
    if not (first and last) or within(sm.rstrip("af"), "<5"):
        return bool(last)
    if cuda and not within(cuda, f">={first},<={last}"):
        return at_least(cuda, last)
    if within(sm.rstrip("af"), "<6"):
        return True
    # Either end is possible. An nvcc older than the SM is likely only beside other old things.
    if old_system or (cuda and within(cuda, "<12")):
        return False
    return within(first, "<10")


def compiles(cuda: str, sm: str) -> bool:
    toolkit = _toolkit(cuda)
    return toolkit is not None and sm in toolkit.sms


def driver_for(cuda: str) -> str:
    toolkit = _toolkit(cuda)
    if toolkit and toolkit.driver:
        return toolkit.driver
    return load_signatures().milestones.driver.get(cuda, "")


def last_driver_for(sm: str) -> str:
    if not sm:
        return ""
    return last_driver([sm], load_catalog()) or ""


def newest_gcc(cuda: str) -> str:
    """Return the newest major release of GCC that this toolkit takes, leaving out those with reported clashes."""
    majors = [_major(pair.gcc) for pair in _pairs(_toolkit(cuda))]
    return max(majors, key=int, default="")


def older_gcc(cuda: str, gcc: str, otherwise: str) -> str:
    """Return the major release to try after `gcc` clashed with this toolkit: never that one, nor a newer one."""
    majors = [_major(pair.gcc) for pair in _pairs(_toolkit(cuda)) if not pair.rejected]
    for major in majors or [otherwise]:
        if major and (not gcc or int(major) < int(_major(gcc))):
            return major
    return ""


def first_toolkit_for_gcc(gcc: str, after: str = "", flawless: bool = False) -> str:
    """Return the first toolkit later than `after` that takes this GCC. With `flawless`, nothing is known to fail."""
    if not gcc:
        return ""
    for toolkit in load_catalog().toolkits:
        if after and numbers(toolkit.version) <= numbers(after):
            continue
        for pair in _pairs(toolkit):
            if _major(pair.gcc) == _major(gcc) and not (flawless and pair.rejected):
                return toolkit.version
    return ""


def _pairs(toolkit: Toolkit | None) -> list[Pair]:
    if toolkit is None:
        return []
    return [pair for pair in usable_pairs(load_catalog(), toolkit) if not pair.suspect]


def _major(version: str) -> str:
    return version.partition(".")[0]


def newest_toolkit_for_glibc(glibc: str) -> str:
    return _newest(lambda toolkit: at_least(glibc, toolkit.tested_glibc or toolkit.glibc))


def cuda_of_library(library: str) -> str:
    """Return the CUDA version in a soname: `10.0`, or only a major such as `11` from then on."""
    match = _VERSIONED_SONAME.fullmatch(library or "")
    match = match or _VERSIONED_DLL.fullmatch(library or "")
    if not match:
        return ""
    if int(match["major"]) < 11 and match["minor"]:
        return f"{match['major']}.{match['minor']}"
    return match["major"]


def first_torch(sm: str) -> str:
    """Return the first release with an official build for that generation, made with a toolkit that knows the SM."""
    if not re.fullmatch(r"[0-9.]+", sm or "") or sm in load_catalog().gpus.beside_arm:
        return ""  # no official build is for these, so the table does not tell
    releases = []
    for build in official_builds(load_frameworks()["pytorch"]):
        has_generation = _major(sm) in map(_major, build.sms)
        if has_generation and build.cuda and compiles(build.cuda, sm):
            releases.append(build.version)
    return major_minor(min(releases, key=numbers, default=""))


def nccl_is_possible(driver: str, driver_cuda: str, cuda: str) -> bool:
    """Tell whether a build for this machine can have NCCL. A driver that runs no toolkit in the catalog is too old."""
    newest = driver_cuda or cuda
    if not newest:
        return not driver
    return at_least(newest, first_toolkit_with_nccl())


def first_toolkit_with_nccl() -> str:
    catalog = load_catalog()
    cuda_ranges = [release.cuda for release in catalog.libraries["nccl"] if release.seen]
    for toolkit in catalog.toolkits:
        if any(within(toolkit.version, cuda_range) for cuda_range in cuda_ranges):
            return toolkit.version
    raise LookupError("The catalog has no toolkit with NCCL.")


def gcc_of(symbol_version: str) -> str:
    return load_signatures().milestones.gcc_of_symbol_version.get(symbol_version, "")


def nccl_of(symbol: str) -> str:
    return load_signatures().milestones.nccl_of_symbol.get(symbol, "")


def cudnn_version(written: str) -> str:
    """Turn `(8, 5, 0)`, `8500` or, from cuDNN 9, `90100` into a dotted version."""
    if not written or not written.isdecimal() or len(written) < 4:
        return ".".join(re.findall(r"[0-9]+", written or ""))
    major, rest = divmod(int(written), 1000 if len(written) == 4 else 10000)
    return f"{major}.{rest // 100}.{rest % 100}"


def mentions_old_string(symbol: str) -> bool:
    """Tell whether a symbol has `Ss`, the old ABI's std::string. The same letters inside a name do not count."""
    rest = symbol
    while length := _LENGTH_OF_A_NAME.search(rest):
        if "Ss" in rest[: length.start()]:
            return True
        rest = rest[length.end() + int(length[0]) :]
    return "Ss" in rest


def extension(module: str) -> str:
    """Return the package behind a file in site-packages, as far as its name tells."""
    top_module = re.split(r"[/.]", module or "")[0]
    name = re.sub(r"(_\d)?(_cuda|_C)$", "", top_module)  # flash_attn_2_cuda belongs to flash_attn
    if not re.fullmatch(r"[A-Za-z0-9]\w*", name):
        return ""
    return name
