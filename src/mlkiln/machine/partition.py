"""The GPUs of a partition, from the labels that its site gave them."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mlkiln.base.errors import BadInput
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.catalog.cards import first_card, name_words, sms_of_card
from mlkiln.catalog.model import Catalog
from mlkiln.catalog.sm import parse_sm
from mlkiln.machine.model import Gpu, Target
from mlkiln.machine.profile import read_profile
from mlkiln.machine.slurm import Node, nodes_of, slurm, use_cluster, value_of
from mlkiln.machine.system import glibc_version

# What a site writes around a card's name in a feature: `gpu_v100`, `nvidia-a100`, `gputype=p100`, `v100-gpu`.
_GPU_PREFIX_OR_SUFFIX = r"^((gpu|nvidia)[a-z_]*?[-_:=]+)+|[-_]gpu$"
# What may follow a card's name: its memory, its socket and its links.
_CARD_DETAILS = r"(\d+gi?b?|\d\d|sxm\d?|pcie|nvl|nvlink|hbm\d?e?)*"


def profile_path(partition: str) -> Path:
    """Return the file where `detect --slurm` leaves what it found."""
    return Home.from_environment().root / "profiles" / f"{quote(partition, safe='')}.yaml"


def gpu_labels(gres: str) -> list[str]:
    """List the types of the GPUs among a node's generic resources.

    `gpu:v100:4(S:0,1),gpu:2,mps:100` gives `v100`, and an empty label for the untyped ones.
    """
    labels = []
    without_sockets = re.sub(r"\(.*?\)", "", gres)
    for entry in without_sockets.split(","):
        fields = entry.split(":")
        if fields[0] != "gpu":
            continue
        has_type = len(fields) > 2  # the last field is the count
        labels.append(fields[1] if has_type else "")
    return labels


def labelled_gpus(node: Node, catalog: Catalog) -> list[Gpu] | None:
    """List a node's GPUs, or return None if its labels do not settle which they are."""
    from_features = _cards_among(node.features, catalog) or _generations_among(node.features, catalog)
    gpus = []
    for label in gpu_labels(node.gres):
        names_by_sm = dict.fromkeys(_sms_of_label(label, catalog), label) or from_features
        if len(names_by_sm) != 1:
            return None
        [(sm, name)] = names_by_sm.items()
        gpus.append(Gpu(name=name, sm=sm))
    return gpus


def _cards_among(features: Sequence[str], catalog: Catalog) -> dict[str, str]:
    """Return the features that name a card, by SM."""
    found = {}
    for feature in features:
        if _is_only_a_card(feature, catalog):
            for sm in _sms_of_label(feature, catalog):
                found[sm] = feature
    return found


def _generations_among(features: Sequence[str], catalog: Catalog) -> dict[str, str]:
    """Return the features that name a generation, such as `volta`, by SM."""
    found = {}
    for feature in features:
        for generation in catalog.gpus.generations:
            if _bare_name(feature) == generation.name.lower():
                for sm in generation.sms:
                    found[sm] = feature
    return found


def _bare_name(feature: str) -> str:
    after_last_colon = feature.lower().rpartition(":")[2]
    return re.sub(_GPU_PREFIX_OR_SUFFIX, "", after_last_colon)


def _is_only_a_card(feature: str, catalog: Catalog) -> bool:
    """Tell whether a feature names a card or an SM, and nothing else.

    Features also name a cloud's machine types and a site's services: `p4d.24xlarge`, `a2-highgpu-4g`, `k8s`.
    """
    name = _bare_name(feature)
    words = name_words(name)
    card = first_card(words, catalog)
    if card is None:
        return parse_sm(name) is not None
    if card.start != 0:
        return False
    allowed = _CARD_DETAILS
    if len(words[card.end - 1]) > 1:
        allowed = "[a-z]?" + allowed  # the letter of a variant: K40m, V100S
    rest = "".join(words[card.end :])
    return bool(re.fullmatch(allowed, rest))


def _sms_of_label(label: str, catalog: Catalog) -> tuple[str, ...]:
    # A bare number among a node's features is more likely its cores or memory than an SM or a card.
    if not re.search("[a-z]", label.lower()):
        return ()
    sm = parse_sm(label.rpartition(":")[2])
    if sm and catalog.toolkits_for(sm):
        return (sm,)
    return sms_of_card(label, catalog)


def partition_target(partition: str, catalog: Catalog, *, needs_gpus: bool) -> Target:
    """Describe a partition as a target.

    The CPU stays unstated, because a partition's nodes may differ from the one that `detect --slurm` saw.
    """
    path = profile_path(partition)
    detected = read_profile(path) if path.exists() else Target(glibc=glibc_version())
    gpus: tuple[Gpu, ...] = ()
    if needs_gpus:
        gpus = _partition_gpus(partition, catalog, detected.gpus)
    return detected.model_copy(update={"gpus": gpus, "cpu": None})


def gpu_request(partition: str, site_options: Sequence[str]) -> list[str]:
    """List the options that ask for a GPU. There are none if the user asks in their own way."""
    if value_of(site_options, "--gres", "-G", "--gpus", "--gpus-per-node", "--gpus-per-task") is not None:
        return []
    for node in nodes_of(partition):
        if gpu_labels(node.gres):
            return ["--gres=gpu:1"]
    return []  # the site does not count its GPUs


def detect_on(partition: str, site_options: Sequence[str]) -> dict[str, Any]:
    """Run `detect` in a short job, keep its profile for --partition, and return its JSON."""
    use_cluster(site_options)
    gpu = gpu_request(partition, site_options)
    request = ["--ntasks=1", "--time=5", *gpu, *site_options, f"--partition={partition}"]
    detect = [sys.executable, "-m", "mlkiln", "detect", "--json", f"--save={profile_path(partition)}"]
    output = slurm("srun", "--job-name=mlkiln-detect", "--quiet", *request, *detect, timeout=None)
    return dict(json.loads(output[output.index("{") :]))  # a site's prolog may print first


def _partition_gpus(partition: str, catalog: Catalog, detected: tuple[Gpu, ...]) -> tuple[Gpu, ...]:
    """Return one GPU for each SM in the partition.

    Nodes whose labels say nothing are taken to be like the one that `detect --slurm` saw.
    """
    detect = invocation(f"detect --slurm --partition {partition}")
    advice = f"Run `{detect}` once, or name the GPU with --arch."
    gpus: list[Gpu] = []
    for node in nodes_of(partition):
        labelled = labelled_gpus(node, catalog)
        if labelled is not None:
            gpus += labelled
        elif not detected:
            raise BadInput(f"Slurm's labels do not say which GPU {node.name} of the partition {partition} has.", advice)
    gpus += detected
    if not gpus:
        raise BadInput(f"Slurm lists no GPU in the partition {partition}.", advice)
    by_sm = {gpu.sm: gpu for gpu in gpus}
    return tuple(by_sm.values())
