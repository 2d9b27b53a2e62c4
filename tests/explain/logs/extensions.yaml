# Each diagnostic is a tool's own, from the public report named, with its path shortened. The causes are model-labelled.
- source: https://github.com/CoinCheung/pytorch-loss/issues/36
  cause: extension-torch-mismatch
  log: |
    csrc/focal_kernel.cu:5:10: fatal error: THC/THC.h: No such file or directory
- source: https://github.com/IDEA-Research/GroundingDINO/issues/405
  cause: extension-torch-mismatch
  log: |
    ms_deform_attn_cuda.cu(65): error: no suitable conversion function from "const at::DeprecatedTypeProperties" to "c10::ScalarType" exists
- source: https://github.com/GradientSpaces/LoopSplat/issues/11
  cause: source-too-old-for-toolkit
  log: |
    simple_knn.cu(90): error: identifier "FLT_MAX" is undefined
- source: https://github.com/stanford-futuredata/ColBERT/issues/350
  cause: setuptools-too-new
  log: |
    ImportError: cannot import name 'packaging' from 'pkg_resources'
