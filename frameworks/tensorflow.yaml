# docs/reference/frameworks.md describes the keys.
format: 1
title: TensorFlow
package: tensorflow
distributions: (tensorflow|tf-nightly)(-gpu|-cpu)?
library: libtensorflow_framework.so*
check: tensorflow.py
is_also_for_the_cpu: true
for_the_cpu: {tensorflow: "<2.1", tensorflow-cpu: "", tf-nightly-cpu: ""}
without_wheels: [tensorflow-gpu]  # its 2.12.0 is a source that fails on purpose
# The wheels' metadata: 2.13 lacks the extra, and that of 2.14 pins a TensorRT. tensorflow/tensorflow#61986
gpu_extras: {names: and-cuda, unusable_for: "<=2.14"}
# What its MaybeTryDlopenGPULibraries opens, and what `and-cuda` brings besides. From 2.11, Keras's optimizers use XLA:
# keras-team/tf-keras#62.
run_time:
  opens: {cudart: "", nvjitlink: "", nvrtc: "", cublas: "", cufft: "", curand: "", cusparse: "", cusolver: "", cudnn: "",
          nccl: ">=12", cupti: ">=12", nvcc: ""}
  does_without: [nvjitlink, nvrtc, curand, nccl, cupti]
  finds_wheels: ">=2.14,!=2.16.1"  # tensorflow/tensorflow#63362
  flags: {XLA_FLAGS: '--xla_gpu_cuda_data_dir="{folder}"'}
defects:
  # Seen with 1.15.5 and protobuf 4.24.4. The later patches of 2.6 to 2.9 state a ceiling themselves.
  - cause: dependency-too-new
    versions: "<=2.9"
    message: It does not import with protobuf 4 or later.
    clash: {package: protobuf, since: "3.21", fatal: true}
  # The wheels' metadata: these set no ceiling, and are older than NumPy 2.
  - cause: numpy-incompatible
    versions: ">=2.7,<=2.11"
    message: It was built for NumPy 1, and does not import with NumPy 2.
    clash: {package: numpy, since: "2", python: "3.9", fatal: true}
limits:
  # The metadata of 2.6.5, which 2.6.0 lacks.
  - {versions: "2.6", needs: "keras<2.7", why: A later one registers the same metrics again.}
  - {versions: "2.6", needs: "tensorflow-estimator<2.7", why: A later one needs a later TensorFlow.}
  # keras/__init__.py of 2.4.3.
  - {versions: "<2.2", needs: "keras<2.4", why: Later ones refuse to import with it.}
prefers:
  # tensorflow/tensorflow#47242
  - {versions: "<=2.5", needs: "numpy<1.20", why: "With a later one, an LSTM cannot be built."}
  # tensorflow/tensorflow#44467
  - {versions: "<=2.1", needs: "h5py<3", why: "With a later one, a saved Keras model cannot be loaded."}
  # 1.15 pins this: tensorflow/tensorflow#32319.
  - {versions: "<=1.14", needs: "gast<0.3", why: AutoGraph fails with a later one.}
  # keras 2.4 hands every call to tf.keras, and the next release is 2.6.
  - {versions: ">=2.2,<=2.4", needs: "keras<2.5", why: Later ones are for later releases of TensorFlow.}
