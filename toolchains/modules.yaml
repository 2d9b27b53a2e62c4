# Which package has which module. A module's name is no proof of a package's: a guess could fetch a stranger's.
# Source: the top-level files of each package's own wheel or sdist, which a slow test holds every row against.
format: 1

of_the_same_name: [
  accelerate, addict, aiohttp, albumentations, allennlp, altair, av, bitsandbytes, boto3, cffi, chardet, chex, click,
  cloudpickle, colorama, configargparse, cvxpy, dask, datasets, decorator, decord, deepspeed, dgl, diffusers, dill,
  dlib, docopt, dominate, easydict, editdistance, einops, evaluate, fairscale, fairseq, fastapi, filelock, fire, flask,
  flax, ftfy, future, fvcore, gdown, gensim, gluoncv, gluonnlp, gradio, graphviz, gym, gymnasium, h5py,
  huggingface_hub, imageio, imageio_ffmpeg, imgaug, inflect, iopath, ipdb, jax, jaxlib, jieba, jinja2, joblib,
  jsonlines, keras, kornia, librosa, lightgbm, lightning, lmdb, loguru, lpips, lxml, matplotlib, ml_collections, mlflow,
  mmdet, mmengine, moviepy, mpi4py, msgpack, munch, mxnet, nanobind, natsort, networkx, nibabel, ninja, nltk, numba,
  numpy, ogb, omegaconf, onnx, open3d, openai, openpyxl, optax, optuna, packaging, pandas, peft, plotly, plyfile,
  prettytable, psutil, pyarrow, pybind11, pycocotools, pydantic, pygame, pytest, pytorch_lightning, pytz, ray, regex,
  requests, rich, sacrebleu, sacremoses, safetensors, scipy, seaborn, sentence_transformers, sentencepiece, setuptools,
  setuptools_scm, shapely, six, soundfile, spacy, statsmodels, sympy, tabulate, tensorboard, tensorboardX, tensorflow,
  tensorflow_addons, tensorflow_datasets, tensorflow_hub, tensorflow_probability, termcolor, thop, tifffile, tiktoken,
  timm, tokenizers, toml, tomli, torch, torch_cluster, torch_geometric, torch_scatter, torch_sparse, torchaudio,
  torchmetrics, torchtext, torchvision, tqdm, transformers, trimesh, typing_extensions, ujson, unidecode, urllib3,
  visdom, wandb, wheel, xformers, xgboost, yacs, yapf,
]
# The first that is as old as the code is taken. Any of them serves if a list names it.
of_another_name:
  Bio: [biopython]
  Crypto: [pycryptodome, pycrypto]
  Cython: [cython]
  IPython: [ipython]
  Levenshtein: [levenshtein, python-levenshtein]
  OpenGL: [pyopengl]
  PIL: [pillow, pillow-simd]
  PyQt5: [pyqt5]
  SimpleITK: [simpleitk]
  absl: [absl-py]
  attr: [attrs]
  bs4: [beautifulsoup4]
  community: [python-louvain]
  # The other builds need libGL, which servers often lack.
  cv2: [opencv-python-headless, opencv-python, opencv-contrib-python, opencv-contrib-python-headless]
  dateutil: [python-dateutil]
  dotenv: [python-dotenv]
  faiss: [faiss-cpu, faiss-gpu]
  ffmpeg: [ffmpeg-python]
  fitz: [pymupdf]
  gin: [gin-config]
  git: [gitpython]
  google.protobuf: [protobuf]
  grpc: [grpcio]
  haiku: [dm-haiku]
  hydra: [hydra-core]
  igraph: [igraph, python-igraph]
  ignite: [pytorch-ignite]
  imblearn: [imbalanced-learn]
  mcubes: [pymcubes]
  mmcv: [mmcv, mmcv-full, mmcv-lite]
  mmseg: [mmsegmentation]
  mpl_toolkits: [matplotlib]
  nrrd: [pynrrd]
  nuscenes: [nuscenes-devkit]
  open_clip: [open-clip-torch]
  ot: [pot]
  paddle: [paddlepaddle]
  pkg_resources: [setuptools<81]  # as the warning of 80.9 advises
  progressbar: [progressbar2]
  pylab: [matplotlib]
  pynvml: [nvidia-ml-py, pynvml]
  pyro: [pyro-ppl]
  pyximport: [cython]
  pywt: [pywavelets]
  rdkit: [rdkit, rdkit-pypi]
  ruamel.yaml: [ruamel-yaml]
  skbuild: [scikit-build]
  skimage: [scikit-image]
  sklearn: [scikit-learn]
  skvideo: [scikit-video, sk-video]
  sonnet: [dm-sonnet]
  taming: [taming-transformers-rom1504]
  torchcrf: [pytorch-crf]
  tree: [dm-tree]
  umap: [umap-learn]
  whisper: [openai-whisper]
  yaml: [pyyaml]
  zmq: [pyzmq]
# Modules that only conda-forge has, with its package.
of_conda_forge:
  graph_tool: graph-tool
# Top packages that many projects share. The second part of the name tells whose a module is.
namespaces: [google, ruamel, zope, jaraco, backports, azure, nvidia]
# Modules whose makers publish nothing on the index, or only old releases, with the line that gets them. From each
# project's README. A package of the same name on the index is somebody else's.
not_on_the_index:
  apex: git+https://github.com/NVIDIA/apex
  clip: git+https://github.com/openai/CLIP
  detectron2: git+https://github.com/facebookresearch/detectron2
  nvdiffrast: git+https://github.com/NVlabs/nvdiffrast
  pytorch3d: git+https://github.com/facebookresearch/pytorch3d
  tinycudann: git+https://github.com/NVlabs/tiny-cuda-nn#subdirectory=bindings/torch
# Where one of these is missing, a file of the project is. Strangers hold many of the names on the index.
usually_a_projects_own: [
  args, common, config, configs, constants, core, data, dataloader, dataset, eval, evaluation, helper, helpers, layers,
  lib, libs, logger, loss, losses, main, metrics, misc, model, models, module, modules, net, nets, network, networks,
  ops, options, params, preprocess, scripts, settings, src, test, tests, tools, train, trainer, util, utils,
]
