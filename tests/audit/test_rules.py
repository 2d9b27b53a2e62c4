import pytest

from mlkiln.audit.official import Wish, find_offer
from mlkiln.catalog.model import load_catalog
from mlkiln.frameworks.library import load_frameworks
from mlkiln.inspection.model import Facts
from mlkiln.machine.model import Gpu, Target
from mlkiln.machine.needs import Kernels, Need
from mlkiln.machine.verdict import judge
from mlkiln.options import TargetOptions

ON_GPU = Wish(features=frozenset({"cuda"}))


def target(sms="", driver=None, glibc="2.35", **more):
    return Target(gpus=tuple(Gpu(sm=sm) for sm in sms.split()), driver=driver, glibc=glibc, **more)


def verdict(facts, where):
    found = judge(facts, where)
    return found.runs, [problem.cause for problem in found.problems]


@pytest.mark.parametrize(
    ("cuda", "sms", "ptx", "gpus", "driver", "runs", "causes"),
    [
        ("10.2", "6.0", "", "6.0", "440.33.01", True, []),
        ("10.2", "6.0", "", "6.1", "580.65.06", True, []),
        ("10.2", "6.0", "", "6.0", "418.87", False, ["driver-too-old"]),
        ("10.2", "3.7", "3.7", "3.5", "470.82.01", False, ["no-kernel-image"]),
        ("10.2", "6.0", "", "6.0 7.0", "470.82.01", False, ["no-kernel-image"]),
        ("10.2", "6.0", "", "6.2", "470.82.01", False, ["no-kernel-image"]),  # Jetson
        ("10.2", "6.0", "6.0", "8.0", "470.82.01", True, ["ptx-jit"]),
        ("10.2", "3.7", "", "3.7", "535.54.03", False, ["driver-too-new"]),
        ("10.2", "6.0", "", "6.0", None, None, []),
        ("10.2", "6.0", "", "", "470.82.01", None, []),
        ("11.0", "6.0", "", "6.0", "450.51.06", True, []),  # its own driver is older than 11.x's floor
        ("11.8", "3.7", "", "3.7", "470.82.01", True, []),
        ("11.8", "6.0", "", "6.0", "450.51.06", False, ["driver-too-old"]),
        ("11.8", "", "3.5", "3.7", None, False, ["ptx-too-new"]),  # Kepler's last driver is 470
        ("12.4", "8.0", "", "8.6", "525.60.13", True, []),
        ("12.4", "8.0", "8.0", "9.0", "535.54.03", False, ["ptx-too-new"]),
        ("12.4", "8.0", "8.0", "9.0", "520.61.05", False, ["driver-too-old"]),
        ("12.4", "8.0", "8.0", "9.0", None, None, ["ptx-jit"]),
        ("12.8", "9.0a", "9.0a", "10.0", "570.26", False, ["no-kernel-image"]),
        ("12.9", "10.0f", "", "10.3", "575.51.03", True, []),
        ("12", "8.0", "", "8.0", "470.82.01", False, ["driver-too-old"]),
        ("8.0", "6.0", "", "6.0", "470.82.01", True, []),
        ("99.0", "9.0", "", "9.0", "580.65.06", None, []),
    ],
)
def test_kernels_and_drivers(cuda, sms, ptx, gpus, driver, runs, causes):
    kernels = Kernels("libx.so", tuple(sms.split()), tuple(ptx.split()))
    facts = Facts(name="x", cuda=cuda, uses_cuda=True, kernels=(kernels,))
    assert verdict(facts, target(gpus, driver)) == (runs, causes)


@pytest.mark.parametrize(
    ("where", "runs", "causes"),
    [
        (target(glibc="2.28"), True, []),
        (target(glibc="2.17"), False, ["glibc-too-old"]),
        (target(glibc=None), None, []),
        (target(glibcxx="3.4.19"), False, ["libstdcxx-too-old"]),
        (target(python="3.11"), True, []),
        (target(python="3.1"), False, ["python-mismatch"]),
        (target("6.0"), False, []),
    ],
)
def test_the_host(where, runs, causes):
    facts = Facts(name="x", python="3.11", glibc=Need("2.28"), glibcxx=Need("3.4.22"))
    assert verdict(facts, where) == (runs, [*causes, "built-without-cuda"])


@pytest.mark.parametrize(
    ("family", "where", "requirement"),
    [
        ("pytorch", target("6.0", "550.54.15", "2.17"), "torch==2.6.0"),
        ("pytorch", target("6.0", "410.48", "2.17"), "torch==1.7.1+cu92"),
        ("pytorch", target("3.7", "470.82.01", "2.17"), "torch==2.6.0+cu118"),
        ("pytorch", target("6.0", "440.33.01", "2.17", python="3.11"), None),
        ("pytorch", target("3.0", "470.82.01", "2.17"), None),
        ("pytorch", target("12.0", "570.124.06", "2.17"), None),  # only the PTX of 1.x would fit
        ("mxnet", target("6.0", "440.33.01", "2.17"), "mxnet-cu102==1.9.1"),
        ("mxnet", target("9.0", "550.54.15"), None),
    ],
)
def test_the_official_wheel_for_a_target(family, where, requirement):
    offer = find_offer(family, where, ON_GPU, TargetOptions())
    assert (offer and offer.requirement) == requirement


def test_every_official_wheel_agrees_with_the_catalog():
    for framework in load_frameworks().values():
        for wheel in framework.wheels:
            assert bool(wheel.cuda) == bool(wheel.sms) == ("cuda" in wheel.features), wheel
            assert not wheel.cuda or set(wheel.sms) <= set(load_catalog().toolkit(wheel.cuda).sms), wheel


def test_plan_offers_the_official_wheel_and_names_its_defect(mlkiln):
    where = ("--arch", "P100", "--driver", "550.54.15", "--glibc", "2.17", "--python", "3.11")
    offer = mlkiln.ok("plan", "--recipe", "pytorch-2.6", *where).data["official"]
    assert offer["pip"] == "pip install torch==2.6.0"
    assert "float16" in " ".join(offer["caveats"])


def test_plan_offers_no_wheel_that_lacks_a_wanted_feature(mlkiln):
    plan = ("plan", "--recipe", "mxnet-cu102", "--arch", "P100", "--driver", "440.33.01", "--glibc", "2.17")
    assert mlkiln.ok(*plan).data["official"]["pip"] == (
        "echo 'mxnet-cu102==1.9.1.*' >mxnet-cu102-1.9.1.txt && mlkiln install --requirements mxnet-cu102-1.9.1.txt "
        "--prefix mxnet-cu102-1.9.1 --arch P100 --driver 440.33.01 --glibc 2.17"
    )
    assert mlkiln.ok(*plan, "--with", "cpp-package").data["official"] is None


def test_a_build_that_cannot_get_its_inputs_names_the_environment_that_needs_none(mlkiln):
    answer = mlkiln("build", "--recipe", "mxnet-cu102", "--arch", "P100", "--glibc", "2.17", "--offline")
    assert (answer.status, "pip install" in answer.error) == (4, False)
    assert "mlkiln install --requirements mxnet-cu102-1.9.1.txt" in answer.data["error"]["suggestions"][-1]
