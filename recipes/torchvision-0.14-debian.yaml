format: 1
extends: torchvision-0.14
require: pytorch-1.13-debian
summary: torchvision 0.14.1 from Debian's source package, built against pytorch-1.13-debian.
proof:
  level: built
  features: [cuda]
  note: Against the wheel of pytorch-1.13-debian, with nvcc 11.2 for sm_35 and glibc 2.17.

sources:
  main:
    debian: {suite: bookworm, package: pytorch-vision, file: pytorch-vision_0.14.1.orig.tar.gz}
    sha256: ced67e1cf1f97e168cdf271851a4d0b6d382ab7936e7bcbb39aaa87239c324b6

estimate: {download_gb: 0.02}
