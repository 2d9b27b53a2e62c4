# What a list of requirements means beyond what it and the packages' metadata say.
format: 1

# Pages that hold only builds of public packages. Where one cannot be reached, the package of that name on the index
# is the same project. That is not so for a private index.
public_pages: [download.pytorch.org, data.pyg.org, pytorch-geometric.com, download.openmmlab.com]

# If the environment has a release of `package` in `versions`, it must keep to `needs`.
implied:
  # Built against NumPy 1: https://github.com/numpy/numpy/issues/26191, and each project's release notes.
  - {package: torch, versions: "<2.3", needs: &one "numpy<2", why: &built it was built for NumPy 1}
  - {package: torchvision, versions: "<0.18", needs: *one, why: *built}
  - {package: scipy, versions: "<1.13", needs: *one, why: *built}
  - {package: scikit-learn, versions: "<1.4.2", needs: *one, why: *built}
  - {package: pandas, versions: "<2.2.2", needs: *one, why: *built}
  - {package: matplotlib, versions: "<3.8.4", needs: *one, why: *built}
  - {package: pyarrow, versions: "<16", needs: *one, why: *built}
  # mxnet/numpy/utils.py in the wheels of 1.6.0 to 1.9.1.
  - {package: "mxnet(-cu\\d+(mkl)?|-mkl|-native)?", versions: "<2", needs: "numpy<1.24", why: it uses numpy.bool}
  # Seen with torch 2.4.1 and a small BERT: 5.9.0, 5.10.1 and 5.14.1 fail, and 5.0.0, 5.5.0 and 5.11.0 to 5.13 work.
  - {package: torch, versions: "<2.5", needs: "transformers<5.14,!=5.9.*,!=5.10.*",
     why: the models of the others do not import with it}
  # As toolchains/extensions.yaml has it.
  - {package: torch, versions: "<=2.1", needs: "setuptools<70", why: it imports pkg_resources.packaging}

# Any other compiled wheel that requires NumPy is judged by its date: this is that of NumPy 2.0.0rc1, the first with
# the new ABI.
numpy_2_since: "2024-03-30"

# A package that states its range of torch only under an extra, and refuses others at run time. From its metadata.
torch_under_extra: {transformers: torch}

# Libraries that a wheel may link and neither hold nor require, and conda-forge's packages whose files include them.
libraries:
  - {names: 'libcudart\.so\.(9\.2|10\.\d)', conda: ['cudatoolkit \1.*']}
  - {names: 'lib(cudart\.so\.11\.0|cublas(Lt)?\.so\.11)', conda: [cudatoolkit 11.*]}
  - {names: 'libcudart\.so\.(1[23])', conda: ['cuda-cudart \1.*']}
  - {names: 'libnvrtc\.so\.(1[23])', conda: ['cuda-nvrtc \1.*']}
  - {names: 'libcublas(?:Lt)?\.so\.(1[23])', conda: ['libcublas \1.*']}
  - {names: 'lib(cufft|curand|cusolver|cusparse)\.so\.\d+', conda: ['lib\1'], cuda: ">=12"}
  - {names: 'libcudnn\.so\.(\d)', conda: ['cudnn \1.*']}
  - {names: 'libnccl\.so\.2', conda: [nccl]}
  - {names: 'libgomp\.so\.1', conda: [libgomp]}
  - {names: 'libquadmath\.so\.0', conda: [libgcc]}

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

# Lines that are left out, by the reason.
left_out:
  it is for Windows or macOS: >-
    pywin32(-ctypes)?|pypiwin32|pywinpty|wincertstore|win-inet-pton|pyreadline3?|windows-curses|appnope|pyobjc.*|vc|
    vc14-runtime|vs20\d\d-runtime|ucrt|winpty|m2w64-.*|msys2-.*|icc-rt|libcxx
  it is no package of the index: pkg-resources|conda|conda-package-handling|libmambapy|mkl-(fft|random|service)
left_out_of_conda:
  the environment brings its own: >-
    pip|wheel|setuptools|python-abi|-libgcc-mutex|-openmp-mutex|ca-certificates|libgcc(-ng)?|libstdcxx(-ng)?|libgomp|
    ld-impl-linux-64|openssl|readline|ncurses|sqlite|tk|xz|zlib|libffi|tzdata|yaml
  the wheels bring their own: >-
    blas|mkl|mkl-include|intel-openmp|nomkl|numpy-base|pytorch-mutex|torchtriton|cudnn|nccl|cuda-.*|libcu.*|libnpp.*|
    libnvj.*|cuda|cudatoolkit-dev
# An export lists every library of the other system. Only these of them are programs that code calls.
programs: [ffmpeg, git, graphviz, sox, openmpi, mpich]
