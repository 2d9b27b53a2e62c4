# docs/reference/frameworks.md describes the keys.
format: 1
title: JAX
package: jax
distributions: jax|jaxlib|jax-cuda\d+-(plugin|pjrt)
library: xla_cuda_plugin.so
check: jax.py
check_needs: [jax, jaxlib]
has_plugins: true
for_the_cpu: {jax: "", jaxlib: ""}
# The metadata of jax 0.4.23 to 0.12.1. Such names as cuda11_pip and cuda12_pip are gone from later ones.
gpu_extras: {names: 'cuda(?P<major>1\d)?.*'}
listed_as: {jax-cuda12-plugin: "jax[cuda12]", jax-cuda13-plugin: "jax[cuda13]"}
# docs/installation.md in jax-ml/jax.
elsewhere: >-
  JAX's older GPU builds are only on its own page, which a list names with
  `-f https://storage.googleapis.com/jax-releases/jax_cuda_releases.html`.
# What the plugin's extra `with-cuda` brings. jax/_src/lib/__init__.py reads CUDA_ROOT.
run_time:
  opens: {cudart: "", nvjitlink: "", nvrtc: "", cupti: "", cublas: "", cufft: "", cusparse: "", cusolver: "", cudnn: "",
          nccl: "", nvcc: ""}
  does_without: [nvjitlink, nvrtc, nccl]
  finds_wheels: ""
  variables: {CUDA_ROOT: "{folder}"}
# `cuda` and the SMs were read from jax-cudaNN-pjrt 0.4.25, 0.4.28, 0.4.29, 0.4.38, 0.5.3, 0.6.0, 0.7.0, 0.7.1,
# 0.7.2 and 0.12.1. `cudnn` is the floor in the metadata. From 0.6 on, that cuDNN needs glibc 2.27.
wheels:
  - {name: jax-cuda11-plugin, version: "0.4.25", since: "0.4.22", python: ">=3.9,<=3.12", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "11.8", cudnn: "8.8", sms: &to90 [5.0, 6.0, 7.0, 8.0, 9.0], ptx: [9.0],
     features: &all [cuda, cudnn, nccl]}
  - {name: jax-cuda12-plugin, version: "0.4.28", since: "0.4.23", python: ">=3.9,<=3.12", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "12.3", cudnn: "8.9", sms: *to90, ptx: [9.0], features: *all}
  - {name: jax-cuda12-plugin, version: "0.4.30", since: "0.4.29", python: ">=3.9,<=3.12", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "12.3", cudnn: "9.0", sms: *to90, ptx: [9.0], features: *all}
  - {name: jax-cuda12-plugin, version: "0.5.3", since: "0.4.31", python: ">=3.10,<=3.13", glibc: "2.17",
     glibcxx: "3.4.19", cuda: "12.3", cudnn: "9.1", sms: *to90, ptx: [9.0], features: *all}
  - {name: jax-cuda12-plugin, version: "0.6.2", python: ">=3.10,<=3.13", glibc: "2.27", glibcxx: "3.4.19", cuda: "12.8",
     cudnn: "9.8", sms: &to120 [5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 12.0], ptx: [12.0], features: *all}
  - {name: jax-cuda12-plugin, version: "0.10.2", since: "0.7", python: ">=3.11,<=3.14", glibc: "2.27",
     glibcxx: "3.4.23", cuda: "12.9", cudnn: "9.8", sms: *to120, ptx: [12.0], features: *all}
  - {name: jax-cuda12-plugin, version: "0.12.1", since: "0.11", python: ">=3.12", glibc: "2.27", glibcxx: "3.4.23",
     cuda: "12.9", cudnn: "9.10.2", sms: *to120, ptx: [12.0], features: *all}
  - {name: jax-cuda13-plugin, version: "0.10.2", since: "0.7.2", python: ">=3.11,<=3.14", glibc: "2.27",
     glibcxx: "3.4.23", cuda: "13.0", cudnn: "9.12", sms: &from75 [7.5, 8.0, 9.0, 10.0, 12.0], ptx: [12.0],
     features: *all}
  - {name: jax-cuda13-plugin, version: "0.12.1", since: "0.11", python: ">=3.12", glibc: "2.27", glibcxx: "3.4.23",
     cuda: "13.4", cudnn: "9.12", sms: *from75, ptx: [12.0], features: *all}
