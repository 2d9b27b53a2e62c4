# What a list of requirements means beyond what it and the packages' metadata say.
format: 1

# Pages that hold only builds of public packages. Where one cannot be reached, the package of that name on the index
# is the same project. That is not so for a private index.
public_pages: [download.pytorch.org, data.pyg.org, pytorch-geometric.com, download.openmmlab.com]

# If the environment has a release of `package` in `versions`, it must keep to `needs`, where {release} stands for
# that release. With `is_required`, the other package is added if it is absent. A framework's own limits are in
# frameworks/.
implied:
  # Built against NumPy 1: https://github.com/numpy/numpy/issues/26191, and each project's release notes.
  - {package: torchvision, versions: "<0.18", needs: &one "numpy<2", why: &built It was built for NumPy 1.}
  - {package: scipy, versions: "<1.13", needs: *one, why: *built}
  - {package: scikit-learn, versions: "<1.4.2", needs: *one, why: *built}
  - {package: pandas, versions: "<2.2.2", needs: *one, why: *built}
  - {package: matplotlib, versions: "<3.8.4", needs: *one, why: *built}
  - {package: pyarrow, versions: "<16", needs: *one, why: *built}
  # jax/_src/lib/__init__.py in the sdists and wheels. From 0.4.30 the metadata says so.
  - {package: jax, versions: ">=0.3,<0.4.30", needs: "jaxlib<={release}", is_required: true,
     why: &checks It checks that when it is imported.}
  # Seen with jax 0.2.28. The true ceiling may be lower.
  - {package: jax, versions: "<0.3", needs: "jaxlib<0.4.13", is_required: true,
     why: It imports modules that later ones lack.}
  # jaxlib/plugin_support.py in the wheel 0.6.2.
  - {package: 'jax-cuda\d+-(plugin|pjrt)', needs: "jaxlib=={release}",
     why: "JAX passes over a plugin of another release than jaxlib's, and takes the CPU."}
  # Seen with jax 0.4.27 and the plugin of 0.4.25. From 0.4.30 on, jax requires its own jaxlib.
  - {package: 'jax-cuda\d+-plugin', versions: "<0.4.30", needs: "jax<={release}",
     why: A later one passes it options that it does not know.}
  # jax/_src/scipy/linalg.py: 0.4.23 is the last wheel that names it.
  - {package: jax, versions: "<0.4.24", needs: "scipy<1.13", why: "It uses scipy.linalg.tril, which SciPy 1.13 removed."}
  # https://github.com/jax-ml/jax/blob/main/CHANGELOG.md, for jaxlib 0.4.26.
  - {package: jax|jaxlib, versions: "<0.4.26", needs: *one, why: *built}
  # https://github.com/jax-ml/jax/issues/17693 and https://github.com/jax-ml/jax/pull/16277. jax 0.4.9 is the first to
  # require an ml_dtypes with that type, and jaxlib 0.4.13 imports without it.
  - {package: jaxlib, versions: ">=0.4.9,<=0.4.11", needs: "ml-dtypes<0.3",
     why: "It imports float8_e4m3b11, which ml_dtypes 0.3 removed."}
  # dgl/backend/pytorch/tensor.py in the wheels. PyTorch is its default back end.
  - {package: dgl, versions: "<0.5", needs: "torch>=1.2.0", why: *checks}
  - {package: dgl, versions: ">=0.5,<0.8", needs: "torch>=1.5.0", is_required: true, why: *checks}
  - {package: dgl, versions: "0.8", needs: "torch>=1.8.0", is_required: true, why: *checks}
  - {package: dgl, versions: ">=0.9,<1.1.1", needs: "torch>=1.9.0", is_required: true, why: *checks}
  - {package: dgl, versions: ">=1.1.1,<1.1.3", needs: "torch>=1.12.0", is_required: true, why: *checks}
  - {package: dgl, versions: "1.1.3", needs: "torch>=1.13.0", is_required: true, why: *checks}
  # The files of dgl/graphbolt in the wheel, and what they import.
  - {package: dgl, versions: "2.1.0", needs: "torch>=2.0.0,<=2.2.1", is_required: true,
     why: "It loads a library that is named for torch's release, and has one only for those."}
  - {package: dgl, versions: "2.1.0", needs: "torchdata<0.10", why: "It imports torchdata.datapipes, which 0.10 removed."}
  - {package: dgl, versions: "2.1.0", needs: pandas, is_required: true, why: &undeclared It imports it without saying so.}
  - {package: dgl, versions: "2.1.0", needs: pydantic, is_required: true, why: *undeclared}
  - {package: dgl, versions: "2.1.0", needs: pyyaml, is_required: true, why: *undeclared}
  - {package: dgl, versions: ">=1.1.2,<=2.1.0", needs: packaging, is_required: true, why: *undeclared}
  # The wheels' imports, and torch/utils in the official wheels 2.2.1 and 2.3.1.
  - {package: torchdata, versions: ">=0.8,<0.10", needs: "torch>=2.3", why: It imports torch.utils._import_utils.}
