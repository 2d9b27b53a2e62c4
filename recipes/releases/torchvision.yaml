# torchvision's releases. The checksums, and the PyTorch of each, are from Spack's py-torchvision.
format: 1
title: torchvision
archive: https://github.com/pytorch/vision/archive/refs/tags/vVERSION.tar.gz

series:
  "0.6":
    extends: torchvision-base
    releases:
      "0.6.0": {require: pytorch-1.5.0, sha256: 02de11b3abe6882de4032ce86dab9c7794cbc84369b44d04e667486580f0f1f7}
      "0.6.1": {require: pytorch-1.5, sha256: 8173680a976c833640ecbd0d7e6f0a11047bf8833433e2147180efc905e48656}
  "0.7":
    extends: torchvision-base
    releases:
      "0.7.0": {require: pytorch-1.6, sha256: fa0a6f44a50451115d1499b3f2aa597e0092a07afce1068750260fa7dd2c85cb}
  "0.8":
    extends: torchvision-base
    releases:
      "0.8.1": {require: pytorch-1.7.0, sha256: c46734c679c99f93e5c06654f4295a05a6afe6c00a35ebd26a2cce507ae1ccbd}
      "0.8.2": {require: pytorch-1.7, sha256: 9a866c3c8feb23b3221ce261e6153fc65a98ce9ceaa71ccad017016945c178bf}
  "0.9":
    extends: torchvision-base
    releases:
      "0.9.0": {require: pytorch-1.8.0, sha256: 9351ed92aded632f8c7f59dfadac13c191a834babe682f5785ea47e6fcf6b472}
      "0.9.1": {require: pytorch-1.8.1, sha256: 79964773729880e0eee0e6af13f336041121d4cc8491a3e2c0e5f184cac8a718}
      "0.9.2": {require: pytorch-1.8, sha256: b41fc99bbf18450750bcd1804393e7c09dc8d4873c6b7e544b11c70fda59cbc8}
  "0.10":
    extends: torchvision-base
    releases:
      "0.10.0": {require: pytorch-1.9.0, sha256: 82bb2c2b03d8a65f4ea74bb0ee5566b0876a1992aceefb1e11475c7b5d2e857b}
      "0.10.1": {require: pytorch-1.9, sha256: 4d595cf0214c8adc817f8e3cd0043a027b52b481e05d67b04f4947fcb43d4277}
  "0.11":
    extends: torchvision-base
    releases:
      "0.11.1": {require: pytorch-1.10.0, sha256: 32a06ccf755e4d75006ce03701f207652747a63dbfdf65f0f20a1b6f93a2e834}
      "0.11.2": {require: pytorch-1.10.1, sha256: 55689c57c29f82438a133d0af3315991037be59c8e02471bdcaa31731154a714}
      "0.11.3": {require: pytorch-1.10, sha256: b4c51d27589783e6e6941ecaa67b55f6f41633874ec37f80b64a0c92c3196e0c}
  "0.12":
    extends: torchvision-base
    releases:
      "0.12.0": {require: pytorch-1.11, sha256: 99e6d3d304184895ff4f6152e2d2ec1cbec89b3e057d9c940ae0125546b04e91}
  "0.13":
    extends: torchvision-base
    releases:
      "0.13.0": {require: pytorch-1.12.0, sha256: 2fe9139150800820d02c867a0b64b7c7fbc964d48d76fae235d6ef9215eabcf4}
      "0.13.1": {require: pytorch-1.12, sha256: c32fab734e62c7744dadeb82f7510ff58cc3bca1189d17b16aa99b08afc42249}
  "0.14":
    extends: torchvision-base
    releases:
      "0.14.0": {require: pytorch-1.13.0, sha256: be1621c85c56eb40537cb74e6ec5d8e58ed8b69f8374a58bcb6ec413cb540c8b}
      "0.14.1": {require: pytorch-1.13, sha256: ced67e1cf1f97e168cdf271851a4d0b6d382ab7936e7bcbb39aaa87239c324b6}
  "0.15":
    extends: torchvision-base
    releases:
      "0.15.1": {require: pytorch-2.0.0, sha256: 689d23d4ebb0c7e54e8651c89b17155b64341c14ae4444a04ca7dc6f2b6a0a43}
      "0.15.2": {require: pytorch-2.0, sha256: 1efcb80e0a6e42c54f07ee16167839b4d302aeeecc12839cc47c74b06a2c20d4}
  "0.16":
    extends: torchvision-base
    releases:
      "0.16.0": {require: pytorch-2.1.0, sha256: 79b30b082237e3ead21e74587cedf4a4d832f977cf7dfeccfb65f67988b12ceb}
      "0.16.1": {require: pytorch-2.1.1, sha256: d31fe52e4540750c8d372b0f38f1bfa81d8261193f2c2c06577332831d203c50}
      "0.16.2": {require: pytorch-2.1, sha256: 8c1f2951e98d8ada6e5a468f179af4be9f56d2ebc3ab057af873da61669806d7}
  "0.17":
    extends: torchvision-base
    releases:
      "0.17.0": {require: pytorch-2.2.0, sha256: 55e395d5c7d9bf7658c82ac633cac2224aa168e1bfe8bb5b2b2a296c792a3500}
      "0.17.1": {require: pytorch-2.2.1, sha256: a01c7bce4098c41b62cd3a08d87569113e25d12994b1370f0fd5f531952b6cef}
      "0.17.2": {require: pytorch-2.2, sha256: 0f9304acd77aafb7cfaf3fd5e318b2986ecc73547394b971d710eacd59f3e78e}
  "0.18":
    extends: torchvision-base
    releases:
      "0.18.0": {require: pytorch-2.3.0, sha256: 3e61cbac33986a862a59cd733fd65da8b2c2a6160a66556cfa0e850f62fd43c7}
      "0.18.1": {require: pytorch-2.3, sha256: 347d472a9ceecc44e0bee1eda140d63cfaffc74a54ec07d4b98da7698ce75516}
  "0.19":
    extends: torchvision-base
    releases:
      "0.19.0": {require: pytorch-2.4.0, sha256: 4c499d0a412b5a21d55ac3c0a37e80ecd7e1f002f2a7b6b3b38a2de2544acbb6}
      "0.19.1": {require: pytorch-2.4, sha256: 083e75c467285595ec3eb3c7aa8493c19e53d7eb42f13046fb56a07c8897e5a8}
  "0.20":
    extends: torchvision-base
    releases:
      "0.20.0": {require: pytorch-2.5.0, sha256: b59d9896c5c957c6db0018754bbd17d079c5102b82b9be0b438553b40a7b6029}
      "0.20.1": {require: pytorch-2.5, sha256: 7e08c7f56e2c89859310e53d898f72bccc4987cd83e08cfd6303513da15a9e71}
  "0.21":
    extends: torchvision-base
    releases:
      "0.21.0": {require: pytorch-2.6, sha256: 0a4a967bbb7f9810f792cd0289a07fb98c8fb5d1303fae8b63e3a6b05d720058}
  "0.22":
    extends: torchvision-base
    releases:
      "0.22.0": {require: pytorch-2.7.0, sha256: 83ed8855cdfb138aba6f116f8fd8da8b83463170dad67a70f60327915ed12014}
      "0.22.1": {require: pytorch-2.7, sha256: fa1b0a58e13c08329bcff8d52607b4e25944fd074c01dee1b501c8158fadcdec}
  "0.23":
    extends: torchvision-base
    releases:
      "0.23.0": {require: pytorch-2.8, sha256: db5a91569e5eb4a3b02e9eaad6080335f5ae3824890a697f5618541999f04027}
  "0.24":
    extends: torchvision-base
    releases:
      "0.24.0": {require: pytorch-2.9.0, sha256: f799cdd1d67a3edbcdc6af8fb416fe1b019b512fb426c0314302cd81518a0095}
      "0.24.1": {require: pytorch-2.9, sha256: 071da2078600bfec4886efab77358c9329abfedcf1488b05879b556cb9b84ba7}
  "0.25":
    extends: torchvision-base
    releases:
      "0.25.0": {require: pytorch-2.10, sha256: a7ac1b3ab489d71f6e27edfad1e27616e4b8a9b1517e60fce4a950600d3510e8}
  "0.26":
    extends: torchvision-base
    releases:
      "0.26.0": {require: pytorch-2.11, sha256: fb95b6b78b3801c4d4d6332f7a5a0b6c624588e1b39e0d6fa145227b0c749403}
  "0.27":
    extends: torchvision-base
    releases:
      "0.27.0": {require: pytorch-2.12.0, sha256: 04c588d80e63903e1e4444db8a1c32dc56e4080ed48782555e1d00752d6edb17}
  "0.28":
    extends: torchvision-base
    releases:
      "0.28.0": {require: pytorch-2.13, sha256: ecc4451241c8eeadc0c88213bd65c7932c9622d1d0034254b938f25362283ee9}
