# cuDNN and NCCL. Of the rows that fit the recipe, the toolkit, the SMs and glibc, the planner takes one that leaves the
# result's glibc floor alone, then one that conda-forge has, then the newest. NVIDIA's archives are in downloads.yaml.
#
# cuda, glibc  The dependencies of conda-forge's packages.
# sms          cuDNN: NVIDIA's support matrices and nixpkgs' cudnn.nix. NCCL: the defaults in its makefiles/common.mk.
# parts        The toolkit's libraries that its files link or name.

cudnn:
  - {version: "7.6.5", cuda: ">=9.2,<=10.2", sms: "<=7.5", parts: [nvrtc]}
  - {version: "8.4.1", cuda: "11", sms: ">=3.5,<=8.9", parts: &parts [cublas, nvrtc]}
  - {version: "8.7.0", cuda: "11", sms: ">=3.5,<=9.0", conda: false, parts: *parts}  # the last for Kepler
  - {version: "8.9.7", cuda: ">=11,<=12", sms: ">=5.0,<=9.0", parts: *parts}
  - {version: "9.2.0", cuda: "12", sms: ">=5.0,<=9.0", conda: false, parts: *parts}
  - {version: "9.2.1", cuda: "11", sms: ">=5.0,<=9.0", parts: *parts}
  - {version: "9.10.2", cuda: "12", sms: ">=5.0", glibc: "2.28", parts: *parts}  # the last known to run on Maxwell to Volta
  - {version: "9.20.0", cuda: "13", sms: ">=7.5", glibc: "2.28", parts: *parts}

nccl:
  # conda-forge's feedstock has built for these two toolkits, but none of those packages has been seen to resolve.
  - {version: "2", cuda: ">=9.2,<=10.0", sms: ">=3.5,<=7.5", seen: false}
  - {version: "2.7.8", cuda: "10.1", sms: ">=3.5,<=7.5"}
  - {version: "2.14.3", cuda: "10.2", sms: ">=3.5,<=7.5"}
  - {version: "2.9.9", cuda: "11.0", sms: ">=3.5,<=8.9"}
  - {version: "2.11.4", cuda: "11.1", sms: ">=3.5,<=8.9"}
  - {version: "2.14.3", cuda: ">=11.2,<=11.7", sms: ">=3.5,<=8.9"}
  - {version: "2.22.3", cuda: "11.8", sms: ">=3.5,<=9.0"}
  - {version: "2.26.5", cuda: "12", sms: ">=5.0,<=9.0"}
  - {version: "2.29.3", cuda: "12", sms: ">=5.0", glibc: "2.28"}
  - {version: "2.29.3", cuda: "13", sms: ">=7.5", glibc: "2.28"}