# Packages that assert other packages' releases when they are imported. The ranges are read from `file` in each release,
# which is PACKAGE/__init__.py unless a row says otherwise. `floors` names constants that hold a module's oldest release.
checked_at_import:
  - {package: mm(agic|cls|det|det3d|edit|fewshot|flow|gen|human3d|ocr|pose|pretrain|razor|rotate|selfsup|track|yolo)}
  - {package: mmaction2, file: mmaction/__init__.py}
  - {package: mmsegmentation, file: mmseg/__init__.py}
  - {package: jax, versions: "<0.4.30", file: jax/version.py, floors: {_minimum_jaxlib_version: jaxlib}}
# The packages that hold such a module, where it is not the one of its name. The first with a fitting release is added.
holders:
  mmcv: [mmcv-full, mmcv, mmcv-lite]
  mmseg: [mmsegmentation]
  mmaction: [mmaction2]
# Modules that a package has only from a release on. mmcv-lite has no row: it is listed to do without them.
optional_parts:
  # setup.py of the sdists 1.7.2 and 2.0.0rc1.
  - {module: mmcv.ops, package: mmcv, since: 2.0.0rc1, instead: mmcv-full,
     why: "Before 2.0, only mmcv-full has those operators: mmcv compiles none."}
# Any other compiled wheel that requires NumPy is judged by its date: this is that of NumPy 2.0.0rc1, the first with
# the new ABI.
numpy_2_since: "2024-03-30"

# Wheels that are not judged by themselves, because they go with the framework that pins them.
not_judged: nvidia-.*|cuda-.*|triton
# conda-forge's package with a stub of libcuda.so, for importing on a machine that has no driver.
driver_stubs: cuda-driver-dev_linux-64 12.4.*
# conda's packages that only say which build of a framework is wanted. From PyTorch's install page.
names_the_cuda: [cudatoolkit, pytorch-cuda]
names_the_cpu: [cpuonly]
# NVIDIA's libraries that a wheel may link and neither hold nor require, and conda-forge's packages whose files include
# them. Other libraries are in system.yaml.
libraries:
  - {names: 'libcudart\.so\.(9\.2|10\.\d)', conda: ['cudatoolkit \1.*']}
  - {names: 'lib(cudart\.so\.11\.0|cublas(Lt)?\.so\.11)', conda: [cudatoolkit 11.*]}
  - {names: 'libcudart\.so\.(1[23])', conda: ['cuda-cudart \1.*']}
  - {names: 'libnvrtc\.so\.(1[23])', conda: ['cuda-nvrtc \1.*']}
  - {names: 'libcublas(?:Lt)?\.so\.(1[23])', conda: ['libcublas \1.*']}
  - {names: 'lib(cufft|curand|cusolver|cusparse)\.so\.\d+', conda: ['lib\1'], cuda: ">=12"}
  - {names: 'libcudnn\.so\.(\d)', conda: ['cudnn \1.*']}
  - {names: 'libnccl\.so\.2', conda: [nccl]}

# What people write, or conda calls a package, and its name on PyPI.
renamed:
  pytorch: torch
  pytorch-gpu: torch
  sklearn: scikit-learn
  skimage: scikit-image
  pil: pillow
  cv2: opencv-python
  opencv: opencv-python
  py-opencv: opencv-python
  yaml: pyyaml
