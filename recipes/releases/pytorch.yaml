# PyTorch's releases. A row is a recipe on top of that of its era, and a release is one on top of its row.
#
# accepts.cuda  From the least that the official wheel's cuda.cmake takes, to the newest of a published build: PyTorch's,
#               conda-forge's or Debian's. 2.6 and 2.8 start where PyTorch's own builds do.
# prefers       `toolkits` starts at the oldest of PyTorch's own builds. Nobody is known to have tried an older one.
# python        RELEASE.md, the wheels' tags, and Spack's py-torch.
# cudnn         cuda.cmake, the README, and Spack's py-torch.
# commit        That of the tag, from Spack's py-torch.
# sha256        Of the archive, which holds the submodules. From EasyBuild's easyconfigs; 2.10.0 from Homebrew.
format: 1
title: PyTorch
git: https://github.com/pytorch/pytorch
archive: https://github.com/pytorch/pytorch/releases/download/vVERSION/pytorch-vVERSION.tar.gz

series:
  "1.5":
    extends: pytorch-cxx14
    proof: {note: "Its CPU checks pass on the official 1.5.1 wheel."}
    # cuDNN 8 keeps its version in a header that this release does not read.
    accepts: {cuda: ">=9.2,<=10.2", gcc: "<=8", python: ">=3.7,<=3.8", cudnn: "7"}
    releases:
      "1.5.0": {commit: 4ff3872a2099993bf7e8c588f7182f3df777205b}
      "1.5.1": {commit: 3c31d73c875d9a4a6ea8a843b9a0d1b19fbe36f3}
  "1.6":
    extends: pytorch-cxx14
    accepts: {cuda: ">=9.2,<=10.2", python: ">=3.7,<=3.8"}
    prefers: {gcc: "<=9"}
    releases:
      "1.6.0": {commit: b31f58de6fa8bbda5353b3c77d9be4914399724d}
  "1.7":
    extends: pytorch-cxx14
    accepts: {cuda: ">=9.2,<=11.0", python: ">=3.7,<=3.9"}
    prefers: {gcc: "<=9"}
    releases:
      "1.7.0": {commit: e85d494707b835c12165976b8442af54b9afcb26, accepts: {python: ">=3.7,<=3.8"}}
      "1.7.1": {commit: 57bffc3a8e4fee0cce31e1ff1f662ccf7b16db57}
  "1.8":
    extends: pytorch-cxx14
    accepts: {cuda: ">=9.2,<=11.1", python: ">=3.7,<=3.9"}
    prefers: {toolkits: ">=10.1", gcc: "<=9"}
    releases:
      "1.8.0": {commit: 37c1f4a7fef115d719104e871d0cf39434aa9d56}
      "1.8.1": {commit: 56b43f4fec1f76953f15a627694d4bba34588969}
      "1.8.2": {commit: e0495a7aa104471d95dc85a1b8f6473fbcc427a8}
  "1.9":
    extends: pytorch-cxx14
    accepts: {cuda: ">=9.2,<=11.2", python: ">=3.7,<=3.9"}
    prefers: {toolkits: ">=10.2", gcc: "<=9"}
    releases:
      "1.9.0": {commit: d69c22dd61a2f006dcfe1e3ea8468a3ecaf931aa}
      "1.9.1": {commit: dfbd030854359207cb3040b864614affeace11ce}
  "1.10":
    extends: pytorch-cxx14
    accepts: {cuda: ">=10.2,<=11.3", python: ">=3.7,<=3.9"}
    prefers: {gcc: "<=9"}
    releases:
      "1.10.0": {commit: 36449ea93134574c2a22b87baad3de0bf8d64d42}
      "1.10.1": {commit: 302ee7bfb604ebef384602c56e3853efed262030}
      "1.10.2": {commit: 71f889c7d265b9636b93ede9d651c0a9c4bee191}
  "1.11":
    extends: pytorch-cxx14
    accepts: {cuda: ">=10.2,<=11.5", python: ">=3.7,<=3.10"}
    prefers: {gcc: "<=9"}
    releases:
      "1.11.0": {commit: bc2c6edaf163b1a1330e37a6e34caf8c553e4755}
  "1.12":
    extends: pytorch-cxx14
    accepts: {cuda: ">=10.2,<=11.6", python: ">=3.7,<=3.10"}
    prefers: {gcc: "<=9"}
    releases:
      "1.12.0": {sha256: 46eff236370b759c427b03ff535c3597099043e8e467b8f81f9cd4b258a7a321}
      "1.12.1": {sha256: 031c71073db73da732b5d01710220564ce6dd88d812ba053f0cc94296401eccb}
  "1.13":
    extends: pytorch-cxx14
    summary: PyTorch 1.13, the last for CUDA 10.2.
    proof: {note: Shares all but its sources and some switches with pytorch-1.13-debian.}
    accepts: {cuda: ">=10.2,<=11.8", python: ">=3.7,<=3.10"}
    features:
      shortcuts: {default: true, summary: "Compiles files in groups, unrolls less, and leaves out kernels that a named CPU cannot run."}
    releases:
      "1.13.0": {commit: 7c98e70d44abc7a1aead68b6ea6c8adc8c554db5}
      "1.13.1": {sha256: dbc229ee9750b02b514937d017744443a269ea0241ed3f32b9af0703589d25d4}
  "2.0":
    extends: pytorch-cxx17
    accepts: {cuda: ">=11.0,<=11.8", gcc: "<=11", python: ">=3.8,<=3.11", cudnn: "8"}
    prefers: {toolkits: ">=11.7"}
    releases:
      "2.0.0": {commit: c263bd43e8e8502d4726643bc6fd046f0130ac0e}
      "2.0.1": {sha256: 9c564ca440265c69400ef5fdd48bf15e28af5aa4bed84c95efaad960a6699998}
  "2.1":
    extends: pytorch-cxx17
    accepts: {cuda: ">=11.0,<=12.1", python: ">=3.8,<=3.11", cudnn: "8"}
    prefers: {toolkits: ">=11.8", gcc: "<=11"}
    releases:
      "2.1.0": {commit: 7bcf7da3a268b435777fe87c7794c382f444e86d}
      "2.1.1": {commit: 4c55dc50355d5e923642c59ad2a23d6ad54711e7}
      "2.1.2": {sha256: 85effbcce037bffa290aea775c9a4bad5f769cb229583450c40055501ee1acd7}
  "2.2":
    extends: pytorch-cxx17
    accepts: {cuda: ">=11.0,<=12.1", python: ">=3.8,<=3.12", cudnn: "8"}
    prefers: {toolkits: ">=11.8", gcc: "<=11"}
    releases:
      "2.2.0": {commit: 8ac9b20d4b090c213799e81acf48a55ea8d437d6}
      "2.2.1": {commit: 6c8c5ad5eaf47a62fafbb4a2747198cbffbf1ff0}
      "2.2.2": {commit: 39901f229520a5256505ec24782f716ee7ddc843}
  "2.3":
    extends: pytorch-cxx17
    accepts: {cuda: ">=11.0,<=12.1", python: ">=3.8,<=3.12", cudnn: ">=8.5,<=9.0"}
    prefers: {toolkits: ">=11.8", gcc: "<=11"}
    releases:
      "2.3.0": {sha256: 69579513b26261bbab32e13b7efc99ad287fcf3103087f2d4fdf1adacd25316f}
      "2.3.1": {commit: 63d5e9221bedd1546b7d364b5ce4171547db12a9}
  "2.4":
    extends: pytorch-cxx17
    accepts: {cuda: ">=11.0,<=12.4", python: ">=3.8,<=3.12"}
    prefers: {toolkits: ">=11.8", gcc: "<=11"}
    releases:
      "2.4.0": {commit: d990dada86a8ad94882b5c23e859b88c0c255bda}
      "2.4.1": {commit: ee1b6804381c57161c477caa380a840a84167676}
  "2.5":
    extends: pytorch-cxx17
    accepts: {cuda: ">=11.0,<=12.6", python: ">=3.9,<=3.13"}
    prefers: {toolkits: ">=11.8", gcc: "<=11"}
    releases:
      "2.5.0": {commit: 32f585d9346e316e554c8d9bf7548af9f62141fc}
      "2.5.1": {commit: a8d6afb511a69687bbb2b7e88a3cf67917e1697e}
  "2.6":
    extends: pytorch-cxx17
    summary: PyTorch 2.6, with the float16 matrix-vector crash fixed.
    proof: {note: Shares all but its sources and some switches with pytorch-2.6-debian.}
    # GCC 13 rejects a cast to _Float16 in the bundled XNNPACK (google/XNNPACK#7489), on a CPU with F16C.
    accepts: {cuda: ">=11.8,<=12.6", gcc: ">=9.4,<=12", python: ">=3.9,<=3.13"}
    releases:
      "2.6.0": {sha256: 3005690eb7b083c443a38c7657938af63902f524ad87a6c83f1aca38c77e3b57}
  "2.7":
    extends: pytorch-cxx17
    accepts: {cuda: ">=11.0,<=12.8", python: ">=3.9,<=3.13"}
    prefers: {toolkits: ">=11.8", gcc: "<=12"}
    releases:
      "2.7.0": {commit: 134179474539648ba7dee1317959529fbd0e7f89}
      "2.7.1": {sha256: 5befd2e540fd55ce4782d0ca7610ce5b572d756d7ea38090ef0f3c7c428fb20f}
  "2.8":
    extends: pytorch-cxx17
    accepts: {cuda: ">=12.6,<=12.9", gcc: ">=9.4,<=14", python: ">=3.9,<=3.13"}
    prefers: {gcc: "<=13"}
    releases:
      "2.8.0": {commit: ba56102387ef21a3b04b357e5b183d48f0afefc7}
  "2.9":
    extends: pytorch-cxx17
    accepts: {cuda: ">=12.0,<=13.0", python: ">=3.10,<=3.14"}
    prefers: {toolkits: ">=12.6", gcc: "<=13"}
    releases:
      "2.9.0": {commit: 0fabc3ba44823f257e70ce397d989c8de5e362c1}
      "2.9.1": {sha256: e17504700ebc4c87f9b57059df1c4d790b769458c04db144c7a92aea90f2c92b}
  "2.10":
    extends: pytorch-cxx17
    accepts: {cuda: ">=12.0,<=13.0", python: ">=3.10,<=3.14"}
    prefers: {toolkits: ">=12.6", gcc: "<=13"}
    releases:
      "2.10.0": {sha256: fa8ccbe87f83f48735505371c1c313b4aa6db400b0ae4f8a02844d1e150c695f}
  "2.11":
    extends: pytorch-cxx17
    accepts: {cuda: ">=12.0,<=13.0", python: ">=3.10,<=3.14"}
    prefers: {toolkits: ">=12.6", gcc: "<=13"}
    releases:
      "2.11.0": {commit: 70d99e998b4955e0049d13a98d77ae1b14db1f45}
  "2.12":
    extends: pytorch-cxx20
    accepts: {cuda: ">=12.1,<=13.2", python: ">=3.10,<=3.14"}
    prefers: {toolkits: ">=12.6"}
    releases:
      "2.12.0": {commit: 0d62256a2b23365f8e1604297eb23a6545102aa8}
      "2.12.1": {commit: 7269437d655783a26cba32aa88195b741ff496aa}
  "2.13":
    extends: pytorch-cxx20
    accepts: {cuda: ">=12.1,<=13.2", python: ">=3.10,<=3.15"}
    prefers: {toolkits: ">=12.6"}
    releases:
      "2.13.0": {commit: cf30153c4c131c8164ee7798e5022d810682e2cb}
  "2.14":
    extends: pytorch-scikit-build
    accepts: {cuda: ">=12.6,<=13", python: ">=3.10,<=3.15", cudnn: ">=9"}
    releases:
      "2.14.0": {commit: 2b3ec34829036a65cd9d1398ea72a0167dc37470}
      "2.14.1": {commit: 5c4886908584029761b579af026dcfb627c84070}
