# What every torchvision release shares. The releases are in releases/torchvision.yaml.
format: 1
extends: pytorch-extension
abstract: true
license: BSD-3-Clause

omits: [video decoding, JPEG decoding on the GPU]

needs:
  conda: {libjpeg-turbo: "", libpng: "", zlib: ""}
  checks: {pillow: ""}

env:
  BUILD_VERSION: "{{ version }}+{{ cuda.tag if cuda else 'cpu' }}"
  TORCHVISION_INCLUDE: "{{ paths.host }}/include"
  TORCHVISION_LIBRARY: "{{ paths.host }}/lib"
  TORCHVISION_USE_FFMPEG: "0"
  TORCHVISION_USE_NVJPEG: "0"
  TORCHVISION_USE_VIDEO_CODEC: "0"

conditional:
  # Against a wheel or an environment, no recipe of PyTorch's supplies these. Up to 2.1, it imports what setuptools 70 removed.
  - when: not inherits_needs
    needs: {pypi: {setuptools: "<70", wheel: ""}, checks: {numpy: ""}}
  - when: not inherits_needs and features.cuda
    needs: {cuda: [cublas, cusparse, cusolver]}
  # Without a library, setup.py only warns.
  - when: version is within('>=0.8')
    confirm: {defines: {JPEG_FOUND: true, PNG_FOUND: true}}
  - when: version is within('>=0.20')
    needs: {conda: {libwebp-base: ""}}
    confirm: {defines: {WEBP_FOUND: true}}
  - when: version is within('<=0.17')
    needs: {checks: {requests: ""}}
  - when: version is within('<=0.17') and not inherits_needs
    needs: {checks: {numpy: "<2"}}  # as the PyTorch of that time needs
  - when: version is within('<=0.12')
    needs: {checks: {pillow: "<10"}}  # pytorch/vision#5898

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
    when: version is within('>=0.8')
    script: |
      import io, PIL.Image, torch, torchvision
      for kind in ("PNG", "JPEG", *(["WEBP"] if hasattr(torchvision.io, "decode_webp") else [])):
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