# From the packages' recipes, and https://github.com/conda/grayskull/blob/main/grayskull/strategy/config.yaml.
renamed_by_conda:
  matplotlib-base: matplotlib
  seaborn-base: seaborn
  pytorch-scatter: torch-scatter
  pytorch-sparse: torch-sparse
  pytorch-cluster: torch-cluster
  pytorch-spline-conv: torch-spline-conv
  pyg: torch-geometric
  pytorch-geometric: torch-geometric
  pytables: tables
  msgpack-python: msgpack
  python-graphviz: graphviz
  py-xgboost: xgboost
  pyqt: pyqt5
  brotli-python: brotli
  python-xxhash: xxhash
  python-tzdata: tzdata
  python-fastjsonschema: fastjsonschema
  pytorch-cpu: torch
  torchvision-cpu: torchvision
  tensorflow-base: tensorflow
  keras-base: keras
  keras-gpu: keras
  py-xgboost-cpu: xgboost
  py-xgboost-gpu: xgboost
  dask-core: dask
  ray-core: ray
  ray-default: ray[default]
  ray-tune: ray[tune]
  pysoundfile: soundfile
  cython-blis: blis
  docker-py: docker
  redis-py: redis
  h3-py: h3
  ortools-python: ortools
  python-annoy: annoy
  python-build: build
  python-duckdb: duckdb
  python-flair: flair
  python-flatbuffers: flatbuffers
  python-installer: installer
  python-kaleido: kaleido
  python-kubernetes: kubernetes
  python-lmdb: lmdb
  python-sounddevice: sounddevice
# Projects of PyPI that look like a metapackage, or like a part of one, on conda-forge.
named_as_on_pypi: [setuptools, tensorflow, tensorflow-cpu, tensorflow-gpu, faiss-cpu, faiss-gpu, flit-core]
# conda has GPU builds under these names, and PyPI has none.
gpu_builds:
  # https://github.com/jax-ml/jax/blob/main/docs/installation.md
  jaxlib: "For the GPU, list jax[cuda12] for pip in its place."
  # https://github.com/microsoft/onnxruntime/blob/main/setup.py
  onnxruntime: "For the GPU, list onnxruntime-gpu for pip in its place."
# Channels that repackage public projects. A package of any other may be the channel's own.
general_channels: [conda-forge, defaults, main, free, anaconda]
# Build strings of conda-forge's `python` that are not the usual CPython: https://github.com/conda-forge/python-feedstock
other_pythons: 'pypy|graalpy|cp3\d+t'

# Lines that are left out, by the reason.
left_out:
  it is for Windows or macOS: >-
    pywin32(-ctypes)?|pypiwin32|pywinpty|wincertstore|win-inet-pton|pyreadline3?|windows-curses|appnope|pyobjc.*|vc|
    vc14-runtime|vs20\d\d-runtime|ucrt|winpty|m2w64-.*|msys2-.*|icc-rt|libcxx
  it is no package of the index: pkg-resources|conda|conda-package-handling|libmambapy|mkl-(fft|random|service)
left_out_of_conda:
  the environment brings its own: >-
    pip|wheel|python-abi|-libgcc-mutex|-openmp-mutex|ca-certificates|libgcc(-ng)?|libstdcxx(-ng)?|libgomp|
    ld-impl-linux-64|openssl|readline|ncurses|sqlite|tk|xz|zlib|libffi|tzdata|yaml
  the wheels bring their own: >-
    blas|mkl|mkl-include|intel-openmp|nomkl|numpy-base|pytorch-mutex|torchtriton|cudnn|nccl|libnpp.*|libnvj.*|cuda|
    cudatoolkit-dev|cuda-(?!(python|bindings|core|pathfinder)$).*|libcu(blas|dnn|fft|file|rand|solver|sparse|tensor).*
  it only steers conda's choice of builds: -.*
# An export lists every library of the other system. Only these of them are programs that code calls.
programs: [ffmpeg, git, graphviz, sox, openmpi, mpich]
