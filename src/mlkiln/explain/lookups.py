"""What the catalog says about the versions found in a log. An empty answer means that it does not know."""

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


def completed(values: Mapping[str, str]) -> dict[str, str]:
    """The values in their usual spelling, and those that follow from them."""
    known = dict(values)
    if tag := known.get("cuda_tag"):
        known.setdefault("wheel_cuda", f"{tag[:-1]}.{tag[-1]}")
    if code := known.get("driver_code"):
        known["driver_cuda"] = f"{int(code) // 1000}.{int(code) % 1000 // 10}"  # 10010 is 10.1
    for name in {"cuda", "wheel_cuda", "driver_cuda"} & set(known):
        known[name] = major_minor(known[name])
    for name in {"sm", "gpu_sm"} & set(known):
        known[name] = parse_sm(known[name]) or ""
    if "card" in known and not known.get("gpu_sm"):
        sms = sms_of_card(known["card"], load_catalog())
        known["gpu_sm"] = sms[0] if len(sms) == 1 else ""
    if "driver" in known and "driver_cuda" not in known:
        known["driver_cuda"] = _newest(lambda kit: kit.runs_natively_on(known["driver"]))
    return known


def _toolkit(version: str) -> Toolkit | None:
    return next((kit for kit in load_catalog().toolkits if kit.version == version), None)


def _newest(fits: Callable[[Toolkit], bool]) -> str:
    return next((kit.version for kit in reversed(load_catalog().toolkits) if fits(kit)), "")


def dotted_sm(written: str) -> str:
    return parse_sm(re.sub("[ _]", ".", written or "")) or ""


def first_toolkit(sm: str) -> str:
    in_catalog = [kit.version for kit in load_catalog().toolkits_for(sm)]
    return load_signatures().milestones.first_toolkit.get(sm) or "".join(in_catalog[:1])


def last_toolkit(sm: str) -> str:
    """Empty while the newest toolkit still compiles for it."""
    last = _newest(lambda kit: sm in kit.sms) or load_signatures().milestones.last_toolkit.get(sm, "")
    return "" if last == load_catalog().toolkits[-1].version else last


def was_dropped(sm: str, cuda: str, old_system: bool) -> bool:
    """Why nvcc rejects an SM: True if the toolkit is past it, False if it came after the toolkit."""
    first, last = first_toolkit(sm), last_toolkit(sm)
    if not (first and last) or within(sm.rstrip("af"), "<5"):
        return bool(last)
    if cuda and not within(cuda, f">={first},<={last}"):
        return at_least(cuda, last)
    if within(sm.rstrip("af"), "<6"):
        return True
    # Either end is possible. An nvcc older than the SM is likely only beside other old things.
    return within(first, "<10") and not (old_system or (cuda and within(cuda, "<12")))


def compiles(cuda: str, sm: str) -> bool:
    toolkit = _toolkit(cuda)
    return bool(toolkit and sm in toolkit.sms)


def driver_for(cuda: str) -> str:
    toolkit = _toolkit(cuda)
    return (toolkit and toolkit.driver) or load_signatures().milestones.driver.get(cuda, "")


def last_driver_for(sm: str) -> str:
    return (sm and last_driver([sm], load_catalog())) or ""


def newest_gcc(cuda: str) -> str:
    """The newest major release of GCC that this toolkit takes, reported clashes left out."""
    return max((_major(each.gcc) for each in _pairs(_toolkit(cuda))), key=int, default="")


def older_gcc(cuda: str, gcc: str, otherwise: str) -> str:
    """The major release to try after `gcc` clashed with this toolkit: never that one, nor a newer."""
    clean = [_major(each.gcc) for each in _pairs(_toolkit(cuda)) if not each.rejected] or [otherwise]
    return next((major for major in clean if major and (not gcc or int(major) < int(_major(gcc)))), "")


def first_toolkit_for_gcc(gcc: str, after: str = "", flawless: bool = False) -> str:
    """The first later toolkit that takes it; with `flawless`, one with which nothing is known to fail."""
    for kit in load_catalog().toolkits if gcc else ():
        pairs = [each for each in _pairs(kit) if _major(each.gcc) == _major(gcc) and not (flawless and each.rejected)]
        if pairs and (not after or numbers(kit.version) > numbers(after)):
            return kit.version
    return ""


def _pairs(toolkit: Toolkit | None) -> list[Pair]:
    return [each for each in usable_pairs(load_catalog(), toolkit) if not each.suspect] if toolkit else []


def _major(version: str) -> str:
    return version.partition(".")[0]


def newest_toolkit_for_glibc(glibc: str) -> str:
    return _newest(lambda kit: at_least(glibc, kit.tested_glibc or kit.glibc))


def cuda_of_library(library: str) -> str:
    """Only these sonames follow the toolkit's version: `10.0`, or a major such as `11` from then on."""
    match = re.fullmatch(r"lib(cudart|cublas|cublasLt|nvrtc|nvJitLink|cupti)\.so\.(\d{1,2})(\.\d)?.*", library or "")
    if not match:
        return ""
    return match[2] + (match[3] or "") if int(match[2]) < 11 else match[2]


def first_torch(sm: str) -> str:
    """The first release with an official build for that generation, made with a toolkit that knows the SM."""
    if not re.fullmatch(r"[0-9.]+", sm or "") or sm in load_catalog().gpus.beside_arm:
        return ""  # no official build is for these, so the table does not tell
    builds = (each for each in official_builds(load_frameworks()["pytorch"]) if _major(sm) in map(_major, each.sms))
    fitting = (each.version for each in builds if each.cuda and compiles(each.cuda, sm))
    return major_minor(min(fitting, key=numbers, default=""))


def nccl_is_possible(driver: str, driver_cuda: str, cuda: str) -> bool:
    """Whether a build for this machine can have NCCL. A driver that runs no toolkit in the catalog is too old."""
    newest = driver_cuda or cuda
    if not newest:
        return not driver
    return at_least(newest, first_toolkit_with_nccl())


def first_toolkit_with_nccl() -> str:
    ranges = [each.cuda for each in load_catalog().libraries["nccl"] if each.seen]
    return next(kit.version for kit in load_catalog().toolkits if any(within(kit.version, each) for each in ranges))


def gcc_of(symbol_version: str) -> str:
    return load_signatures().milestones.gcc_of_symbol_version.get(symbol_version, "")


def nccl_of(symbol: str) -> str:
    return load_signatures().milestones.nccl_of_symbol.get(symbol, "")


def cudnn_version(written: str) -> str:
    """`(8, 5, 0)`, `8500` and, from cuDNN 9, `90100` as a dotted version."""
    if not written or not written.isdecimal() or len(written) < 4:
        return ".".join(re.findall(r"[0-9]+", written or ""))
    major, rest = divmod(int(written), 1000 if len(written) == 4 else 10000)
    return f"{major}.{rest // 100}.{rest % 100}"


def mentions_old_string(symbol: str) -> bool:
    """`Ss` is how the old ABI mangles std::string. The same letters inside a name do not count."""
    rest = symbol
    while name := re.search(r"(?<![S0-9])[0-9]+", rest):
        if "Ss" in rest[: name.start()]:
            return True
        rest = rest[name.end() + int(name[0]) :]
    return "Ss" in rest


def extension(module: str) -> str:
    """The package behind a file in site-packages, as far as its name tells."""
    name = re.sub(r"(_\d)?(_cuda|_C)$", "", re.split(r"[/.]", module or "")[0])
    return name if re.fullmatch(r"[A-Za-z0-9]\w*", name) else ""
