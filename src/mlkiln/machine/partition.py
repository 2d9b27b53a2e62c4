"""The GPUs of a partition, from the labels that its site gave them."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mlkiln.base.errors import BadInput
from mlkiln.base.paths import Home
from mlkiln.catalog.cards import first_card, name_words, sms_of_card
from mlkiln.catalog.model import Catalog
from mlkiln.catalog.sm import parse_sm
from mlkiln.machine.model import Gpu, Target
from mlkiln.machine.profile import read_profile
from mlkiln.machine.slurm import Node, nodes_of, slurm, use_cluster, value_of
from mlkiln.machine.system import glibc_version


def profile_path(partition: str) -> Path:
    """Where `detect --slurm` leaves what it found."""
    return Home.from_environment().root / "profiles" / f"{quote(partition, safe='')}.yaml"


def gpu_labels(gres: str) -> list[str]:
    """`gpu:v100:4(S:0,1),gpu:2,mps:100` gives `v100`, and an empty label for the untyped ones."""
    entries = (entry.split(":") for entry in re.sub(r"\(.*?\)", "", gres).split(","))
    return [next(iter(fields[1:-1]), "") for fields in entries if fields[0] == "gpu"]


def labelled_gpus(node: Node, catalog: Catalog) -> list[Gpu] | None:
    """None if its labels do not settle which they are."""
    cards = [feature for feature in node.features if _is_only_a_card(feature, catalog)]
    from_features = {sm: feature for feature in cards for sm in _sms_of_label(feature, catalog)} or {
        sm: feature
        for feature in node.features
        for row in catalog.gpus.generations
        if _bare(feature) == row.name.lower()
        for sm in row.sms
    }
    gpus = []
    for label in gpu_labels(node.gres):
        candidates = dict.fromkeys(_sms_of_label(label, catalog), label) or from_features
        if len(candidates) != 1:
            return None
        gpus += [Gpu(name=name, sm=sm) for sm, name in candidates.items()]
    return gpus


def _bare(feature: str) -> str:
    return re.sub(r"^((gpu|nvidia)[a-z_]*?[-_:=]+)+|[-_]gpu$", "", feature.lower().rpartition(":")[2])


def _is_only_a_card(feature: str, catalog: Catalog) -> bool:
    """Features also name a cloud's machine types and a site's services: `p4d.24xlarge`, `a2-highgpu-4g`, `k8s`."""
    words = name_words(_bare(feature))
    if not (card := first_card(words, catalog)):
        return bool(parse_sm(_bare(feature)))
    rest = "".join(words[card.end :])
    variant = "[a-z]?" if len(words[card.end - 1]) > 1 else ""  # K40m, V100S
    return card.start == 0 and bool(re.fullmatch(rf"{variant}(\d+gi?b?|\d\d|sxm\d?|pcie|nvl|nvlink|hbm\d?e?)*", rest))


def _sms_of_label(label: str, catalog: Catalog) -> tuple[str, ...]:
    # A bare number among a node's features is more likely its cores or memory than an SM or a card.
    if not re.search("[a-z]", label.lower()):
        return ()
    sm = parse_sm(label.rpartition(":")[2])
    return (sm,) if sm and catalog.toolkits_for(sm) else sms_of_card(label, catalog)


def partition_target(partition: str, catalog: Catalog, *, needs_gpus: bool) -> Target:
    """The CPU stays unstated, because a partition's nodes may differ from the one that `detect --slurm` saw."""
    path = profile_path(partition)
    detected = read_profile(path) if path.exists() else Target(glibc=glibc_version())
    gpus = _partition_gpus(partition, catalog, detected.gpus) if needs_gpus else ()
    return detected.model_copy(update={"gpus": gpus, "cpu": None})


def gpu_request(partition: str, site_options: Sequence[str]) -> list[str]:
    """Nothing if the user asks in their own way, or the site does not count its GPUs."""
    is_stated = value_of(site_options, "--gres", "-G", "--gpus", "--gpus-per-node", "--gpus-per-task") is not None
    return ["--gres=gpu:1"] if not is_stated and any(gpu_labels(node.gres) for node in nodes_of(partition)) else []


def detect_on(partition: str, site_options: Sequence[str]) -> dict[str, Any]:
    """Runs `detect` in a short job, keeps its profile for --partition, and returns its JSON."""
    use_cluster(site_options)
    gpu = gpu_request(partition, site_options)
    request = ["--ntasks=1", "--time=5", *gpu, *site_options, f"--partition={partition}"]
    detect = [sys.executable, "-m", "mlkiln", "detect", "--json", f"--save={profile_path(partition)}"]
    output = slurm("srun", "--job-name=mlkiln-detect", "--quiet", *request, *detect, timeout=None)
    return dict(json.loads(output[output.index("{") :]))  # a site's prolog may print first


def _partition_gpus(partition: str, catalog: Catalog, detected: tuple[Gpu, ...]) -> tuple[Gpu, ...]:
    """Nodes whose labels say nothing are taken to be like the one that `detect --slurm` saw."""
    by_node = {node.name: labelled_gpus(node, catalog) for node in nodes_of(partition)}
    detect = f"Run `mlkiln detect --slurm --partition {partition}` once, or name the GPU with --arch."
    if (unsettled := [name for name, gpus in by_node.items() if gpus is None]) and not detected:
        raise BadInput(f"Slurm's labels do not say which GPU {unsettled[0]} of the partition {partition} has.", detect)
    gpus = {gpu.sm: gpu for found in (*by_node.values(), detected) for gpu in found or ()}
    if not gpus:
        raise BadInput(f"Slurm lists no GPU in the partition {partition}.", detect)
    return tuple(gpus.values())
