"""All against stand-ins: see conftest.py."""

import pytest

from mlkiln.base.errors import BadInput
from mlkiln.catalog.model import load_catalog
from mlkiln.machine import detect, probes, target
from mlkiln.machine.gpus import driver_version, survey_gpus
from mlkiln.options import TargetOptions

CATALOG = load_catalog()
K80 = ("Tesla K80", 0x102D, None)
CLOSED_MODULE = (
    "NVRM version: NVIDIA UNIX x86_64 Kernel Module  440.100  Fri May 29 08:45:51 UTC 2020\nGCC version: 4.8.5"
)
OPEN_MODULE = "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  555.58.02  Release Build"


def survey(machine):
    return survey_gpus(CATALOG, machine.root)


def sms(machine):
    return [card.sm for card in survey(machine).cards]


@pytest.fixture
def planned(machine, monkeypatch):
    """The target that `plan` would get on this machine."""
    monkeypatch.setattr(target, "survey_gpus", lambda catalog: survey(machine))
    monkeypatch.setattr(target, "driver_version", lambda: driver_version(machine.root))
    return lambda **flags: target.describe_target(TargetOptions(**flags), CATALOG)


def load_module(machine, version=CLOSED_MODULE):
    information = "Model: \t\t Tesla K80\nIRQ:   \t\t 41\nGPU UUID: \t GPU-????????-????\nBus Location: \t 0000:05:00.0"
    machine.write({"proc/driver/nvidia/version": version})
    machine.write({"proc/driver/nvidia/gpus/0000:05:00.0/information": information})


def test_a_login_node_has_nothing_and_nothing_to_warn_of(machine):
    machine.pci_device("0000:03:00.0", 0x2000, "0x030000", vendor="0x1a03")
    found = survey(machine)
    assert (found.cards, found.driver, found.notes) == ((), None, ())


def test_nvml_gives_mixed_cards_and_counts_no_mig_instance_as_one(machine, driver):
    found = survey(machine)
    assert [(card.sm, card.uuid, card.sm_source) for card in found.cards] == [
        ("6.0", "GPU-10ab", "NVML"),
        ("8.0", "MIG-30ab", "NVML"),
    ]
    assert (found.driver, found.usable) == ("470.82.01", True)
    assert "SM 6.0 and 8.0" in found.notes[0]


def test_nvml_that_tells_no_sm_leaves_it_to_the_pci_id(machine, driver):
    driver("no-capability")
    assert [(card.sm, card.sm_source) for card in survey(machine).cards] == [
        ("6.0", "its PCI id"),
        ("8.0", "its PCI id"),
    ]


@pytest.mark.parametrize(("fault", "notes"), [("lost", 1), ("forbidden", 0)])
def test_one_card_out_of_reach_does_not_hide_the_other(machine, driver, fault, notes):
    driver(fault)
    found = survey(machine)
    assert ([card.sm for card in found.cards], len(found.notes)) == (["6.0"], notes)


def test_a_crash_in_nvml_leaves_it_to_nvidia_smi(machine, driver):
    driver("crash")
    machine.nvidia_smi("470.82.01", K80)
    assert sms(machine) == ["3.7"]


@pytest.mark.parametrize("hangs", ["NVML", "nvidia-smi"])
def test_a_hung_driver_is_given_up_on(machine, request, monkeypatch, hangs):
    monkeypatch.setattr(probes, "SECONDS", 0.5)
    if hangs == "NVML":
        request.getfixturevalue("driver")("hang")
    else:
        monkeypatch.setattr(probes, "ask_nvml", lambda: probes.Reading("NVML"))
    machine.program("nvidia-smi", "sleep 600")
    load_module(machine)
    machine.pci_device("0000:05:00.0", 0x102D)
    found = survey(machine)
    assert ([card.sm for card in found.cards], found.driver, found.usable) == (["3.7"], "440.100", False)
    assert found.notes[0] == f"{hangs}: no answer in 0.5 s."


@pytest.mark.parametrize("reporter", ["NVML", "nvidia-smi"])
def test_after_a_driver_update_the_loaded_module_counts(machine, request, monkeypatch, reporter):
    if reporter == "NVML":
        request.getfixturevalue("driver")("mismatch")
    else:
        message = "Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 550.127"
        machine.program("nvidia-smi", f"echo '{message}'; exit 18")
    load_module(machine, OPEN_MODULE)
    found = survey(machine)
    assert [(card.name, card.sm, card.uuid) for card in found.cards] == [("Tesla K80", "3.7", "")]
    assert found.driver == "555.58.02"
    assert "reboot" in found.notes[0]
    monkeypatch.setattr(detect, "survey_gpus", lambda catalog: found)
    assert detect.detect_gpus(CATALOG) == ((), "555.58.02"), "no check may be run on them"


