"""CPU names and their compiler flags, from archspec. It is imported late because it is slow to load."""

import re
import warnings

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.machine.model import BASELINE_CPU
from mlkiln.machine.system import ROOT, read_file


def host_cpu() -> str:
    import archspec.cpu

    return str(archspec.cpu.host().name)


def known_cpu(name: str) -> str:
    """Return archspec's name for a CPU as the user spelled it."""
    spelled = re.sub(r"^znver1?", "zen", name.strip().lower().replace("-", "_"))  # GCC's names are close to archspec's
    if spelled == "native":
        return host_cpu()
    if spelled in (BASELINE_CPU, "amd64"):
        return BASELINE_CPU
    import archspec.cpu

    names = [str(key) for key, cpu in archspec.cpu.TARGETS.items() if cpu.family.name == BASELINE_CPU]
    by_letters = {known.replace("_", ""): known for known in names}  # so that `sandy bridge` finds `sandybridge`
    spelled = by_letters.get(re.sub("[_ ]", "", spelled), spelled)
    if spelled not in names and spelled not in archspec.cpu.TARGETS:
        raise BadInput(
            f"Unknown x86-64 CPU {name!r}.", did_you_mean(spelled, names), f"The names are: {', '.join(names)}."
        )
    return spelled


def platform_of_cpu(name: str) -> str:
    import archspec.cpu

    return str(archspec.cpu.TARGETS[name].family.name)


def cpu_features(name: str) -> frozenset[str]:
    if name == BASELINE_CPU:
        return frozenset()
    import archspec.cpu

    return frozenset(archspec.cpu.TARGETS[name].features)


def cpu_flags(name: str, gcc: str) -> str:
    """Return the flags for this CPU, or for its nearest ancestor that this GCC knows."""
    if name == BASELINE_CPU:
        return ""
    import archspec.cpu

    cpu = archspec.cpu.TARGETS[name]
    for candidate in (cpu, *cpu.ancestors):
        try:
            with warnings.catch_warnings(action="ignore"):
                return str(candidate.optimization_flags("gcc", gcc))
        except archspec.cpu.UnsupportedMicroarchitecture:
            continue
    return ""


def runs_code_for(cpu: str, wanted: str) -> bool:
    """Tell whether `cpu` runs code that was compiled for the CPU `wanted`."""
    if wanted == BASELINE_CPU:
        return True
    import archspec.cpu

    have = archspec.cpu.TARGETS[cpu]
    need = archspec.cpu.TARGETS[wanted]
    features = set(have.features)
    if cpu.startswith("zen"):
        features |= {"rdrand", "adx"}  # archspec's rows for Zen leave these out. GCC's -march=znver1 has both.
    return bool(need <= have or need.features <= features)


def runs_here(wanted: str) -> bool:
    """Tell whether this machine runs code that was compiled for the CPU `wanted`."""
    if wanted == BASELINE_CPU or runs_code_for(host_cpu(), wanted):
        return True
    # A virtual machine may have all of a CPU's features and still get only a generic name.
    flags = re.search(r"^flags\s*:(.*)", read_file(ROOT / "proc/cpuinfo"), re.MULTILINE)
    return flags is not None and cpu_features(wanted) <= set(flags[1].split())
