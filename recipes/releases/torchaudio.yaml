# torchaudio's releases. The commits of the tags, and the PyTorch of each, are from Spack's py-torchaudio.
format: 1
title: torchaudio
git: https://github.com/pytorch/audio

series:
  "0.5":
    extends: torchaudio-base
    releases:
      "0.5.0": {require: pytorch-1.5.0, commit: 09494ea545738538f9db2dceeffe10d421060ee5}
      "0.5.1": {require: pytorch-1.5, commit: 71434798460a4ceca9d42004567ef419c62a612e}
  "0.6":
    extends: torchaudio-base
    releases:
      "0.6.0": {require: pytorch-1.6, commit: f17ae39ff9da0df8f795fef2fcc192f298f81268}
  "0.7":
    extends: torchaudio-base
    releases:
      "0.7.0": {require: pytorch-1.7.0, commit: ac17b64f4daedd45d0495e2512e22eaa6e5b7eeb}
      "0.7.2": {require: pytorch-1.7, commit: a853dff25de36cc637b1f02029343790d2dd0199}
  "0.8":
    extends: torchaudio-base
    releases:
      "0.8.0": {require: pytorch-1.8.0, commit: 099d7883c6b7af1d1c3b416191e5f3edf492e104}
      "0.8.1": {require: pytorch-1.8.1, commit: e4e171a51714b2b2bd79e1aea199c3f658eddf9a}
      "0.8.2": {require: pytorch-1.8, commit: d254d547d183e7203e455de6b99e56d3ffdd4499}
  "0.9":
    extends: torchaudio-base
    releases:
      "0.9.0": {require: pytorch-1.9.0, commit: 33b2469744955e2129c6367457dffe9bb4b05dea}
      "0.9.1": {require: pytorch-1.9, commit: a85b2398722182dd87e76d9ffcbbbf7e227b83ce}
  "0.10":
    extends: torchaudio-base
    releases:
      "0.10.0": {require: pytorch-1.10.0, commit: d2634d866603c1e2fc8e44cd6e9aea7ddd21fe29}
      "0.10.1": {require: pytorch-1.10.1, commit: 4b64f80bef85bd951ea35048c461c8304e7fc4c4}
      "0.10.2": {require: pytorch-1.10, commit: 6f539cf3edc4224b51798e962ca28519e5479ffb}
  "0.11":
    extends: torchaudio-base
    releases:
      "0.11.0": {require: pytorch-1.11, commit: 820b383b3b21fc06e91631a5b1e6ea1557836216}
  "0.12":
    extends: torchaudio-base
    releases:
      "0.12.0": {require: pytorch-1.12.0, commit: 2e1388401c434011e9f044b40bc8374f2ddfc414}
      "0.12.1": {require: pytorch-1.12, commit: 58da31733e08438f9d1816f55f54756e53872a92}
  "0.13":
    extends: torchaudio-base
    releases:
      "0.13.0": {require: pytorch-1.13.0, commit: bc8640b4722abf6587fb4cc2521da45aeb55a711}
      "0.13.1": {require: pytorch-1.13, commit: b90d79882c3521fb3882833320b4b85df3b622f4}
  "2.0":
    extends: torchaudio-base
    releases:
      "2.0.1": {require: pytorch-2.0.0, commit: 3b40834aca41957002dfe074175e900cf8906237}
      "2.0.2": {require: pytorch-2.0, commit: 31de77dad5c89274451b3f5c4bcb630be12787c4}
  "2.1":
    extends: torchaudio-base
    releases:
      "2.1.0": {require: pytorch-2.1.0, commit: 6ea1133706801ec6e81bb29142da2e21a8583a0a}
      "2.1.1": {require: pytorch-2.1.1, commit: db624844f5c95bb7618fe5a5f532bf9b68efeb45}
      "2.1.2": {require: pytorch-2.1, commit: c4c1957d24b423200fd83591d46066135979a5a8}
  "2.2":
    extends: torchaudio-base
    releases:
      "2.2.0": {require: pytorch-2.2.0, commit: 08901ade5d17d3e3cf6fc039cbd601cbd2853686}
      "2.2.1": {require: pytorch-2.2.1, commit: 06ea59c97d56868e487490702d01b3cf59103b9c}
      "2.2.2": {require: pytorch-2.2, commit: cefdb369247668e1dba74de503d4d996124b6b11}
  "2.3":
    extends: torchaudio-base
    releases:
      "2.3.0": {require: pytorch-2.3.0, commit: 952ea7457bcc3ed0669e7741ff23015c426d6322}
      "2.3.1": {require: pytorch-2.3, commit: 3edcf69e78a3c9a3077a11159861422440ec7d4a}
  "2.4":
    extends: torchaudio-base
    releases:
      "2.4.0": {require: pytorch-2.4.0, commit: 69d40773dc4ed86643820c21a8a880e4d074a46e}
      "2.4.1": {require: pytorch-2.4, commit: e8cbe17769796ce963fbc71b8990f1474774e6d2}
  "2.5":
    extends: torchaudio-base
    releases:
      "2.5.0": {require: pytorch-2.5.0, commit: 56bc006d56a0d4960de6a1e0b6340cba4eda05cd}
      "2.5.1": {require: pytorch-2.5, commit: 1661daf10599ca8889f092ec37814fabbe202bb0}
  "2.6":
    extends: torchaudio-base
    releases:
      "2.6.0": {require: pytorch-2.6, commit: d8831425203385077a03c1d92cfbbe3bf2106008}
  "2.7":
    extends: torchaudio-base
    releases:
      "2.7.0": {require: pytorch-2.7.0, commit: 654fee8fd17784271be1637eac1293fd834b4e9a}
      "2.7.1": {require: pytorch-2.7, commit: 95c61b4168fc5133be8dd8c1337d929d066ae6cf}
  "2.8":
    extends: torchaudio-base
    releases:
      "2.8.0": {require: pytorch-2.8, commit: 6e1c7fe9ff6d82b8665d0a46d859d3357d2ebaaa}
  "2.9":
    extends: torchaudio-base
    releases:
      "2.9.0": {require: pytorch-2.9.0, commit: eaa9e4e4dd413dca1084116581dc84fad403db3b}