# `cuda` and the SMs are from cuda_config.h and build_info.py in the last wheel of each series, and `glibc` is from the
# tag. The kernels of 1.13 to 1.15 and 2.4 were read too; 1.13 and 1.14 need more glibc than their tags say. `cudnn` is
# from site/en/install/source.md in tensorflow/docs, and from 2.14 on from `and-cuda`. The last wheels for Python 3.6
# are those of 2.5.2 and 2.6.2.
wheels:
  - {name: tensorflow-gpu, version: "1.13.2", python: "<=3.7", glibc: "2.23", glibcxx: "3.4.21", cuda: "10.0",
     cudnn: "7.4", sms: &to70 [3.5, 3.7, 5.2, 6.0, 6.1, 7.0], ptx: *to70, features: &all [cuda, cudnn, nccl]}
  - {name: tensorflow-gpu, version: "1.14.0", python: "<=3.7", glibc: "2.23", glibcxx: "3.4.21", cuda: "10.0",
     cudnn: "7.4", sms: *to70, ptx: *to70, features: *all}
  # Of the 1.15 releases under this name, only the first has CUDA.
  - {name: tensorflow, version: "1.15.0", python: "<=3.7", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.0",
     cudnn: "7.4", sms: *to70, ptx: *to70, features: *all}
  - {name: tensorflow, version: "2.0.4", since: "1.15.2", python: "<=3.7", glibc: "2.17", glibcxx: "3.4.19"}
  - {name: tensorflow-gpu, version: "1.15.5", python: "<=3.7", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.0",
     cudnn: "7.4", sms: *to70, ptx: *to70, features: *all}
  - {name: tensorflow-gpu, version: "2.0.4", python: "<=3.7", glibc: "2.17", glibcxx: "3.4.19", cuda: "10.0",
     cudnn: "7.4", sms: *to70, ptx: *to70, features: *all}
  - {name: tensorflow, also_named: [tensorflow-gpu], version: "2.1.4", python: "<=3.7", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "10.1", cudnn: "7.6", sms: *to70, ptx: *to70, features: *all}
  - {name: tensorflow, also_named: [tensorflow-gpu], version: "2.2.3", python: "<=3.8", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "10.1", cudnn: "7.6", sms: *to70, ptx: *to70, features: *all}
  - {name: tensorflow, also_named: [tensorflow-gpu], version: "2.3.4", python: "<=3.8", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "10.1", cudnn: "7.6", sms: *to70, ptx: [7.0], features: *all}
  - {name: tensorflow, also_named: [tensorflow-gpu], version: "2.4.4", python: "<=3.8", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "11.0", cudnn: "8.0", sms: &to80 [3.5, 5.0, 6.0, 7.0, 7.5, 8.0], ptx: [8.0], features: *all}
  - {name: tensorflow, also_named: [tensorflow-gpu], version: "2.6.5", since: "2.5", python: "<=3.9", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "11.2", cudnn: "8.1", sms: *to80, ptx: [8.0], features: *all}
  - {name: tensorflow, also_named: [tensorflow-gpu], version: "2.7.4", python: ">=3.7,<=3.9", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "11.2", cudnn: "8.1", sms: *to80, ptx: [8.0], features: *all}
  - {name: tensorflow, also_named: [tensorflow-gpu], version: "2.11.1", since: "2.8", python: ">=3.7,<=3.10", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "11.2", cudnn: "8.1", sms: *to80, ptx: [8.0], features: *all}
  - {name: tensorflow, version: "2.13.1", since: "2.12", python: ">=3.8,<=3.11", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "11.8", cudnn: "8.6", sms: *to80, ptx: [8.0], features: *all}
  - {name: tensorflow, version: "2.14.1", python: ">=3.9,<=3.11", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "11.8", cudnn: "8.7", sms: *to80, ptx: [8.0], features: *all}
  - {name: tensorflow, version: "2.15.1", python: ">=3.9,<=3.11", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "12.2", cudnn: "8.9", sms: [5.0, 6.0, 7.0, 7.5, 8.0], ptx: [8.0], features: *all}
  - {name: tensorflow, version: "2.16.2", python: ">=3.9,<=3.12", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "12.3", cudnn: "8.9", sms: [5.0, 6.0, 7.0, 8.0, 9.0], ptx: [9.0], features: *all}
  - {name: tensorflow, version: "2.17.1", python: ">=3.9,<=3.12", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "12.3", cudnn: "8.9", sms: &to90 [6.0, 7.0, 8.0, 8.9, 9.0], ptx: [9.0], features: *all}
  - {name: tensorflow, version: "2.19.1", since: "2.18", python: ">=3.9,<=3.12", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "12.5", cudnn: "9.3", sms: *to90, ptx: [9.0], features: *all}
  - {name: tensorflow, version: "2.20.0", python: ">=3.9,<=3.13", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "12.5", cudnn: "9.3", sms: *to90, ptx: [9.0], features: *all}
  - {name: tensorflow, version: "2.21.0", python: ">=3.10,<=3.13", glibc: "2.27",
     glibcxx: "3.4.22", cuda: "12.5", cudnn: "9.3", sms: *to90, ptx: [9.0], features: *all}
  - {name: tensorflow, version: "2.22.1", python: ">=3.10,<=3.14", glibc: "2.27",
     glibcxx: "3.4.22", cuda: "12.5", cudnn: "9.10.2", sms: *to90, ptx: [9.0], features: *all}
