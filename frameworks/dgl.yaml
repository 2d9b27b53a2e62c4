# docs/reference/frameworks.md describes the keys.
format: 1
title: DGL
package: dgl
distributions: dgl(-cu\d+)?
library: libdgl.so
check: dgl.py
check_needs: [torch]
# PyPI's wheel of 2.1.0, and dmlc/dgl#5427.
for_the_cpu: {dgl: ""}
elsewhere: >-
  Its GPU builds are only on its own pages, one for each CUDA, which a list names as in
  `-f https://data.dgl.ai/wheels/cu118/repo.html`.
# What its CUDA builds link: dmlc/dgl#7247.
run_time:
  opens: {cudart: "", nvjitlink: "", nvrtc: "", cublas: "", curand: "", cusparse: ""}
  does_without: [nvjitlink, nvrtc, curand]
