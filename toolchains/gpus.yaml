# GPUs. Sources: NVIDIA's list of CUDA GPUs (developer.nvidia.com/cuda-gpus) and its driver support schedule; the
# PCI ID Repository (pci-ids.ucw.cz, 2026.10.24), which names the chip in each card. The chip fixes the SM:
#   GF100 GF110 2.0; other GF 2.1; GK104 GK106 GK107 3.0; GK110 GK208 3.5; GK210 3.7; GM10x 5.0; GM20x 5.2;
#   GP100 6.0; other GP 6.1; GV100 7.0; TU 7.5; GA100 8.0; other GA 8.6; AD 8.9; GH100 9.0; GB100 10.0; GB110 10.3;
#   GB202 to GB207 12.0; GB20B 12.1.

generations:
  - {name: Fermi, sms: ["2.0", "2.1"], range: "2"}
  - {name: Kepler, sms: ["3.5", "3.7"], range: "3", last_driver: "470"}
  - {name: Maxwell, sms: ["5.0", "5.2"], range: "5", last_driver: "580"}
  - {name: Pascal, sms: ["6.0", "6.1"], range: "6", last_driver: "580"}
  - {name: Volta, sms: ["7.0"], range: ">=7.0,<=7.2", last_driver: "580"}
  - {name: Turing, sms: ["7.5"], range: "7.5"}
  - {name: Ampere, sms: ["8.0", "8.6"], range: ">=8.0,<=8.8"}
  - {name: Ada, sms: ["8.9"], range: "8.9"}
  - {name: Hopper, sms: ["9.0"], range: "9"}
  - {name: Blackwell, sms: ["10.0", "12.0"], range: ">=10"}

# Jetson chips run only the machine code built for exactly them.
exact_only: ["3.2", "5.3", "6.2", "7.2", "8.7"]

# These SMs and cards come only in one package with an Arm CPU: Jetson and DRIVE modules, and NVIDIA's Grace superchips.
beside_arm: ["3.2", "5.3", "6.2", "7.2", "8.7", "11.0", "12.1", GH200, GB200, GB300]

