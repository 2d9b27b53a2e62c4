# Names that a package removed or added, for `cannot import name`, `has no attribute` and `No module named`.
# Under `module`, each row lists names, and the first release that lacks them (`removed`) or
# one that has them (`added`). `source` is the project's record of its releases.
format: 1

# Parts of a module's name in a message that nobody writes in an import.
unwritten: ['\.(?:api\.)?_?api\.v[12]\b', '\.api\._v[12]\.keras\b', '\._tf_keras\.keras\b', '(?<=^tensorflow)_core', '\.compat\.v2(?=\.)']

packages:
  python:
    source: https://docs.python.org/3/whatsnew/
    module: ""
    rows:
      - {removed: "3.8", names: [time.clock, platform.linux_distribution]}
      - {removed: "3.9", names: [fractions.gcd, base64.encodestring, base64.decodestring]}
      - removed: "3.10"
        names: [collections.Mapping, collections.MutableMapping, collections.Iterable, collections.Sequence,
                collections.Callable, collections.MutableSet, collections.MutableSequence, collections.Container,
                collections.Sized, collections.Hashable, collections.Iterator, collections.Set]
        instead: import it from collections.abc
      - {removed: "3.11", names: [inspect.getargspec, inspect.ArgSpec, inspect.formatargspec, asyncio.coroutine]}
      - {removed: "3.12", names: [imp, asyncore, asynchat, configparser.SafeConfigParser]}
      - {removed: "3.13", names: [cgi, imghdr, audioop, pyaudioop, pipes, aifc, sunau, telnetlib, lib2to3]}
      - {added: "3.7", names: [dataclasses, contextvars, contextlib.nullcontext]}
      - {added: "3.8", names: [typing.Literal, typing.Protocol, typing.TypedDict, typing.Final, typing.OrderedDict,
                               importlib.metadata, functools.cached_property, math.prod]}
      - {added: "3.9", names: [functools.cache, typing.Annotated, zoneinfo, graphlib, importlib.resources.files]}
      - {added: "3.10", names: [typing.TypeAlias, typing.ParamSpec, typing.TypeGuard, typing.Concatenate,
                                itertools.pairwise, types.UnionType, types.NoneType]}
      - {added: "3.11", names: [typing.Self, typing.NotRequired, typing.Unpack, tomllib, enum.StrEnum, datetime.UTC]}

  tensorflow:
    source: https://github.com/tensorflow/tensorflow/blob/master/RELEASE.md
    module: tensorflow
    rows:
      - removed: "2.0"
        names: [contrib, compat.v1.contrib, examples, examples.tutorials]
        pin: &first "tensorflow-gpu==1.15.5, which takes Python 3.7 or older and 'protobuf<3.21'"
        instead: port it to tf.keras or tf-slim; tf.compat.v1 does not have it
      - removed: "2.0"
        names: [Session, InteractiveSession, placeholder, placeholder_with_default, ConfigProto, GPUOptions, GraphDef,
                GraphKeys, RunOptions, get_default_graph, get_default_session, reset_default_graph, get_variable,
                variable_scope, get_collection, global_variables, global_variables_initializer, trainable_variables,
                set_random_seed, random_normal, random_uniform, truncated_normal, truncated_normal_initializer, gfile,
                app, flags, logging, log, layers, py_func, assign, to_float, div, enable_eager_execution, python_io,
                FixedLenFeature, read_file, train.Saver, train.AdamOptimizer, train.GradientDescentOptimizer,
                train.MomentumOptimizer, train.RMSPropOptimizer, train.Optimizer, train.SessionRunHook, nn.rnn_cell,
                summary.FileWriter, image.resize_images, keras.backend.get_session, keras.backend.set_session]
        pin: *first
        instead: write `import tensorflow.compat.v1 as tf` and call `tf.disable_v2_behavior()`
      - {removed: "2.13", names: [keras.wrappers]}
      - removed: "2.16"
        names: [estimator, compat.v1.estimator]
      - removed: "2.16"
        names: [keras.layers.experimental, keras.__internal__, keras.experimental, keras.mixed_precision.experimental,
                keras.layers.AbstractRNNCell]
        instead: &old-keras keep it, install the tf-keras of TensorFlow's version, and set TF_USE_LEGACY_KERAS=1
      - {added: "1.15", names: [compat.v1, compat.v2, config, function, keras.layers.LayerNormalization]}
      - {added: "2.1", names: [config.list_physical_devices, config.set_visible_devices, random.set_seed]}
      - {added: "2.4", names: [data.AUTOTUNE, keras.layers.MultiHeadAttention, experimental.numpy]}

  keras:
    source: https://github.com/keras-team/keras/releases
    module: keras
    note: From 2.6 to 2.15, keras and tensorflow must have the same first two numbers.
    rows:
      - removed: "2.4.3"
        names: [backend.tensorflow_backend, legacy.interfaces]
        pin: keras==2.3.1 with a TensorFlow of its time (1.15 to 2.1, on Python 3.7)
      - removed: "2.6"
        names: [engine.topology, engine.network, engine.Layer, engine.InputSpec]
        pin: keras==2.3.1 with a TensorFlow of its time (1.15 to 2.1, on Python 3.7)
        instead: &public import the same class from tensorflow.keras or tensorflow.keras.layers
      - removed: "2.9"
        names: [layers.recurrent, layers.advanced_activations, layers.embeddings, layers.merge, layers.wrappers]
        instead: *public
      - removed: "2.9"
        names: [preprocessing.image.load_img, preprocessing.image.img_to_array, preprocessing.sequence.pad_sequences]
        instead: import it from tensorflow.keras.utils
      - removed: "2.13"
        names: [engine, layers.core, layers.convolutional, layers.normalization, layers.pooling, utils.np_utils,
                utils.generic_utils, utils.vis_utils, utils.layer_utils, utils.data_utils, utils.conv_utils, wrappers]
        instead: import the same name from keras.layers or keras.utils
      - removed: "3"
        names: [preprocessing.text, preprocessing.image.ImageDataGenerator, src.engine, __internal__,
                layers.experimental, backend.int_shape, backend.mean,
                backend.sum, backend.variable, backend.get_value, backend.set_value, backend.function]
        pin: "'tensorflow<2.16' 'keras<3'"
        instead: *old-keras
      - {added: "3", names: [ops, src.ops, random, KerasTensor]}

  jax:
    source: https://github.com/jax-ml/jax/blob/main/CHANGELOG.md
    module: jax
    note: >-
      jaxlib and any CUDA plugin must have the same version as jax, and flax, optax, chex and dm-haiku be of that
      date. PyPI has no jaxlib before 0.4.13: add `-f https://storage.googleapis.com/jax-releases/jax_releases.html`.
    rows:
      - {removed: "0.3.2", names: [ops.index_update, ops.index_add, ops.index], instead: "write x.at[i].set(y)"}
      - {removed: "0.3.16", names: [tree_multimap, tree_util.tree_multimap], instead: write jax.tree_util.tree_map}
      - {removed: "0.3.16", names: [experimental.optimizers, experimental.stax], instead: import it from jax.example_libraries}
      - {removed: "0.4.14", names: [numpy.DeviceArray, interpreters.xla.DeviceArray], instead: write jax.Array}
      - {removed: "0.4.14", names: [ShapedArray], instead: write jax.core.ShapedArray}
      - {removed: "0.4.24", names: [linear_util], instead: import it from jax.extend}
      - {removed: "0.4.24", names: [random.KeyArray, random.PRNGKeyArray], instead: write jax.Array}
      - {removed: "0.4.25", names: [config.config], instead: write `from jax import config`}
      - {removed: "0.4.31", names: [experimental.maps]}
      - {removed: "0.6.0", names: [tree_map, tree_leaves, tree_flatten, tree_unflatten], instead: take it from jax.tree_util}
      - {removed: "0.6.0", names: [core.Primitive, core.ClosedJaxpr, core.Jaxpr], instead: take it from jax.extend.core}
      - {added: "0.4.1", names: [Array, sharding]}
      - {added: "0.4.13", names: [extend]}
      - {added: "0.4.25", names: [tree]}
      - {removed: "0.4.17", names: [abstract_arrays]}
      - {added: "0.4.27", names: [tree_util.register_dataclass]}
      - {added: "0.4.6", names: [tree_util.register_pytree_with_keys_class, tree_util.tree_map_with_path]}
      - {added: "0.4.35", names: [make_mesh]}
      - {added: "0.5.0", names: [ffi]}

  flax:
    source: https://github.com/google/flax/blob/main/CHANGELOG.md
    module: flax
    note: A flax that old needs a jax of its own date.
    rows:
      - {removed: "0.4.0", names: [nn], instead: port it to flax.linen}
      - {removed: "0.6.0", names: [optim], instead: port it to optax}
      - {added: "0.8.4", names: [nnx]}

  ml-dtypes:
    source: https://github.com/jax-ml/ml_dtypes/blob/main/CHANGELOG.md
    module: ml_dtypes
    rows:
      - {removed: "0.3", names: [float8_e4m3b11]}
      - {added: "0.5", names: [float8_e3m4, float8_e4m3, float4_e2m1fn, float8_e8m0fnu, int2, uint2]}

  protobuf:
    source: https://github.com/protocolbuffers/protobuf/releases
    module: google.protobuf
    rows:
      - {added: "3.20", names: [internal.builder], pin: protobuf==3.20.3}
      - {added: "5.27", names: [runtime_version]}

  scipy:
    source: https://docs.scipy.org/doc/scipy/release.html
    module: scipy
    rows:
      - removed: "1.3"
        names: [misc.imread, misc.imsave, misc.imresize, misc.toimage, misc.logsumexp, misc.comb, ndimage.imread]
        pin: scipy==1.1.0 with pillow, on Python 3.7 or older
        instead: use imageio, Pillow or scipy.special
      - {removed: "1.13", names: [linalg.tril, linalg.triu, linalg.tri], instead: take it from numpy}
      - {removed: "1.13", names: [signal.gaussian, signal.hann, signal.kaiser], instead: take it from scipy.signal.windows}
      - {removed: "1.14", names: [integrate.simps, integrate.trapz, integrate.cumtrapz]}

  scikit-learn:
    source: https://scikit-learn.org/stable/whats_new.html
    module: sklearn
    rows:
      - {removed: "0.20", names: [cross_validation, grid_search], instead: import it from sklearn.model_selection}
      - {removed: "0.23", names: [externals.joblib, externals.six], instead: import that package by itself}
      - {removed: "0.23", names: [utils.linear_assignment_], instead: use scipy.optimize.linear_sum_assignment}

  huggingface-hub:
    source: https://github.com/huggingface/huggingface_hub/releases
    module: huggingface_hub
    rows:
      - {removed: "0.26", names: [cached_download], instead: use hf_hub_download}
      - {removed: "1", names: [HfFolder, Repository]}
      - {added: "0.23", names: [split_torch_state_dict_into_shards]}
      - {added: "0.22", names: [errors]}

  transformers:
    source: https://github.com/huggingface/transformers/releases
    module: transformers
    rows:
      - {removed: "4", names: [modeling_bert, tokenization_bert, modeling_gpt2, modeling_roberta], instead: import it from transformers itself}
      - {removed: "4.39", names: [top_k_top_p_filtering]}
      - {removed: "4.50", names: [AdamW, optimization.AdamW], instead: use torch.optim.AdamW}
      - {removed: "4.46", names: [deepspeed], instead: import it from transformers.integrations}
      - {removed: "4.47", names: [modeling_utils.shard_checkpoint]}
      - {removed: "4.22", names: [cached_path, file_utils.cached_path]}
      - {removed: "5", names: [TFAutoModel, TFBertModel, TFBertForSequenceClassification, TFAutoModelForSequenceClassification, FlaxAutoModel]}
      - {added: "4.28", names: [LlamaTokenizer, LlamaForCausalLM, LlamaConfig]}
      - {added: "4.36", names: [cache_utils, Cache]}
      - {added: "4.43", names: [EncoderDecoderCache]}

  torch:
    source: https://github.com/pytorch/pytorch/releases
    module: torch
    rows:
      - {removed: "2.0", names: [_six]}
      # https://github.com/googlecolab/colabtools/issues/4587
      - {removed: "2.3", names: [utils.data.datapipes.utils.common.DILL_AVAILABLE], pin: torch==2.2.1}
      - {removed: "1.9", names: [_six.container_abcs, _six.int_classes], instead: use collections.abc or int}
      - {added: "2.0", names: [compile, _dynamo, func]}
      - {added: "2.2", names: [utils._pytree.register_pytree_node, float8_e4m3fn, float8_e5m2]}
      - {added: "2.3", names: [uint16, uint32, uint64, get_default_device]}
      - {added: "2.4", names: [library.register_fake, library.custom_op]}
      - {added: "2.1", names: [compiler]}

  torchvision:
    source: https://github.com/pytorch/vision/releases
    module: torchvision
    rows:
      - {removed: "0.17", names: [transforms.functional_tensor], instead: import it from torchvision.transforms.functional}

  torchdata:
    source: https://github.com/pytorch/data/releases
    module: torchdata
    rows:
      - {removed: "0.10", names: [datapipes, dataloader2]}

  torchtext:
    source: https://github.com/pytorch/text/releases
    module: torchtext
    note: Each torchtext takes exactly one torch.
    rows:
      - {removed: "0.12", names: [legacy]}

  pytorch-lightning:
    source: https://github.com/Lightning-AI/pytorch-lightning/releases
    module: pytorch_lightning
    rows:
      - {removed: "1.5", names: [metrics], instead: use torchmetrics}
      - {removed: "2", names: [utilities.distributed], instead: import it from pytorch_lightning.utilities.rank_zero}

  mmcv:
    source: https://github.com/open-mmlab/mmcv/releases
    module: mmcv
    rows:
      - {removed: "2", names: [runner, parallel, Config, DictAction], pin: "'mmcv-full<2' in place of mmcv", instead: use mmengine}

  paddlepaddle:
    source: https://github.com/PaddlePaddle/Paddle/releases
    module: paddle
    rows:
      - {removed: "2.6", names: [fluid], pin: "'paddlepaddle-gpu<2.5' (or 'paddlepaddle<2.5' for the CPU)"}
      - {added: "2.6", names: [base], pin: "'paddlepaddle-gpu>=2.6' (or 'paddlepaddle>=2.6' for the CPU)"}

  dgl:
    source: https://github.com/dmlc/dgl/releases
    module: dgl
    rows:
      - {removed: "1", names: [function.copy_src, function.copy_edge, function.src_mul_edge], instead: "write copy_u, copy_e or u_mul_e"}
      - {removed: "1", names: [contrib]}
      - {added: "0.5", names: [dataloading, from_networkx, from_scipy]}

  cupy:
    source: https://docs.cupy.dev/en/stable/upgrade.html
    module: cupy
    rows:
      - {removed: "13", names: [cuda.compile_with_cache], pin: "'cupy-cuda12x<13' or 'cupy-cuda11x<13'", instead: use cupy.RawModule}

  onnx:
    source: https://github.com/onnx/onnx/releases
    module: onnx
    rows:
      - {removed: "1.9", names: [optimizer], instead: use onnxoptimizer}
      - {removed: "1.19", names: [mapping]}

  pillow:
    source: https://pillow.readthedocs.io/en/stable/deprecations.html
    module: PIL
    rows:
      - {removed: "10", names: [Image.ANTIALIAS, Image.LINEAR, Image.CUBIC], instead: "write LANCZOS, BILINEAR or BICUBIC"}

  networkx:
    source: https://networkx.org/documentation/stable/release/
    module: networkx
    rows:
      - {removed: "3", names: [from_numpy_matrix, to_numpy_matrix, from_scipy_sparse_matrix, to_scipy_sparse_matrix, read_gpickle]}

  markupsafe:
    source: https://markupsafe.palletsprojects.com/changes/
    module: markupsafe
    rows:
      - {removed: "2.1", names: [soft_unicode]}

  werkzeug:
    source: https://werkzeug.palletsprojects.com/changes/
    module: werkzeug
    rows:
      - {removed: "3", names: [urls.url_quote, urls.url_encode, urls.url_parse]}

  typing-extensions:
    source: https://github.com/python/typing_extensions/blob/main/CHANGELOG.md
    module: typing_extensions
    rows:
      - {added: "4.10", names: [TypeIs, TypeAliasType, deprecated, Doc, Buffer, Self, ParamSpec, TypeGuard, override]}

  optax:
    source: https://github.com/google-deepmind/optax/releases
    module: optax
    rows:
      - {added: "0.1.8", names: [tree_utils]}

  pydantic:
    source: https://docs.pydantic.dev/latest/migration/
    module: pydantic
    rows:
      - {added: "2", names: [field_validator, model_validator, TypeAdapter, RootModel]}

  jinja2:
    source: https://jinja.palletsprojects.com/changes/
    module: jinja2
    rows:
      - {removed: "3.1", names: [escape, Markup, contextfilter]}

  langchain:
    source: https://github.com/langchain-ai/langchain/releases
    module: langchain
    rows:
      - {removed: "1", names: [docstore, text_splitter]}

  moviepy:
    source: https://zulko.github.io/moviepy/getting_started/updating_to_v2.html
    module: moviepy
    rows:
      - {removed: "2", names: [editor], instead: import it from moviepy itself}

  datasets:
    source: https://github.com/huggingface/datasets/releases
    module: datasets
    rows:
      - {removed: "3", names: [load_metric], instead: use evaluate.load}

  diffusers:
    source: https://github.com/huggingface/diffusers/releases
    module: diffusers
    rows:
      - {removed: "0.29", names: [models.unet_2d_blocks, models.unet_2d_condition], instead: import it from diffusers.models.unets}

  triton:
    source: https://github.com/triton-lang/triton/releases
    module: triton
    note: Each torch takes exactly one triton, so upgrade what imports it (often bitsandbytes) first.
    rows:
      - {removed: "3.2", names: [ops]}

  torch-geometric:
    source: https://github.com/pyg-team/pytorch_geometric/blob/master/CHANGELOG.md
    module: torch_geometric
    rows:
      - {added: "2", names: [loader]}

  mmdet:
    source: https://github.com/open-mmlab/mmdetection/releases
    module: mmdet
    note: mmdet 2 goes with mmcv-full 1.
    rows:
      - {removed: "3", names: [core, apis.train_detector, apis.set_random_seed, datasets.builder]}

  mmsegmentation:
    source: https://github.com/open-mmlab/mmsegmentation/releases
    module: mmseg
    note: mmsegmentation 0 goes with mmcv-full 1.
    rows:
      - {removed: "1", names: [core, ops, apis.train_segmentor, apis.set_random_seed]}

  paddleocr:
    source: https://github.com/PaddlePaddle/PaddleOCR/releases
    module: paddleocr
    rows:
      - {removed: "3", names: [draw_ocr, PPStructure, ppocr, tools]}
      - {added: "3", names: [PPStructureV3, TextDetection, TextRecognition]}

  biopython:
    source: https://github.com/biopython/biopython/blob/master/NEWS.rst
    module: Bio
    rows:
      - {removed: "1.82", names: [Data.SCOPData]}

  timm:
    source: https://github.com/huggingface/pytorch-image-models/releases
    module: timm
    rows:
      - {added: "0.9", names: [layers]}
      - {removed: "0.9", names: [models.layers.helpers], instead: import it from timm.layers}

  numpy:
    source: https://numpy.org/doc/stable/release.html
    module: numpy
    rows:
      - {added: "1.20", names: [typing]}
      - {added: "1.25", names: [dtypes, exceptions]}

  pip:
    source: https://pip.pypa.io/en/stable/news/
    module: pip
    rows:
      - {removed: "10", names: [req, download, main, get_installed_distributions], instead: read the list without pip's internals}

  onnxruntime:
    source: https://github.com/microsoft/onnxruntime/releases
    module: onnxruntime
    rows:
      - {added: "1.21", names: [preload_dlls], pin: "'onnxruntime-gpu>=1.21'"}

  aistudio-sdk:
    source: https://github.com/PaddlePaddle/PaddleSpeech/issues/4079
    module: aistudio_sdk
    rows:
      - {removed: "0.3", names: [hub.download]}

  torchaudio:
    source: https://github.com/pytorch/audio/releases
    module: torchaudio
    note: Each torchaudio takes the torch of its own version.
    rows:
      - {removed: "2.9", names: [AudioMetaData, list_audio_backends, set_audio_backend, info, io, backend]}
