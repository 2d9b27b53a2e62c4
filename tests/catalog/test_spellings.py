"""The expected SMs are model-labelled from the chip of each card."""

import pytest

from mlkiln.base.errors import BadInput
from mlkiln.catalog.cards import sm_of_pci_id, sms_of_card
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.spellings import known_sm, parse_architectures, parse_cuda

CATALOG = load_catalog()
NAMES = {
    "2.0": "Tesla M2090; Quadro 6000; Tesla C2075",
    "3.0": "Tesla K10.G2.8GB; GRID K520; GeForce GTX 770; GeForce GTX 780M; Quadro K2000D; GRID K240Q; Quadro K600",
    "3.5": "Tesla K40m; Tesla K20Xm; Tesla K20c; GeForce GTX 780 Ti; GeForce GTX TITAN; GeForce GTX TITAN Black; "
    "Quadro K6000; k40m; 780ti; titanblack",
    "3.7": "Tesla K80; k80; teslak80",
    "5.0": "GeForce GTX 750 Ti; Quadro K620; Quadro K1200; Quadro K2200; Quadro M2000M; GRID M10-1B; GeForce 940MX; "
    "GeForce GTX 960M; GeForce MX130",
    "5.2": "GeForce GTX TITAN X; Tesla M40 24GB; Quadro M4000; Quadro M2000; GRID M60-8Q; Quadro M6000 24GB; 980ti; "
    "gtxtitanx; GeForce GTX 980M",
    "5.3": "Jetson Nano; NVIDIA Tegra X1",
    "6.0": "Tesla P100-PCIE-16GB; Tesla P100-SXM2-16GB; Quadro GP100; p100; GRID P100-4Q; tesla_p100-pcie-12gb",
    "6.1": "TITAN X (Pascal); NVIDIA TITAN Xp; titanxp; GTX TITAN Xp; 1080ti; gtx1080ti; Tesla P4; GRID P40-24Q; "
    "Quadro P400; Quadro P1000; Quadro P6000; GeForce GTX 1060 6GB; GeForce GTX 1070 with Max-Q Design; P106-100",
    "7.0": "Tesla V100S-PCIE-32GB; Tesla V100-SXM2-32GB-LS; v100_32gb; v100l; GRID V100D-32C; TITAN V; titanv; "
    "Quadro GV100; Tesla PG500-216; gpu:v100:4",
    "7.5": "Tesla T4; NVIDIA T4G; GRID T4-16Q; NVIDIA T400 4GB; Quadro RTX 6000; GRID RTX6000P-6Q; rtx2080ti; "
    "2080Ti; NVIDIA GeForce GTX 1660 SUPER; TITAN RTX; titanrtx; quadro_rtx_8000; geforce_rtx_2080_ti",
    "8.0": "A100-SXM4-40GB; NVIDIA A100 80GB PCIe; a100_1g.5gb; NVIDIA A100-SXM4-40GB MIG 1g.5gb; NVIDIA A30; "
    "GRID A100D-7-80C; NVIDIA A800-SXM4-80GB; nvidia_a100_80gb_pcie_3g.40gb; NVIDIA PG506-232",
    "8.6": "NVIDIA A10G; NVIDIA A10-24Q; NVIDIA RTX A1000 Laptop GPU; NVIDIA A40; NVIDIA RTX A4000; rtxa6000; 3090; "
    "rtx3090; NVIDIA GeForce RTX 3050 Ti Laptop GPU; NVIDIA GeForce RTX 2050; NVIDIA RTXA6000-48Q; NVIDIA A2",
    "8.7": "Jetson Orin Nano; Jetson AGX Orin",
    "8.9": "NVIDIA L4; NVIDIA L40S; NVIDIA RTX 6000 Ada Generation; NVIDIA RTX 4000 SFF Ada Generation; rtx6000ada; "
    "NVIDIA RTX6000-Ada-48Q; NVIDIA GeForce RTX 4090 D; NVIDIA GeForce RTX 3050 A Laptop GPU; 6000ada; 4090",
    "9.0": "NVIDIA H100 NVL; NVIDIA H100 80GB HBM3; NVIDIA GH200 480GB; NVIDIA GH200 144G HBM3e; NVIDIA H20-3e; "
    "h100_1g.10gb; NVIDIA H100XM-80C; NVIDIA H800 PCIe",
    "10.0": "NVIDIA B200; NVIDIA GB200",
    "10.3": "NVIDIA B300 SXM6 AC",
    "12.0": "NVIDIA GeForce RTX 5090; NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition; rtx_pro_6000; "
    "rtxpro6000; NVIDIA RTX 6000D; 5070ti",
    "12.1": "NVIDIA GB10; DGX Spark",
}
CARDS = [(name, sm) for sm, names in NAMES.items() for name in names.split("; ")]


@pytest.mark.parametrize(("name", "sm"), CARDS)
def test_a_name_gives_its_sm_alone_and_between_others_in_a_list(name, sm):
    assert sms_of_card(name, CATALOG) == (sm,)
    assert set(parse_architectures(f"sm_62 {name} 7.2 {name.upper()} T4", CATALOG).sms) == {"6.2", "7.2", "7.5", sm}


