# docs/reference/frameworks.md describes the keys.
format: 1
title: PaddlePaddle
package: paddlepaddle
module: paddle
distributions: paddlepaddle(-gpu)?
library: libpaddle.so
optional_libraries: [libflashattn.so]
check: paddle.py
for_the_cpu: {paddlepaddle: ""}
elsewhere: PaddlePaddle 3 has its GPU builds only on its own index, which its install page names.
# What its dynamic_loader.cc opens. 2.6.2 heeds no FLAGS_cudnn_dir in the environment.
run_time:
  opens: {cudart: "", nvjitlink: "", nvrtc: "", cublas: "", cufft: "", curand: "", cusparse: "", cusolver: "", cudnn: "",
          nccl: ">=10.1"}
  does_without: [cudart, nvjitlink, nvrtc, cufft, cusparse, cusolver, nccl]
  by_plain_names: true
limits:
  # The metadata of 2.3 and 2.4 states this, and that of earlier releases does not.
  - {versions: "<=2.2", needs: "protobuf<3.21", why: With a later one it does not import.}
# A row is what `mlkiln audit --json` read from the last wheel of each series in it. `cudnn` is from its version.py.
wheels:
  - {name: paddlepaddle-gpu, version: "2.0.2", python: "<=3.8", glibc: "2.17", glibcxx: "3.4.23", cuda: "10.2",
     cudnn: "7.6", sms: &to75 [3.5, 5.0, 5.2, 6.0, 6.1, 7.0, 7.5], features: &all [cuda, cudnn, nccl]}
  - {name: paddlepaddle-gpu, version: "2.2.2", since: "2.1", python: "<=3.9", glibc: "2.17", glibcxx: "3.4.23",
     cuda: "10.2", cudnn: "7.6", sms: *to75, features: *all}
  - {name: paddlepaddle-gpu, version: "2.4.2", since: "2.3", python: "<=3.10", glibc: "2.17", glibcxx: "3.4.23",
     cuda: "10.2", cudnn: "7.6", sms: *to75, features: *all}
  - {name: paddlepaddle-gpu, version: "2.5.2", python: ">=3.7,<=3.11", glibc: "2.17", glibcxx: "3.4.23", cuda: "11.8",
     cudnn: "8.6", sms: [7.0, 7.5, 8.0, 8.6], features: *all}
  - {name: paddlepaddle-gpu, version: "2.6.2", python: ">=3.8,<=3.12", glibc: "2.17", glibcxx: "3.4.23", cuda: "11.8",
     cudnn: "8.6", sms: [6.1, 7.0, 7.5, 8.0, 8.6], features: *all}
