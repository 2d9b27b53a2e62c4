"""`plan --requirements` with the real uv, against indexes on loopback that have the real releases' names and tags."""

import pytest
from support.index import Index

OLD, NEW = "manylinux2014_x86_64", "manylinux_2_28_x86_64"
P100, OLD_DRIVER = "--arch=P100 --driver=550.54.15", "--arch=P100 --driver=470.82.01"


def for_pythons(index, name, version, *requires, pythons=("39", "310", "311"), platform=OLD):
    for python in pythons:
        index.wheel(name, version, *requires, tag=f"cp{python}-cp{python}-{platform}")


@pytest.fixture
def index(server, monkeypatch):
    index = Index(server).use(monkeypatch)
    for version in ("69.5.1", "80.9.0", "82.0.0"):
        index.wheel("setuptools", version)
    index.wheel("wheel", "0.45.1")
    for version, platform in (("1.26.4", OLD), ("2.2.6", OLD), ("2.3.0", NEW)):
        for_pythons(index, "numpy", version, platform=platform)
    for_pythons(index, "torch", "1.12.1", pythons=("39", "310"))
    for torch, vision, platform in (("2.0.1", "0.15.2", OLD), ("2.6.0", "0.21.0", OLD), ("2.8.0", "0.23.0", NEW)):
        for_pythons(index, "torch", torch, platform=platform)
        for_pythons(index, "torchvision", vision, f"torch=={torch}", platform=platform)
    index.wheel("lightning", "2.0.0", "torch")
    return index


@pytest.fixture
def plan(mlkiln, index, server, write):
    """PyTorch's own index is at /whl, and is empty until a test fills it."""

    def plan(lines, target=P100, *flags):
        flags = (*target.split(), "--glibc=2.17", *(flags or [f"--torch-index={server.url}/whl"]), "--wheelhouse=none")
        answer = mlkiln("plan", "--requirements", write(lines.replace(" ", "\n"), "requirements.txt"), *flags)
        answer.versions = {each["name"]: each["version"] for each in answer.data.get("packages", ())}
        return answer

    return plan


def test_torch_is_chosen_for_the_target_also_when_indirect(plan):
    assert plan("lightning torchvision").versions.items() >= {"torch": "2.6.0", "torchvision": "0.21.0"}.items()
    answer = plan("lightning numpy", OLD_DRIVER)
    assert answer.versions.items() >= {"torch": "2.0.1", "numpy": "1.26.4", "setuptools": "69.5.1"}.items()


def test_pytorchs_own_index(plan, server):
    for variant, torch, vision in (("cu118", "2.6.0", "0.21.0"), ("cu113", "1.12.1", "0.13.1")):
        own = Index(server, f"/whl/{variant}")
        for_pythons(own, "torch", f"{torch}+{variant}", pythons=("39", "310"), platform="linux_x86_64")
        for_pythons(own, "torchvision", f"{vision}+{variant}", f"torch=={torch}", platform="linux_x86_64")
    answer = plan("torchvision", f"{OLD_DRIVER} --python=3.10")
    assert (answer.versions["torch"], answer.versions["torchvision"]) == ("2.6.0+cu118", "0.21.0+cu118")
    answer = plan("torch==1.12.1+cu113 torchvision==0.13.1+cu113 numpy", OLD_DRIVER)
    assert (answer.versions["torch"], answer.versions["numpy"], answer.data["python"]) == (
        "1.12.1+cu113",
        "1.26.4",
        "3.9",
    )
    assert plan("torch==1.12.1 cudatoolkit=11.3").versions["torch"] == "1.12.1+cu113"
    assert plan("torch==2.6.0+cu124", OLD_DRIVER).status == 3


def test_a_k80_gets_the_last_torch_whose_cudnn_runs_on_it(plan, server):
    """RELEASE.md: the CUDA 11.8 builds have cuDNN 8.7 up to 2.3, and 9.1 from 2.4. Kepler ends with 8.7."""
    own = Index(server, "/whl/cu118")
    for torch in ("2.3.1", "2.6.0"):
        for_pythons(own, "torch", f"{torch}+cu118", platform="linux_x86_64")
    k80 = "--arch=K80 --driver=470.82.01"
    assert plan("torch", k80).versions["torch"] == "2.3.1+cu118"
    assert plan("torch==2.6.0", k80).versions["torch"] == "2.6.0+cu118"


def test_an_index_that_cannot_be_reached_is_named_with_what_pypi_has(plan):
    answer = plan("torch==1.12.1+cu113", OLD_DRIVER, "--torch-index=http://127.0.0.1:9/whl")
    assert (answer.status, "PyPI's torch==1.12.1 (CUDA 10.2)" in answer.error) == (4, True)


def test_a_private_glibc_only_when_needed(plan):
    answer = plan("numpy torch")
    assert (answer.data["private_glibc"], answer.versions["numpy"]) == (None, "2.2.6")
    answer = plan("torch>=2.7", "--arch=V100 --driver=570.124.06")
    assert (answer.data["private_glibc"], answer.versions["torch"]) == ("2.28", "2.8.0")
    answer = plan("torch>=2.7")
    assert (answer.status, "6.0" in answer.error) == (3, True)


def test_a_wheel_beats_a_newer_source_unless_that_is_pure(plan, index):
    compiled = {"setup.py": "Extension", "a.c": ""}
    for_pythons(index, "sentencepiece", "0.2.0")
    for_pythons(index, "sentencepiece", "0.2.1", platform=NEW)
    index.sdist("sentencepiece", "0.2.1", compiled)
    index.wheel("rouge", "0.0.4")
    index.sdist("rouge", "0.1.2", {"setup.py": "raise SystemExit('ran')\nsetup(install_requires=['numpy<2'])"})
    for_pythons(index, "tokenizers", "0.12.1", pythons=("39", "310"))
    index.sdist("tokenizers", "0.12.1", compiled)
    answer = plan("sentencepiece rouge tokenizers==0.12.1")
    assert answer.versions.items() >= {"sentencepiece": "0.2.0", "rouge": "0.1.2", "numpy": "1.26.4"}.items()
    assert answer.data["python"] == "3.10"
    assert [each["name"] for each in answer.data["packages"] if each["route"] == "built"] == ["rouge"]


def test_a_floor_that_is_stated_only_under_an_extra(plan, index):
    index.wheel("accelerate", "1.0")
    for version, floor in (("4.40", "1.11"), ("5.27", "2.6")):
        needs = (f"torch>={floor}; extra == 'torch'", "accelerate; extra == 'torch'")
        index.wheel("transformers", version, *needs, extras=["torch"])
    answer = plan("torch==2.0.1 transformers")
    assert (answer.versions["transformers"], "accelerate" in answer.versions) == ("4.40", False)


def test_refusals_name_their_lines(plan, index):
    index.add("flash-attn", "flash_attn-2.7.4.tar.gz", None)
    answer = plan("torch flash_attn")
    assert (answer.status, "without line 2" in answer.error) == (3, True)
    answer = plan("nunpy numpy==9 torch")
    assert (answer.status, ":1: nunpy" in answer.error, ":2: numpy==9" in answer.error) == (4, True, True)
    answer = plan("torch==2.0.1 numpy>=2")
    assert (answer.status, "built for NumPy 1" in answer.error) == (3, True)