def test_every_name_in_the_table_finds_itself_and_a_known_sm():
    for sm, names in CATALOG.gpus.cards.items():
        assert known_sm(sm, CATALOG) == sm
        assert [name for name in names if sm not in sms_of_card(name, CATALOG)] == []


@pytest.mark.parametrize("name", ["GeForce GT 730", "GeForce GT 640", "titanx", "RTX 6000", "rtx5000", "GTX 860M"])
def test_a_name_of_several_chips_is_not_guessed(name):
    with pytest.raises(BadInput, match="different chips"):
        parse_architectures(name, CATALOG)


@pytest.mark.parametrize("name", ["RTX 6090", "A1", "P10000", "Radeon HD 4090", "AMD MI100", "Graphics Device", ""])
def test_an_unknown_name_has_no_sm(name):
    assert sms_of_card(name, CATALOG) == ()


@pytest.mark.parametrize(
    ("device", "sm"),
    [(0x102D, "3.7"), (0x1023, "3.5"), (0x0F02, "2.1"), (0x1287, "3.5"), (0x15F8, "6.0"), (0x1D81, "7.0"),
     (0x20B0, "8.0"), (0x2330, "9.0"), (0x2B85, "12.0"), (0x0020, None), (0xFFFF, None)],
)  # fmt: skip
def test_a_pci_id_gives_its_sm(device, sm):
    assert sm_of_pci_id(device, CATALOG) == sm


@pytest.mark.parametrize(
    ("text", "sms", "ptx"),
    [
        ("6.0 60 sm_60 SM60 compute_60 COMPUTE60 sm 60 sm-60 6_0 p100", "6.0", ""),
        ("sm_86, 70;compute_60 T4;", "6.0 7.0 7.5 8.6", ""),
        ("pascal", "6.0 6.1", ""),
        ("Ada Lovelace HOPPER", "8.9 9.0", ""),
        ("9.0A sm_90 120 100", "9.0 9.0a 10.0 12.0", ""),
        ("7.0 8.6 + ptx", "7.0 8.6", "8.6"),
        ("Pascal+PTX", "6.0 6.1", "6.1"),
        ("RTX 3090 Ti+PTX GTX 1080", "6.1 8.6", "8.6"),
        ("\uff16\uff0e\uff10\uff1b7.0\uff0c7.5\u30018.6\uff0bPTX", "6.0 7.0 7.5 8.6", "8.6"),
        ("\u201c6.0\u200b;7.0\u201d", "6.0 7.0", ""),
        ("['6.0', '7.0']", "6.0 7.0", ""),
        ("70-real;86-virtual", "7.0 8.6", "8.6"),
        ("H100 80 GB", "9.0", ""),
        ("H100 80", "8.0 9.0", ""),
        ("V100/A100 P100+K80", "3.7 6.0 7.0 8.0", ""),
        ("Tesla K80 Tesla V100 1080 3090 GB200", "3.7 6.1 7.0 8.6 10.0", ""),
        ("compute capability 6.1", "6.1", ""),
    ],
)
def test_architecture_lists(text, sms, ptx):
    parsed = parse_architectures(text, CATALOG)
    assert (parsed.sms, parsed.ptx) == (tuple(sms.split()), tuple(ptx.split()))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("99.9", "99.9"),
        ("6.0 pascl", "Pascal"),
        ("foo P100", "foo"),
        ("P100 foo", "foo"),
        ("p100-v100", "p100-v100"),
        ("NVIDIA GeForce RTX 3091", "RTX 3090"),
        ("980", "GTX 980"),
        ("native", "Leave --arch out"),
        ("8.6a", "8.6a"),
        ("+PTX", "Give --arch"),
        (" ; ", "no architecture"),
    ],
)
def test_no_word_of_a_list_is_dropped_in_silence(text, told):
    with pytest.raises(BadInput) as caught:
        parse_architectures(text, CATALOG)
    assert told in " ".join([caught.value.message, *caught.value.suggestions])


@pytest.mark.parametrize(
    ("version", "texts"),
    [
        ("10.2", "10.2;cu102;CU102;cuda10.2;CUDA 10.2;10.2.89;V10.2.89;102;cuda-10-2;cuda/10.2;+cu102;\uff11\uff10.2"),
        ("9.2", "92;cu92;9.2.148"),
        ("11", "11;cu11;CUDA11;11.x;11.*;cuda11x"),
        ("11.0", "11.0;cu110;cudatoolkit=11.0"),
    ],
)
def test_cuda_versions(version, texts):
    assert {parse_cuda(text, CATALOG) for text in texts.split(";")} == {version}


@pytest.mark.parametrize("text", ["12.7", "10.20", "cu", "latest", "99", "1"])
def test_an_unknown_cuda_version_lists_the_known_ones(text):
    with pytest.raises(BadInput) as caught:
        parse_cuda(text, CATALOG)
    assert "11.8" in caught.value.suggestions[-1]
