# What pip's messages leave out about a package, and what supplies a module or a library.
format: 1

# `by_python` is what `pip index versions --python-version` lists for Linux on x86-64. `stops` has the last release
# with a tag for glibc 2.17, or with one that pip before 19 knows.
packages:
  - names: tensorflow(-cpu)?
    by_python: {"3.6": [0.12.1, 2.6.2], "3.7": [1.13.1, 2.11.0], "3.8": [2.2.0, 2.13.1], "3.9": [2.5.0, 2.20.0],
                "3.10": [2.8.0, 2.22.1], "3.11": [2.12.0, 2.22.1], "3.12": [2.16.1, 2.22.1], "3.13": [2.20.0, 2.22.1],
                "3.14": [2.22.0, 2.22.1]}
    stops: {1.14.0: pip, 2.20.0: glibc}
    note: >-
      A new Python gets its wheels months later. Python 3.11 has TensorFlow 2.12 and later, and 3.7 has 1.13 to 2.11. An Apple
      chip needs an arm64 Python (and tensorflow-macos before 2.13), a Raspberry Pi a 64-bit system, and a Jetson NVIDIA's wheel.
  - names: tensorflow-gpu
    by_python: {"3.6": [0.12.1, 2.6.2], "3.7": [1.13.1, 2.11.0], "3.8": [2.2.0, 2.11.0], "3.9": [2.5.0, 2.11.0],
                "3.10": [2.8.0, 2.11.0]}
    stops: {1.14.0: pip}
    note: From 2.1, plain tensorflow has the GPU code too.
  - names: tensorflow-addons
    by_python: {"3.6": [0.5.0, 0.14.0], "3.7": [0.5.0, 0.19.0], "3.8": [0.10.0, 0.21.0], "3.9": [0.13.0, 0.23.0],
                "3.10": [0.16.1, 0.23.0], "3.11": [0.20.0, 0.23.0]}
    note: >-
      The project has ended, so later Pythons will have none: drop it if you can. Its early releases had no wheels for Windows,
      and few have them for Arm.
  - names: tensorflow-(text|io|io-gcs-filesystem|decision-forests)
    note: Its recent releases have no wheels for Windows, so use WSL2 or an older release with the TensorFlow of that version.
  - names: tensorflow-(macos|metal|deps)
    note: It is only for macOS 12 or later with an arm64 Python, and tensorflow-deps only on conda's apple channel.
  - names: mediapipe|tflite-runtime|open3d|ai-edge-litert|decord|faiss-gpu
    note: It is published only as wheels, for a few Pythons and systems. conda-forge may have others.
  - names: paddlepaddle
    note: It has wheels only for 64-bit Pythons of each release's time, and few for Arm.
  - names: jaxlib
    by_python: {"3.8": [0.4.13, 0.4.13], "3.9": [0.4.13, 0.4.30], "3.10": [0.4.13, 0.6.2], "3.11": [0.4.13, 0.10.2],
                "3.12": [0.4.18, 0.12.2], "3.13": [0.4.34, 0.12.2], "3.14": [0.7.1, 0.12.2]}
    stops: {0.7.0: glibc}
    # https://docs.jax.dev/en/latest/installation.html
    index: >-
      add `-f https://storage.googleapis.com/jax-releases/jax_cuda_releases.html`, or jax_releases.html there for the CPU.
      Those builds are for the Pythons of their time, and the CUDA ones only for Linux. Or take a release of the project
      that allows a current JAX
    only_there: '==0\.(?:[123]\.|4\.(?:\d|1[0-24-7])\b)|<=?0\.[1-3]\b|<0\.4(?:\.\d)?(?:,|$)'
    note: Its CUDA builds are only for Linux, and WSL2.
  - names: jax-cuda1\d-(plugin|pjrt)|nvidia-nccl-cu1\d|triton
    note: It is only for Linux; on Windows use WSL2.
  - names: onnxruntime(-gpu)?
    by_python: {"3.6": [0.1.2, 1.10.0], "3.7": [0.1.2, 1.14.1], "3.8": [1.2.0, 1.19.2], "3.9": [1.7.0, 1.19.2],
                "3.10": [1.12.0, 1.23.2], "3.11": [1.15.0, 1.32.0], "3.12": [1.17.0, 1.32.0], "3.13": [1.20.0, 1.32.0],
                "3.14": [1.24.1, 1.32.0]}
    stops: {1.16.3: glibc}
    note: >-
      On a Jetson or another Arm machine, install NVIDIA's onnxruntime-gpu wheel for its JetPack, or build it. macOS has only
      plain onnxruntime, and Alpine none. With Python 3.12 it also needs glibc 2.27, so on CentOS 7 use Python 3.11 and 1.16.3.
  - names: paddlepaddle-gpu
    by_python: {"3.6": [1.7.0, 2.4.2], "3.7": [1.7.0, 2.5.2], "3.8": [1.8.5, 2.6.2], "3.9": [2.1.0, 2.6.2],
                "3.10": [2.3.0, 2.6.2], "3.11": [2.5.1, 2.6.2], "3.12": [2.6.0, 2.6.2]}
    # https://www.paddlepaddle.org.cn/en/install/quick
    index: >-
      for 3.x add `-i https://www.paddlepaddle.org.cn/packages/stable/cu118/` (or your CUDA's folder), and for a 2.x
      .postNNN add `-f https://www.paddlepaddle.org.cn/whl/linux/mkl/avx/stable.html`
    only_there: '[=>]3|\.post1[0-2][0-68]|\.post117'
  - names: dgl(-cu\d+|go)?
    # https://www.dgl.ai/pages/start.html
    index: >-
      install it first with `-f https://data.dgl.ai/wheels/repo.html`, or with the page for your CUDA and torch, such as
      https://data.dgl.ai/wheels/cu118/repo.html or https://data.dgl.ai/wheels/torch-2.4/cu121/repo.html
    only_there: '^'
  - names: torch(vision|audio|text)?
    stops: {2.6.0: glibc}
    # https://pytorch.org/get-started/previous-versions/
    index: >-
      add `--extra-index-url https://download.pytorch.org/whl/VARIANT`, or for releases before 2.0
      `-f https://download.pytorch.org/whl/torch_stable.html`
    only_there: '\.dev\d'
  - names: torch-(scatter|sparse|cluster|spline-conv)|pyg-lib
    # https://pytorch-geometric.readthedocs.io/en/latest/install/installation.html
    index: add `-f https://data.pyg.org/whl/torch-VERSION+CUDA.html`, with the values of the installed torch
  - names: tensorrt(-libs|-bindings)?
    # https://github.com/tensorflow/tensorflow/issues/62498
    index: give NVIDIA's to --extra-index-url. If tensorflow[and-cuda] asks for it, take 2.15.1 or later, which do not
    only_there: ==8
  - names: cupy-cuda\w+
    note: The wheels are now cupy-cuda11x (for 11.2 to 11.8), cupy-cuda12x and cupy-cuda13x, for Linux and Windows only.

# Besides `renamed` in toolchains/environments.yaml. From each project's install page.
renamed:
  paddle: paddlepaddle
  cupy-cuda: cupy-cuda12x
  cupy-cuda11: cupy-cuda11x
  cupy-cuda12: cupy-cuda12x
  onnx-runtime: onnxruntime
  tensorflow-base: tensorflow
  faiss: faiss-cpu
  cudatoolkit: conda's cudatoolkit, which pip does not have
  cudnn: nvidia-cudnn-cu12

# Besides those of toolchains/modules.yaml. From the top-level files of each package's wheel.
modules:
  tensorflow: tensorflow
  keras: keras
  tf_keras: tf-keras
  tensorboard: tensorboard
  jax: jax
  jaxlib: jaxlib
  flax: flax
  haiku: dm-haiku
  tree: dm-tree
  onnxruntime: onnxruntime
  cupy: cupy-cuda12x
  paddle: paddlepaddle
  dgl: dgl
  pydantic: pydantic
  torchdata: torchdata
  google: protobuf
  absl: absl-py
  tensorflow_hub: tensorflow-hub
  tensorflow_addons: tensorflow-addons
  tensorflow_estimator: tensorflow-estimator
  tf_slim: tf-slim
  official: tf-models-official
  orbax: orbax-checkpoint
  fastrlock: fastrlock
  torch: torch
  torchvision: torchvision
  numpy: numpy
  scipy: scipy
  protobuf: protobuf
  ml_dtypes: ml-dtypes
  transformers: transformers
  accelerate: accelerate
  bitsandbytes: bitsandbytes
  tokenizers: tokenizers
  huggingface_hub: huggingface-hub
  peft: peft
  onnx: onnx
  optax: optax
  chex: chex
  paddlepaddle: paddlepaddle
  paddlex: paddlex
  h5py: h5py
  triton: triton
  tensorflow_probability: tensorflow-probability

# The first row whose expression matches a library's name. The packages are conda-forge's and Debian's of that file.
libraries:
  - names: 'lib(?:cudart|cublas|cufft|curand|cusolver|cusparse|nvrtc|cupti)\.so\.(9\.2|10\.[012])'
    advice: &toolkit 'Without root: `conda install -c conda-forge cudatoolkit=\1 cudnn=7`, then put $CONDA_PREFIX/lib on LD_LIBRARY_PATH.'
  - names: 'lib(?:cudart|cublas|cufft|curand|cusolver|cusparse|nvrtc|cupti)\.so\.([89]\.[01])'
    advice: "Without root, Anaconda's own channel has cudatoolkit=\\1; put $CONDA_PREFIX/lib on LD_LIBRARY_PATH."
  - names: 'lib(?:cublas|cublasLt|cusparse)\.so\.10'
    advice: 'It comes with CUDA 10.1 and 10.2: `conda install -c conda-forge cudatoolkit=10.1`, then put $CONDA_PREFIX/lib on LD_LIBRARY_PATH.'
  - names: 'libcusolver\.so\.10'
    advice: 'It comes with CUDA 10.1 to 11.0, and no later: `conda install -c conda-forge cudatoolkit=11.0`, then put $CONDA_PREFIX/lib on LD_LIBRARY_PATH.'
  - names: 'libnvrtc(?:-builtins)?\.so\.(11\.[013-8])'
    advice: 'Without root: `conda install -c conda-forge cudatoolkit=\1`, then put $CONDA_PREFIX/lib on LD_LIBRARY_PATH.'
  - names: 'lib(?:cudart\.so\.11\.0|(?:cublas|cublasLt|cusparse)\.so\.11|cufft\.so\.10|nvrtc\.so\.11\.2)'
    advice: 'Without root: `conda install -c conda-forge cudatoolkit=11.8`, then put $CONDA_PREFIX/lib on LD_LIBRARY_PATH.'
  - names: 'lib(?:(?:cudart|cublas|cublasLt|cusparse|nvrtc|nvJitLink)\.so\.12|cufft\.so\.11)'
    advice: 'Without root: `conda install -c conda-forge cuda-libraries cuda-version=12`, then put $CONDA_PREFIX/lib on LD_LIBRARY_PATH.'
  - names: 'libcudnn\w*\.so\.([789])'
    advice: 'Without root: `conda install -c conda-forge cudnn=\1`, then put $CONDA_PREFIX/lib on LD_LIBRARY_PATH.'
  - names: 'libnccl\.so\.2'
    advice: 'Without root: `conda install -c conda-forge nccl`, then put $CONDA_PREFIX/lib on LD_LIBRARY_PATH.'
  - names: 'lib(?:GL|gthread-2\.0|glib-2\.0|SM|ICE|Xext|Xrender|xcb)\.so.*'
    advice: >-
      If OpenCV asks for it, replace opencv-python by opencv-python-headless, which needs no root. Or install libgl1,
      libglib2.0-0, libsm6, libxext6 and libxrender1.
  - names: 'lib(?:ssl|crypto)\.so\.(1\.[01]).*'
    advice: >-
      It is a part of OpenSSL \1, which newer systems no longer have. Take a newer release of the package, or install
      that OpenSSL (Debian's libssl\1, or conda-forge's openssl=\1 with $CONDA_PREFIX/lib on LD_LIBRARY_PATH).
  - names: 'libpython.*'
    advice: Put the lib folder of this Python, such as $CONDA_PREFIX/lib, on LD_LIBRARY_PATH, or load its module.
  - names: 'libgomp\.so\.1'
    advice: Install libgomp1, or conda-forge's libgomp.
  - names: 'libsndfile.*'
    advice: Install libsndfile1, or conda-forge's libsndfile.
  - names: 'lib(?:f77blas|cblas|atlas|openblas|blas|lapack)\.so.*'
    advice: Install libatlas3-base and libopenblas-dev, or conda-forge's openblas.
  - names: 'libhdf5.*'
    advice: Install libhdf5-dev, or conda-forge's hdf5 and h5py.
  - names: 'libcusparseLt\.so.*'
    advice: Install pip's nvidia-cusparselt-cu12, or on a Jetson NVIDIA's cuSPARSELt.
  - names: 'libmpi.*'
    advice: Load the MPI module that the package was built with, or install conda-forge's openmpi.
  - names: 'libnv(?:infer|onnxparser)\w*\.so\.(\d+)'
    advice: >-
      It is a part of TensorRT \1. Install that release and put its lib folder (pip's is site-packages/tensorrt_libs) on
      LD_LIBRARY_PATH, or take the package's build for the TensorRT that you have, or do not ask for TensorRT.
  - names: 'libtensorflow_framework.*'
    advice: The package was built for another TensorFlow. Install the release of it that goes with the installed one, or rebuild it.

# By the first word of a header's name. From each project's guide to extensions.
headers:
  cupy: CuPy's own cupy/_core/include (cupy/core/include in old releases), in its sources or the installed package,
  numpy: the folder that `numpy.get_include()` gives
  pybind11: the folders that `python -m pybind11 --includes` gives, after `pip install pybind11`,
  xla: the folder that `jax.ffi.include_dir()` gives
  paddle: the folder that `paddle.sysconfig.get_include()` gives
  torch: the folders that `torch.utils.cpp_extension.include_paths()` gives
  onnxruntime: the include folder of ONNX Runtime's release archive, which the wheel lacks,
