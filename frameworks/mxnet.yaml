# docs/reference/frameworks.md describes the keys.
format: 1
title: MXNet
package: mxnet
distributions: mxnet(-(cu\d+(mkl)?|mkl|native))?
library: libmxnet.so
check: mxnet.py
for_the_cpu: {mxnet: "", mxnet-mkl: "", mxnet-native: ""}
defects:
  # mxnet/numpy/utils.py in the wheels of 1.6.0 to 1.9.1.
  - cause: numpy-incompatible
    versions: ">=1.6,<=1.9"
    message: It uses numpy.bool, which NumPy 1.24 removed, so `import mxnet` fails with that or a newer NumPy.
    clash: {package: numpy, since: "1.24", python: "3.8", fatal: true}
limits:
  # The releases before those of the defect above, which are older than that NumPy too.
  - {versions: "<1.6", needs: "numpy<1.24", why: It was released before NumPy 1.24 removed numpy.bool and other aliases.}
# A row is what `mlkiln audit --json` read from one wheel. `python` is the last with a NumPy that works.
# For 1.5.1 and 1.8.0 it was the wheel of .post0. That of 1.5.1 has cuDNN and NCCL linked in.
wheels:
  - {name: mxnet, version: "1.9.1", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19"}
  - {name: mxnet-cu100, version: "1.5.1", since: "1.5.1", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19",
     cuda: "10.0", sms: [3.0, 3.5, 5.0, 5.2, 6.0, 6.1, 7.0, 7.5], ptx: [7.5], features: [cuda, cudnn, nccl],
     needs: "The target must have the libraries of CUDA 10.0 and libgomp."}
  - {name: mxnet-cu100, version: "1.9.0", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.0",
     sms: [3.0, 5.0, 6.0, 7.0, 7.5], features: [cuda, cudnn, nccl],
     needs: "The target must have the libraries of CUDA 10.0, cuDNN 7, NCCL, libgomp and libquadmath."}
  - {name: mxnet-cu102, version: "1.8.0", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
     sms: [3.0, 5.0, 6.0, 7.0, 7.5], features: [cuda, cudnn, nccl],
     needs: "The target must have the libraries of CUDA 10.2, cuDNN 8, NCCL, libgomp and libquadmath."}
  - {name: mxnet-cu102, version: "1.9.1", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.2",
     sms: [3.0, 5.0, 6.0, 7.0, 7.5], features: [cuda, cudnn, nccl],
     needs: "The target must have the libraries of CUDA 10.2, cuDNN 8, NCCL, libgomp and libquadmath."}
  - {name: mxnet-cu112, version: "1.9.1", python: "<=3.11", glibc: "2.17", glibcxx: "3.4.19", cuda: "11.2",
     sms: [5.0, 6.0, 7.0, 8.0, 8.6], features: [cuda, cudnn, nccl],
     needs: "The target must have the libraries of CUDA 11.2, cuDNN 8, NCCL, libgomp and libquadmath."}

