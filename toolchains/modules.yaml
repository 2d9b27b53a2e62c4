# Which package to add when another imports a module that it does not declare. Only these are ever added: a guess from
# a module's name could fetch a stranger's package. Source: the top-level files of each package's own wheel.
format: 1

of_the_same_name: [
  cffi, click, decorator, einops, filelock, future, h5py, imageio, jinja2, joblib, matplotlib, nanobind, networkx,
  ninja, nltk, numba, numpy, packaging, pandas, psutil, pybind11, pytest, pytz, regex, requests, scipy, setuptools,
  setuptools_scm, six, sympy, tabulate, termcolor, toml, tomli, torch, torchvision, tqdm, typing_extensions, wheel,
]
of_another_name:
  Cython: cython
  IPython: ipython
  PIL: pillow
  attr: attrs
  bs4: beautifulsoup4
  cv2: opencv-python-headless  # the other build needs libGL, which servers often lack
  dateutil: python-dateutil
  pkg_resources: setuptools<81  # as the warning of 80.9 advises
  skbuild: scikit-build
  skimage: scikit-image
  sklearn: scikit-learn
  yaml: pyyaml