@pytest.mark.parametrize(
    ("card", "sm", "source"),
    [
        (("NVIDIA Unheard, Of", 0xFFF0, "8.9"), "8.9", "nvidia-smi"),
        (K80, "3.7", "its PCI id"),
        (("GeForce GT 730", 0x1287, None), "3.5", "its PCI id"),
        (("GeForce GT 730", 0x0F02, None), "2.1", "its PCI id"),
        (("GRID T4-16Q", None, "[N/A]"), "7.5", "its name"),
        (("GeForce GT 730", None, None), None, ""),
    ],
)
def test_nvidia_smi_old_and_new(machine, card, sm, source):
    machine.nvidia_smi("470.256.02", card, card)
    found = survey(machine)
    assert [(each.name, each.sm, each.sm_source) for each in found.cards] == [(card[0], sm, source)] * 2
    assert (found.driver, found.notes) == ("470.256.02", ())


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ("echo 'No devices were found'; exit 6", "No devices were found"),
        ("echo 'NVIDIA-SMI has failed, as it found no driver.' >&2; exit 9", "has failed"),
        (r"printf '\377garbage, more\n'", "garbage"),
        ("exit 3", "exit status 3"),
    ],
)
def test_a_complaint_of_nvidia_smi_is_no_card(machine, script, told):
    machine.program("nvidia-smi", script)
    found = survey(machine)
    assert (found.cards, found.driver) == ((), None)
    assert told in found.notes[0]


def test_without_a_driver_the_pci_bus_tells(machine, planned, caplog):
    machine.pci_device("0000:05:00.0", 0x1D81, "0x030000")
    machine.pci_device("0000:05:00.1", 0x10F2, "0x040300")  # its audio
    machine.pci_device("0000:06:00.0", 0x0020, "0x030000")  # older than CUDA
    found = planned(glibc="2.17")
    assert ([gpu.sm for gpu in found.gpus], found.driver) == (["7.0"], None)
    assert "No NVIDIA driver is loaded" in caplog.text
    assert "Leaving out the PCI device 10de:0020" in caplog.text


def test_a_working_card_of_unknown_sm_stops_the_plan(machine, planned):
    machine.nvidia_smi("470.82.01", K80, ("GeForce GT 730", None, None))
    with pytest.raises(BadInput, match="different chips"):
        planned()


@pytest.mark.parametrize(
    ("setting", "uuids"),
    [
        ("2,0", "GPU-20ab GPU-00ab"),
        ("0,-1,1", "GPU-00ab"),
        ("0,7,1", "GPU-00ab"),
        ("GPU-2", "GPU-20ab"),
        ("GPU-", ""),
        ("", ""),
        ("NoDevFiles", ""),
        ("1", "MIG-a1"),
        ("MIG-b2", "MIG-b2"),
        ("MIG-GPU-10ab/2/0", "MIG-GPU-10ab/2/0"),
    ],
)
def test_cuda_visible_devices(machine, monkeypatch, setting, uuids):
    listing = "GPU 0: T4 (UUID: GPU-00ab)\nGPU 1: A100 (UUID: GPU-10ab)\n"
    listing += "  MIG 1g.5gb  Device  0: (UUID: MIG-a1)\n  MIG 1g.5gb  Device  1: (UUID: MIG-b2)\n"
    machine.nvidia_smi("535.54.03", ("T4", 0, "7.5"), ("A100", 0, "8.0"), ("T4", 0, "7.5"), listing=listing)
    monkeypatch.setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", setting)
    found = survey(machine)
    assert [card.uuid for card in found.cards] == uuids.split()
    assert "hides" in found.notes[0]


@pytest.mark.parametrize(("fault", "sm", "warns"), [("", "8.0", False), ("no-cuda", "6.0", True)])
def test_among_mixed_cards_cuda_itself_says_which_is_number_0(machine, driver, monkeypatch, fault, sm, warns):
    driver(fault)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    found = survey(machine)
    assert [card.sm for card in found.cards] == [sm]
    assert any("CUDA_DEVICE_ORDER" in note for note in found.notes) == warns


def test_flags_spare_the_probes_and_drop_the_builders_cpu(machine, planned):
    machine.nvidia_smi("470.82.01", K80)
    calls = machine.bin / "nvidia-smi.calls"
    found = planned(arch=["P100"], driver="R450")
    assert (found.driver, found.cpu, found.glibcxx, calls.exists()) == ("450", None, None, False)
    load_module(machine)
    assert (planned(arch=["P100"]).driver, calls.exists()) == ("440.100", False)
    assert planned(python="3.10").cpu
    assert calls.exists()


def test_a_profile_saved_on_a_gpu_node_plans_on_a_login_node(machine, mlkiln, tmp_path):
    machine.nvidia_smi("470.82.01", K80, ('Odd "K80": #2', 0x102D, None))
    described = mlkiln.ok("detect", "--save", "nodes/k80.yaml").data
    assert described["gpus"] == [{"name": "Tesla K80", "sm": "3.7"}, {"name": 'Odd "K80": #2', "sm": "3.7"}]
    assert described["driver"] == "470.82.01"
    assert described["sources"]["gpus"] == "nvidia-smi; the SM from its PCI id"
    saved = target.read_profile(tmp_path / "nodes/k80.yaml")
    assert saved.model_dump(mode="json", exclude={"ptx", "python"}).items() <= described.items()
    machine.program("nvidia-smi", "exit 9")
    plan = mlkiln.ok("plan", "--recipe", "hello-cuda", "--target", "nodes/k80.yaml").data
    assert (plan["sms"], plan["cuda"]["version"]) == (["3.7"], "11.4")


def test_saving_to_a_folder_is_bad_input(machine, mlkiln, tmp_path):
    answer = mlkiln("detect", "--save", tmp_path)
    assert answer.status == 2
    assert "Cannot write" in answer.error
