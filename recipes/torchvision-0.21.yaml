format: 1
extends: pytorch-extension
require: pytorch-2.6
family: torchvision
version: "0.21.0"
summary: torchvision 0.21.0, built against pytorch-2.6 with its toolchain.
license: BSD-3-Clause
proof:
  level: planned
  note: Its source archive is the same file as that of torchvision-0.21-debian.

omits: [video decoding, JPEG decoding on the GPU]

sources:
  main:
    url: https://github.com/pytorch/vision/archive/refs/tags/v0.21.0.tar.gz
    sha256: 0a4a967bbb7f9810f792cd0289a07fb98c8fb5d1303fae8b63e3a6b05d720058

needs:
  conda: {libjpeg-turbo: "", libpng: "", libwebp-base: "", zlib: ""}
  checks: {pillow: ""}

env:
  BUILD_VERSION: "{{ version }}+{{ cuda.tag if cuda else 'cpu' }}"
  TORCHVISION_INCLUDE: "{{ paths.host }}/include"
  TORCHVISION_LIBRARY: "{{ paths.host }}/lib"
  TORCHVISION_USE_FFMPEG: "0"
  TORCHVISION_USE_NVJPEG: "0"
  TORCHVISION_USE_VIDEO_CODEC: "0"

confirm:
  # Without a library, setup.py only warns.
  defines: {JPEG_FOUND: true, PNG_FOUND: true, WEBP_FOUND: true}

checks:
  reports-the-plan:
    script: |
      import json, os, torchvision
      cuda = json.loads(os.environ["MLKILN_PLAN"])["cuda"]
      number = getattr(torchvision.version, "cuda", None)
      assert (number and f"{number // 1000}.{number % 1000 // 10}") == (cuda and cuda["version"]), number
  nms-on-the-cpu:
    script: |
      import torch, torchvision
      boxes = torch.tensor([[0.0, 0, 10, 10], [1, 1, 11, 11], [20, 20, 30, 30]])
      kept = torchvision.ops.nms(boxes, torch.tensor([0.8, 0.9, 0.7]), 0.5)
      assert kept.tolist() == [1, 2], kept
  decodes-images:
    script: |
      import io, PIL.Image, torch, torchvision
      for kind in ("PNG", "JPEG", "WEBP"):
          file = io.BytesIO()
          PIL.Image.new("RGB", (16, 8), (200, 100, 50)).save(file, kind)
          image = torchvision.io.decode_image(torch.tensor(list(file.getvalue()), dtype=torch.uint8))
          assert image.shape == (3, 8, 16), (kind, image.shape)
          assert (image[:, 4, 8] - torch.tensor([200, 100, 50])).abs().max() < 6, (kind, image[:, 4, 8])
  nms-on-the-gpu:
    when: features.cuda
    gpu: true
    script: |
      import torch, torchvision
      boxes = torch.tensor([[0.0, 0, 10, 10], [1, 1, 11, 11], [20, 20, 30, 30]]).cuda()
      kept = torchvision.ops.nms(boxes, torch.tensor([0.8, 0.9, 0.7]).cuda(), 0.5)
      assert kept.tolist() == [1, 2], kept
