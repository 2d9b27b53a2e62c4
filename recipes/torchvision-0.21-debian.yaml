format: 1
extends: torchvision-0.21
require: pytorch-2.6-debian
summary: torchvision 0.21.0 from Debian's source package, built against pytorch-2.6-debian.
proof:
  level: built
  features: [cuda]
  note: Against pytorch-2.6-debian, with nvcc 12.4 for sm_60 and glibc 2.17.

sources:
  main:
    debian: {suite: trixie, package: pytorch-vision, file: pytorch-vision_0.21.0.orig.tar.gz}
    sha256: 0a4a967bbb7f9810f792cd0289a07fb98c8fb5d1303fae8b63e3a6b05d720058

estimate: {download_gb: 0.02}
