"""Runs the packages of an installed environment, as its user will."""

import logging
import os
import tempfile
from collections.abc import Iterator
from importlib.metadata import Distribution
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base import process
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.toolchain.environments import site_packages
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.machine.detect import detect_gpus
from mlkiln.verify.checks import top_modules
from mlkiln.verify.results import CheckResult
from mlkiln.verify.surroundings import driver_search_path

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 900

# Each in a process of its own, so that one import cannot mend or break another. One module of a package must import:
# many also ship scripts or optional parts at their top.
_IMPORTS = """\
import importlib, sys
errors = []
for name in sys.argv[1:]:
    try:
        importlib.import_module(name)
        break
    except Exception as error:
        errors.append(error)
else:
    raise errors[0]
"""
_COMPUTES = {
    "torch": """\
import importlib.util, sys, torch
x = torch.arange(6.0, device="cuda" if sys.argv[1] == "gpu" else "cpu").reshape(2, 3).requires_grad_()
(x @ x.t()).sum().backward()
assert x.grad.tolist() == [[6, 10, 14]] * 2, x.grad
image = torch.ones(1, 1, 3, 3, device=x.device)
assert torch.nn.functional.conv2d(image, image).item() == 9
if importlib.util.find_spec("numpy"):
    assert torch.from_numpy(x.grad.cpu().numpy()).sum() == 60
""",
    "mxnet": """\
import sys, mxnet
x = mxnet.nd.arange(6, ctx=mxnet.gpu() if sys.argv[1] == "gpu" else mxnet.cpu()).reshape(2, 3)
assert mxnet.nd.dot(x, x.T).asnumpy().tolist() == [[5, 14], [14, 50]]
""",
}


def check_environment(version: Path, lock: EnvironmentLock) -> list[CheckResult]:
    has_gpu = bool(detect_gpus(load_catalog())[0])
    with tempfile.TemporaryDirectory() as folder:
        env = {"PATH": f"{version / 'env/bin'}:/usr/bin:/bin", "HOME": folder, "LANG": "C.UTF-8"}
        env |= {name: os.environ[name] for name in ("CUDA_VISIBLE_DEVICES", "USER") if name in os.environ}
        env |= driver_search_path(Path(folder, "driver")) if has_gpu else {"LD_LIBRARY_PATH": str(version / "stubs")}

        def run(name: str, script: str, *args: str) -> CheckResult:
            log.info("Checking: %s", name)
            argv: list[str | Path] = [version / "env/bin/python", "-I", "-c", script, *args]
            answer = process.capture(argv, env=env, cwd=Path(folder), timeout=_TIMEOUT_SECONDS)
            message = "\n".join([*answer.output.splitlines()[-15:], f"exit status {answer.status}"])
            return CheckResult(
                name=name, status="failed" if answer.status else "passed", message=message if answer.status else ""
            )

        modules = dict(_modules(site_packages(version / "env", lock.python), lock))
        if lock.member("torch") and lock.member("transformers"):  # at its top it imports nothing yet
            modules["transformers"] = ["transformers.modeling_utils"]
        results = [run(f"imports-{name}", _IMPORTS, *each) for name, each in modules.items() if name not in _COMPUTES]
        for member in lock.members:
            name = "mxnet" if member.name.startswith("mxnet-cu") else member.name
            if name in _COMPUTES:
                results.append(run(f"{name}-computes-on-the-cpu", _COMPUTES[name], "cpu"))
            if name in _COMPUTES and "+cpu" not in member.version and member.name != "mxnet":
                unseen = CheckResult(name=f"{name}-computes-on-the-gpu", status="not-run", message="no GPU is visible")
                results.append(run(unseen.name, _COMPUTES[name], "gpu") if has_gpu else unseen)
        return results


def _modules(site: Path, lock: EnvironmentLock) -> Iterator[tuple[str, list[str]]]:
    """Of each requested package. The one that is named like it, if there is one."""
    requested = {each.name for each in lock.members if each.is_requested}
    for info in sorted(site.glob("*.dist-info")):
        if (name := canonicalize_name(info.name.partition("-")[0])) in requested:
            distribution = Distribution.at(info)
            files = [str(file) for file in distribution.files or ()]
            modules = top_modules(site, files)
            if not modules and any(file.endswith(".pth") for file in files):
                modules = (distribution.read_text("top_level.txt") or "").split()
            modules = modules or sorted(
                {
                    ".".join(parts[:2])
                    for file in files
                    if len(parts := file.split("/")) == 3 and parts[2] == "__init__.py"
                }
            )
            if modules:
                yield name, [each for each in modules if canonicalize_name(each) == name] or modules