# The longest name wins, and what follows it does not matter: K40 stands for K40m, and GTX 780M needs its own entry
# only because it is not the chip of the GTX 780. A name under several SMs is ambiguous, and is never guessed.
cards:
  "2.0": [C2050, C2070, C2075, M2050, M2070, M2075, M2090, Quadro 4000, Quadro 5000, Quadro 6000, GTX 465, GTX 470,
    GTX 480, GTX 570, GTX 580, GTX 590]
  "2.1": [Quadro 600, Quadro 2000, Quadro 1000M, Quadro 3000M, Quadro 4000M, NVS 310, NVS 315, GT 430, GT 440, GT 520,
    GT 610, GT 620, GT 630, GT 635M, GT 640, GT 720M, GT 730, GTS 450, GTX 460, GTX 470M, GTX 550, GTX 560, GTX 570M,
    GTX 580M, GTX 670M, GTX 675M]
  "3.0": [K8, K10, GRID K1, GRID K2, GRID K100, GRID K140Q, GRID K200, GRID K240Q, GRID K260Q, K340, K520, Quadro 410,
    K420, K600, K2000, K4000, K4200, K5000, K500M, K1000M, K1100M, K2100M, K3000M, K3100M, K4100M, K5100M, NVS 510,
    GT 630, GT 640, GT 645M, GT 650M, GT 730, GT 740, GT 740M, GT 745M, GT 750M, GT 755M, GTX 645, GTX 650, GTX 660,
    GTX 670, GTX 675MX, GTX 680, GTX 690, GTX 760, GTX 765M, GTX 770, GTX 775M, GTX 780M, GTX 860M, GTX 870M, GTX 880M]
  "3.5": [K20, K40, K5200, K6000, K510M, K610M, GT 630, GT 635, GT 640, GT 710, GT 720, GT 720M, GT 730, GT 735M,
    GT 740M, 910M, 920M, GTX 780, GTX TITAN, TITAN Black, TITAN Z]
  "3.7": [K80]
  "5.0": [M10, K620, K1200, K2200, M500M, M520, M600M, M620, M1000M, M1200, M2000M, NVS 810, 830M, 840M, 845M, 920MX,
    930M, 930MX, 940M, 940MX, 945M, MX110, MX130, GTX 745, GTX 750, GTX 850M, GTX 860M, GTX 950M, GTX 960M]
  "5.2": [M4, M6, M40, M60, M2000, M2200, M3000M, M4000, M5000, M5500, M6000, GTX 950, GTX 960, GTX 965M, GTX 970,
    GTX 980, GTX TITAN X, TITAN X, TITAN X Maxwell]
  "5.3": [Jetson Nano, TX1, Tegra X1]
  "6.0": [P100, GP100]
  "6.1": [P4, P6, P10, P40, P102, P104, P106, P400, P500, P520, P600, P620, P1000, P2000, P2200, P3000, P3200, P4000,
    P4200, P5000, P5200, P6000, MX150, MX230, MX250, MX330, MX350, GT 1010, GT 1030, GTX 1050, GTX 1060, GTX 1070,
    GTX 1080, TITAN X, TITAN X Pascal, TITAN Xp]
  "6.2": [TX2, Tegra X2]
  "7.0": [V100, GV100, PG500, PG503, TITAN V]
  "7.2": [Xavier, AGX Xavier]
  "7.5": [T4, T10, T40, T400, T500, T550, T600, T1000, T1200, T2000, Quadro RTX 3000, Quadro RTX 4000, Quadro RTX 5000,
    Quadro RTX 6000, GRID RTX 6000, RTX 3000, RTX 4000, RTX 5000, RTX 6000, RTX 8000, MX450, MX550, GTX 1630, GTX 1650,
    GTX 1660, RTX 2060, RTX 2070, RTX 2080, TITAN RTX, CMP 30HX, CMP 40HX, CMP 50HX]
  "8.0": [A30, A100, A800, AX800, PG506, CMP 170HX]
  "8.6": [A2, A10, A16, A40, A400, A500, A1000, A2000, A3000, A4000, A4500, A5000, A5500, A6000, MX570, RTX 2050,
    RTX 3050, RTX 3060, RTX 3070, RTX 3080, RTX 3090, CMP 70HX, CMP 90HX]
  "8.7": [Orin, AGX Orin]
  "8.9": [L2, L4, L20, L40, RTX 500 Ada, RTX 1000 Ada, RTX 2000 Ada, RTX 2000E Ada, RTX 3000 Ada, RTX 3500 Ada,
    RTX 4000 Ada, RTX 4000 SFF Ada, RTX 4500 Ada, RTX 5000 Ada, RTX 5880, RTX 5880 Ada, RTX 6000 Ada, RTX 3000,
    RTX 4000, RTX 5000, RTX 6000, RTX 3050 A, RTX 4050, RTX 4060, RTX 4070, RTX 4080, RTX 4090]
  "9.0": [H20, H100, H200, H800, GH200]
  "10.0": [B200, GB200]
  "10.3": [B300, GB300]
  "11.0": [Thor, AGX Thor]
  "12.0": [RTX PRO 500, RTX PRO 1000, RTX PRO 2000, RTX PRO 3000, RTX PRO 4000, RTX PRO 4500, RTX PRO 5000,
    RTX PRO 6000, RTX 6000 PRO, RTX 6000 Blackwell, RTX 6000D, RTX 5050, RTX 5060, RTX 5070, RTX 5080, RTX 5090]
  "12.1": [GB10, DGX Spark]

# Ranges of PCI device ids (vendor 10de), for a machine with no driver and for names that are ambiguous.
pci:
  "2.0": [06c0-06df, 1080-109b]
  "2.1": [0dc0-0e3b, 0f00-0f06, 1040-107d, 1140-1140, 1200-1251]
  "3.0": [0fc0-0fff, 1180-11ff]
  "3.5": [1001-102a, 102e-103f, 1280-12ba]
  "3.7": [102d-102d]
  "5.0": [1340-13bd, 174d-179c]
  "5.2": [13c0-1436, 1613-1676, 17c2-17fd]
  "6.0": [15c2-15ff, 1725-172f]
  "6.1": [1b00-1d56]
  "7.0": [1d81-1df6]
  "7.5": [1e02-1ff9, 2182-21d1]
  "8.0": [2080-20ff]
  "8.6": [2200-223f, 2414-25fb]
  "8.9": [2681-28f8]
  "9.0": [2302-23f0]
  "10.0": [2900-297e]
  "10.3": [3180-31fe]
  "12.0": [2b85-2c19, 2c31-2c79, 2d04-2d19, 2d30-2df9, 2f04-2f58]
  "12.1": [2e02-2e2a]
