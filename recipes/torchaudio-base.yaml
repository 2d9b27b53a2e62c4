# What every torchaudio release shares. The releases are in releases/torchaudio.yaml.
format: 1
extends: pytorch-extension
abstract: true
backend: pep517  # its setup.py runs CMake
license: BSD-2-Clause

# Each of these would download in mid-build.
omits: [SoX and FFmpeg (files are read through the soundfile package), Kaldi's pitch, the CTC decoder for the CPU]

env:
  BUILD_VERSION: "{{ version }}+{{ cuda.tag if cuda else 'cpu' }}"
  USE_CUDA: "{{ features.cuda | one_zero }}"
  BUILD_CUDA_CTC_DECODER: "{{ (cuda and sms[0].rstrip('af') is within('>=6.0')) | one_zero }}"
  BUILD_CTC_DECODER: "0"
  BUILD_KALDI: "0"
  BUILD_SOX: "0"
  USE_FFMPEG: "0"
  USE_ROCM: "0"

conditional:
  # Against a wheel or an environment, no recipe of PyTorch's supplies these. Up to 2.1, it imports what setuptools 70 removed.
  - when: not inherits_needs
    needs: {pypi: {setuptools: "<70", wheel: ""}, checks: {numpy: ""}}
  - when: not inherits_needs and features.cuda
    needs: {cuda: [cublas, cusparse, cusolver]}
  - when: version is within('<=0.8')  # these always link SoX
    needs: {conda: {sox: ""}}
  - when: version is within('<=0.9')
    wheel: {device_code: false}

checks:
  filters-on-the-cpu:
    script: |
      import torch, torchaudio
      wave, a, b = torch.tensor([[0.5, 0, 0, 0]]), torch.tensor([1, -0.5]), torch.tensor([1.0, 0])
      filtered = torchaudio.functional.lfilter(wave, a, b)
      assert filtered.tolist() == [[0.5, 0.25, 0.125, 0.0625]], filtered
  transducer-loss-on-the-gpu:
    when: features.cuda and version is within('>=0.10')
    gpu: true
    script: |
      import torch, torchaudio
      inputs = [torch.rand(1, 2, 3, 5), *(torch.tensor(each, dtype=torch.int32) for each in ([[1, 2]], [2], [2]))]
      on_cpu, on_gpu = (torchaudio.functional.rnnt_loss(*(each.to(place) for each in inputs)) for place in ("cpu", "cuda"))
      assert abs(on_cpu.item() - on_gpu.item()) < 1e-3, (on_cpu, on_gpu)
