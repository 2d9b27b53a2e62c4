# docs/reference/frameworks.md describes the keys.
format: 1
title: ONNX Runtime
package: onnxruntime
distributions: onnxruntime(-gpu)?
library: libonnxruntime_providers_*.so
optional_libraries: [libonnxruntime_providers_tensorrt.so]
check: onnxruntime.py
for_the_cpu: {onnxruntime: ""}
gpu_extras: {names: cuda|cudnn}
# What libonnxruntime_providers_cuda.so links.
run_time:
  opens: {cudart: "", nvrtc: "", cublas: "", cufft: "", curand: "", cudnn: ""}
  does_without: [nvrtc]
defects:
  # The wheels' metadata: 1.18.1 is the first to state this.
  - cause: numpy-incompatible
    versions: "<=1.18"
    message: It was built for NumPy 1, and does not import with NumPy 2.
    clash: {package: numpy, since: "2", python: "3.9", fatal: true}
# A row is what `mlkiln audit --json` read from the last wheel of each series in it.
# `cudnn` is the major release that it links.
wheels:
  - {name: onnxruntime-gpu, version: "1.11.1", python: ">=3.7,<=3.9", glibc: "2.17", glibcxx: "3.4.19", cuda: "11.4",
     cudnn: "8.0", sms: &from37 [3.7, 5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0], ptx: *from37, features: &all [cuda, cudnn]}
  - {name: onnxruntime-gpu, version: "1.14.1", since: "1.12", python: ">=3.7,<=3.10", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "11.6", cudnn: "8.0", sms: *from37, ptx: *from37, features: *all}
  - {name: onnxruntime-gpu, version: "1.16.3", since: "1.15", python: ">=3.8,<=3.11", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "11.8", cudnn: "8.0", sms: &from52 [5.2, 6.0, 6.1, 7.0, 7.5, 8.0], ptx: *from52, features: *all}
  - {name: onnxruntime-gpu, version: "1.18.1", since: "1.17", python: ">=3.8,<=3.12", glibc: "2.28", glibcxx: "3.4.23",
     cuda: "11.8", cudnn: "8.0", sms: *from52, ptx: *from52, features: *all}
  - {name: onnxruntime-gpu, version: "1.19.2", python: ">=3.8,<=3.12", glibc: "2.27", glibcxx: "3.4.23", cuda: "12.2",
     cudnn: "9.0", sms: *from52, ptx: *from52, features: *all}
  - {name: onnxruntime-gpu, version: "1.20.2", python: ">=3.10,<=3.13", glibc: "2.27", glibcxx: "3.4.23", cuda: "12.2",
     cudnn: "9.0", sms: *from52, ptx: *from52, features: *all}
  - {name: onnxruntime-gpu, version: "1.23.2", since: "1.21", python: ">=3.10,<=3.13", glibc: "2.27", glibcxx: "3.4.23",
     cuda: "12.2", cudnn: "9.0", sms: &from60 [6.0, 7.0, 7.5, 8.0, 8.6, 9.0], ptx: [9.0], features: *all}
  - {name: onnxruntime-gpu, version: "1.26.0", since: "1.24", python: ">=3.11,<=3.14", glibc: "2.27", glibcxx: "3.4.23",
     cuda: "12.8", cudnn: "9.0", sms: *from60, ptx: [9.0], features: *all}
  - {name: onnxruntime-gpu, version: "1.28.0", since: "1.27", python: ">=3.11,<=3.14", glibc: "2.27", glibcxx: "3.4.23",
     cuda: "13.0", cudnn: "9.0", sms: [7.5, 8.0, 8.6, 8.9, 9.0a, 10.0a, 12.0a], ptx: [12.0], features: *all}
  - {name: onnxruntime-gpu, version: "1.32.0", since: "1.29", python: ">=3.11,<=3.14", glibc: "2.28", glibcxx: "3.4.23",
     cuda: "13.0", cudnn: "9.0", sms: [7.5, 8.0, 8.6, 8.9, 9.0a, 12.0a], features: *all}
