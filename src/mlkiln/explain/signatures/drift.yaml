# Python packages that are absent, hidden, or of releases that do not go together.
# Public reports of them are in tests/explain/logs/.
format: 1
causes:
  dependency-too-new:
    summary: "{{ importer or 'The code' }} uses {{ as_written(name) }}, which {{ changed }} {{ limit_of(name) }} no longer has."
    fix: >-
      Install {{ pin }}, or take a release of {{ importer or 'the code' }} that is made for the newer one.
      {{ in_the_code }} {{ goes_with }}
    command: "{{ pin_command }}"
    in_build: Pin that package to its older release under `needs.pypi` in the recipe.
    explains: [extension-torch-mismatch, build-isolation]
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["Descriptors cannot {not |}be created directly"]
        summary: A package holds code generated for protobuf 3, which protobuf 4 and later refuse.
        fix: Install protobuf 3.20, or upgrade the package that the traceback ends in.
        command: pip install 'protobuf<3.21'
      - lacks: attribute
        when: &removed change_of(name) and change_of(name).package != 'python' and change_of(name).row.removed
      - lacks: module
        when: *removed
      - says: ["'{MessageFactory|SymbolDatabase}' object has no attribute 'GetPrototype"]
        summary: The code uses GetPrototype, which protobuf 6 removed.
        fix: Install a protobuf below 6, or upgrade the package that calls it.
        command: pip install 'protobuf<6'
      # https://github.com/tensorflow/tensorflow/issues/47242
      - says: ["Cannot convert a symbolic {tf.|}Tensor ({...}) to a numpy array"]
        implies: {framework: tensorflow}
        summary: TensorFlow up to 2.5 cannot build recurrent layers with NumPy 1.20 or newer.
        fix: Install NumPy 1.19, or a newer TensorFlow. If it persists, the code passes a tensor to a NumPy function.
        command: pip install 'numpy<1.20'
      # https://github.com/tensorflow/tensorflow/issues/44467
      - says: ["'str' object has no attribute 'decode'"]
        implies: {framework: tensorflow}
        near: [keras, hdf5_format]
        summary: This Keras reads saved models in a way that h5py 3 broke.
        fix: Install h5py 2.10, which has wheels up to Python 3.8, or TensorFlow 2.5 or newer.
        command: pip install 'h5py<3'
      # https://keras.io/getting_started/#tensorflow--keras-2-backwards-compatibility
      - says:
          - "{is not supported in|is not yet supported in|is not supported with|only supported in} Keras 3"
          - "Your currently installed version of Keras is Keras 3"
          - "Keras 3 only supports V3"
          - "A KerasTensor cannot be used as input to a TensorFlow function"
          - "A KerasTensor is symbolic"
          - "Only instances of 'keras.Layer' can be added to a Sequential model"
          - "Unrecognized keyword arguments passed to {DepthwiseConv2D|LSTM|GRU|Embedding|Conv2DTranspose}"
          - "Could not interpret optimizer identifier: <{keras|tf_keras}.src"
          - "Argument(s) not recognized: {:opening}'lr'"
          - "Unknown layer: '{TFOpLambda|SlicingOpLambda|TensorFlowOpLayer}"
          - "Could not locate class '{Functional|Sequential|TFOpLambda}"
          - "The filepath provided must end in '.{keras|weights.h5}"
          - "Invalid filepath extension for saving"
          - "Could not {locate function|deserialize} '{mse|mae|keras.metrics.mse|keras.metrics.mae}'"
          - "Unrecognized keyword arguments passed to {:symbol}: {:opening}'{weights|input_length|batch_input_shape|time_major}"
          - "'KerasTensor' object has no attribute '{get_shape|_keras_shape|set_shape}"
          - "Layer.add_weight() got multiple values for argument 'shape"
          - "module 'tensorflow.python.distribute.input_lib' has no attribute 'DistributedDatasetInterface"
        implies: {framework: tensorflow}
        summary: The code or the model is for Keras 2, and TensorFlow 2.16 and later bring Keras 3.
        fix: >-
          Install the tf-keras of TensorFlow's version, and set TF_USE_LEGACY_KERAS=1 before the import. Or use
          tensorflow 2.15, with Python 3.11 or older.
        command: pip install tf-keras && export TF_USE_LEGACY_KERAS=1
      - says: ["module 'gast' has no attribute '{Num|Str|Index|Ellipsis}"]
        implies: {framework: tensorflow}
        summary: This TensorFlow's AutoGraph needs the older gast that it was released with.
        fix: Install gast 0.2.2 for TensorFlow up to 2.1, and 0.3.3 for 2.2 to 2.4.
        command: ""
      - says: ["AttributeError: {name:module} was {...}removed in JAX v{limit:dotted}"]
        implies: {framework: jax}
        when: not change_of(name)
        summary: The code uses {{ name }}, which JAX {{ limit }} removed.
        fix: Install 'jax<{{ limit }}', with the jaxlib and plugin of that version, or upgrade the package that uses it.
      - says: ["expected str, bytes or os.PathLike object, not NoneType", "where __fspath__ returns a str, not 'NoneType"]
        implies: {framework: jax}
        near: [cuda_nvcc.__file__]
        summary: This JAX expects a file that nvidia-cuda-nvcc-cu12 no longer has from 12.9.
        fix: Pin that package to 12.8, or upgrade JAX.
        command: pip install 'nvidia-cuda-nvcc-cu12<12.9'
      - says: ["Numba needs NumPy {limit:dotted} or less"]
        summary: This Numba takes NumPy up to {{ limit }}.
        fix: Upgrade numba, or install NumPy {{ limit }}.
        command: pip install 'numpy=={{ limit }}.*'
      - says: ["Weights only load failed"]
        implies: {framework: pytorch}
        summary: From 2.6, torch.load reads only plain weights unless it is told otherwise.
        fix: If you trust the file, pass weights_only=False, or use torch 2.5 or older.
        command: ""
      - says: ["you are required to explicitly set the providers parameter", "ValueError: This ORT build has ["]
        implies: {framework: onnxruntime}
        summary: ONNX Runtime 1.9 to 1.16 need the providers to be named.
        fix: Pass providers=['CUDAExecutionProvider', 'CPUExecutionProvider'] to InferenceSession.
        command: ""
      - says:
          - "tf.{placeholder()|gradients} is not {compatible with eager execution|supported when eager execution}"
          - "Attempting to capture an EagerTensor without building a function"
          - "The Session graph is empty. Add operations"
        implies: {framework: tensorflow}
        strength: general
        summary: The code builds a graph as in TensorFlow 1, and TensorFlow 2 runs eagerly.
        fix: Call `tf.compat.v1.disable_v2_behavior()` right after the import, or use TensorFlow 1.15.
        command: ""
      - says:
          - "decay is deprecated in the new Keras optimizer"
          - "object has no attribute 'get_updates"
          - "You are trying to restore a checkpoint from a legacy Keras optimizer"
        implies: {framework: tensorflow}
        summary: The code is for the optimizers that Keras replaced in TensorFlow 2.11.
        fix: Take the optimizer from tf.keras.optimizers.legacy (up to 2.15, or with tf-keras), or install 'tensorflow<2.11'.
        command: ""
      # https://github.com/PaddlePaddle/Paddle/issues/77340
      - says: ["ConvertPirAttribute2RuntimeAttribute not support"]
        implies: {framework: paddle}
        summary: Paddle 3.3 has a fault in its oneDNN code for the CPU.
        fix: Install paddlepaddle 3.2, or pass enable_mkldnn=False.
        command: pip install 'paddlepaddle==3.2.*'
      - says:
          - "ValueError: Unknown argument: {use_gpu|show_log|det|rec|use_mp|max_text_length|det_algorithm|drop_score|gpu_mem}"
          - "PaddleOCR.predict() got an unexpected keyword argument"
        implies: {framework: paddle}
        summary: The code is for PaddleOCR 2, whose arguments PaddleOCR 3 no longer takes.
        fix: Install 'paddleocr<3', or drop the argument (device='gpu' replaces use_gpu).
        command: pip install 'paddleocr<3'
      - says:
          - "DGLError: Cannot assign {node|edge} feature '{:symbol}' on device cuda"
          - "DGLError: There are 0-in-degree nodes in the graph"
          - "DGLError: Expect argument '{:symbol}' to have data type {...}and device context cuda"
          - "object has no attribute '{add_edge|readonly|register_message_func}'"
        near: ["{dgl|DGLError|DGLGraph|DGLHeteroGraph}"]
        implies: {framework: dgl}
        strength: general
        summary: From 0.5, a DGL graph lives on one device and checks its nodes, and code for DGL 0.4 or older does not allow for that.
        fix: >-
          Install the DGL that the project names, such as 0.4.3. Or port it: `g = g.to(device)` before assigning features,
          `dgl.add_self_loop(g)` for nodes with no edge, and add_edges for add_edge.
        command: ""
      - says: ["unrecognized arguments: --local-rank"]
        implies: {framework: pytorch}
        summary: From 2.0, PyTorch's launcher passes --local-rank, and the script knows only --local_rank.
        fix: Add '--local-rank' to that argument, or start with torchrun and read LOCAL_RANK.
        command: ""
      - says: ["cannot import name '{:symbol}' from 'tensorflow.python.keras", "{No module named|AttributeError: module} 'tensorflow.python.keras"]
        implies: {framework: tensorflow}
        reads_traceback: true
        when: not raiser
        strength: general
        explains: [version-drift]
        summary: The code uses tensorflow.python.keras, a private copy that TensorFlow has not kept up since 2.6.
        fix: Import the same name from tensorflow.keras or keras, or install the TensorFlow of the project's date.
        command: ""
      - says: ["'{:keras_model}' object has no attribute '{gone:keras_method}"]
        implies: {framework: tensorflow}
        summary: The code calls {{ gone }}, which later releases of Keras removed.
        fix: >-
          Write np.argmax(model.predict(x), -1) for predict_classes, predict for predict_proba, and fit, predict or evaluate for
          the _generator methods; drop a call of _make_predict_function. Or install the TensorFlow of the project's date.
        command: ""
      - says: ["Tensorflow 1 is unsupported in Colab"]
        implies: {framework: tensorflow}
        summary: Colab no longer has TensorFlow 1, nor a Python that it runs on.
        fix: Remove %tensorflow_version and use tf.compat.v1, or make a Python 3.7 environment with tensorflow-gpu==1.15.5.
        command: ""
      - says: ["'Config' object has no attribute 'define_{bool|enum|int|string}_state"]
        implies: {framework: jax}
        summary: An old flax uses a part of JAX's configuration that this JAX no longer has.
        fix: Upgrade flax, or pin jax and jaxlib to that flax's date.
      - says: ["'{ArrayImpl|DynamicJaxprTracer|BatchTracer}' object has no attribute '{split|broadcast|tile|device_buffer|device_buffers}'"]
        implies: {framework: jax}
        summary: The code uses a method that JAX's arrays no longer have.
        fix: Call the jax.numpy function of that name, or pin jax and jaxlib to the project's date.
      - says: ["we turn on dynamic graph mode by default, and"]
        implies: {framework: paddle}
        summary: The code builds a static graph as in Paddle 1, and Paddle 2 starts in dynamic mode.
        fix: Call paddle.enable_static() after the import, or install paddlepaddle 1.8.
        command: ""
      - says: ["object was created by an older version of PyG"]
        implies: {framework: pytorch}
        summary: The data set was processed with PyG 1, and PyG 2 cannot read it.
        fix: Delete its processed folder so that it is made again, or install 'torch-geometric<2'.
        command: ""
      - says: ["use_libuv was requested but PyTorch was {build|built} without libuv"]
        implies: {framework: pytorch}
        summary: This PyTorch asks for libuv by default, and its Windows build lacks it.
        fix: Set USE_LIBUV=0, or add ?use_libuv=False to the init_method.
        command: ""
      # https://github.com/tensorflow/tensorflow/issues/58988
      - says: ["could not find registered platform with id"]
        implies: {framework: tensorflow}
        summary: The code uses XLA, as Keras's optimizers do from TensorFlow 2.11, and a plugin device such as Apple's Metal has none.
        fix: Take the optimizer from tf.keras.optimizers.legacy and pass jit_compile=False, or uninstall the plugin and use the CPU.
        command: ""
      # https://github.com/google-deepmind/chex/issues/197
      - says: ["AttributeError: module 'jax' has no attribute '_src'"]
        implies: {framework: jax}
        summary: A package, most often an old chex, uses JAX's private jax._src, which JAX hid after 0.3.17.
        fix: Upgrade chex and optax, or the package that the traceback ends in.
        command: pip install --upgrade chex optax
      # https://github.com/explosion/thinc/issues/920
      - says: ["module 'cupy' has no attribute 'cublas'"]
        implies: {framework: cupy}
        summary: Thinc expects `import cupy` to load cupy.cublas, which CuPy 13 no longer does, and a very old CuPy lacks.
        fix: Upgrade thinc and spaCy, or install CuPy 12.
        command: ""
      - says: ["Object arrays cannot be loaded when allow_pickle=False"]
        summary: NumPy no longer loads pickled objects by default, and the code is older than that change.
        fix: If you trust the file, pass allow_pickle=True, or upgrade the package that loads it.
        command: ""

  dependency-too-old:
    summary: >-
      {{ importer or 'The code' }} uses {{ as_written(name) }}, which the installed {{ changed }} lacks and {{ limit_of(name) }} has.
    fix: Install {{ pin }}, or take an older release of {{ importer or 'the code' }}. {{ goes_with }}
    command: "{{ pin_command }}"
    in_build: Ask for a newer release of that package under `needs.pypi` in the recipe.
    explains: [extension-torch-mismatch, build-isolation]
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "Detected {incompatible|mismatched} Protobuf Gencode/Runtime{...}gencode {needed:dotted} runtime {found:dotted}"
        summary: A package holds code generated for protobuf {{ needed }}, and {{ found }} is installed.
        fix: Install protobuf {{ needed }}, or an older release of the package that the traceback ends in.
        command: pip install 'protobuf~={{ needed }}'
      - lacks: attribute
        when: &added change_of(name) and change_of(name).package != 'python' and change_of(name).row.added
      - lacks: module
        when: *added
      - says:
          - "Unsupported model IR version: {needed:number}, max supported IR version: {found:number}"
          - "Unknown model file format version"
          - "This is an invalid model. {...}Unrecognized attribute"
          - "only *guarantees* support for models stamped with"
          - "No Op registered for {:symbol} with domain_version of"
          - "Fatal error: {...}is not a registered function/op"
          - "Opset {:number} is under development"
          - "Unsupported model IR version"
          - "Could not find an implementation for {the node |}{:symbol}({:number})"
        implies: {framework: onnxruntime}
        summary: The model is of a newer ONNX format or operator set than this ONNX Runtime implements.
        fix: >-
          Upgrade onnxruntime (or onnxruntime-gpu), which may take a newer Python. Or export the model again with an older onnx
          and a lower opset{{ ', or set its ir_version to ' ~ found if found }}.
        command: ""
      - says:
          - "Unrecognized keyword arguments: ['batch_shape"
          - "Unknown layer: 'Functional"
          - "Unknown {dtype policy|layer}: 'DTypePolicy"
          - "No module named 'keras.src.models.functional"
          - "Op type not registered '{:symbol}' in binary running on"
          - "NodeDef mentions attr '{:symbol}' not in Op"
        implies: {framework: tensorflow}
        summary: The model was saved with a newer TensorFlow or Keras than this one, or uses an add-on's operator.
        fix: >-
          Load it with the release that saved it (batch_shape is from Keras 3, in TensorFlow 2.16), and first import any
          add-on that it uses, such as tensorflow_text.
        command: ""
      - says: ["urllib3 v2{.0|} only supports OpenSSL 1.1.1+"]
        summary: urllib3 2 needs a newer OpenSSL than this Python was built with.
        fix: Install urllib3 1.26, or use a Python from conda.
        command: pip install 'urllib3<2'
      - says: ["got an unexpected keyword argument '{serialized_options|create_key|syntax}'", "has no attribute '_internal_create_key",
               "ImportError: cannot import name 'symbol_database"]
        summary: A package holds code generated for a newer protobuf than the installed one.
        fix: Uninstall every protobuf, conda's and the system's too, and install 3.20.3, or the newest that this Python has.
        command: pip install --upgrade 'protobuf<3.21'
      # https://github.com/PaddlePaddle/PaddleOCR/issues/15846
      - says: ["AnalysisConfig' object has no attribute '{:symbol}", "Type of attribute: strides is not right"]
        implies: {framework: paddle}
        summary: This PaddleOCR or PaddleX, or its model, needs a newer Paddle. Their 3.x needs Paddle 3, and PyPI's paddlepaddle-gpu is 2.6.
        fix: >-
          Upgrade Paddle, for the GPU with `-i https://www.paddlepaddle.org.cn/packages/stable/cu118/` (or your CUDA's folder). Or
          keep it, and install 'paddleocr<3'.
        command: ""
      - says: ["does not recognize this architecture. This could be because", "but Transformers does not recognize this architecture"]
        summary: The model is of a kind that came after the installed transformers.
        fix: Upgrade transformers, which may take a newer Python.
        command: pip install --upgrade transformers
      - says:
          - "{requires|needs} '{needs:package}{| |' }{version |}{>=|>= |>|> }{needed:dotted}"
          - "{requires|needs} {at least |}'{needs:package}' {version |v|}{needed:dotted}{:or_newer}"
          - "{requires|needs} at least '{needs:package}' {version |v|}{needed:dotted}"
          - "{needs:first_package} {version |}{>=|>= }{needed:dotted}' is required"
          - "{needs:first_package} {version |}{needed:dotted}{:or_newer} is required"
          - "{needs:first_package} version {must be|should be|needs to be} {at least |>=|>= }{needed:dotted}"
          - "Please {upgrade|update} {your |}{needs:package} to {version |at least |>=|>= |}{needed:dotted}"
          - "upgrade {needs:package} to at least {v|}{needed:dotted}"
        on_line: ["{:exception}", "{:other_exception}", "Disabling PyTorch because"]
        also_read: ["{:exception}: {asker:package} {requires|needs}"]
        unless_near: ["is required for a normal functioning", "Keras requires TensorFlow", "but this version of jax requires"]
        when: package_called(needs)
        reads_traceback: true
        strength: general
        summary: "{{ raiser or asker or 'The package that raised this' }} is newer than the {{ needs }} beside it, and needs {{ needed }} or later."
        fix: >-
          Install '{{ package_called(needs) or needs }}>={{ needed }}'. If the project pins the older {{ needs }}, keep that, and
          pin {{ raiser or asker or 'the other package' }} to a release of the same date.
        command: "{{ reinstall }}"
      - says: ["data did not match any variant of untagged enum {ModelWrapper|PyPreTokenizerTypeWrapper|PyNormalizerTypeWrapper}"]
        summary: The tokenizer's file was saved by a newer tokenizers than the installed one.
        fix: Upgrade tokenizers and transformers together.
        command: pip install --upgrade tokenizers transformers
      - says: ["to ONNX opset version {found:number} is not supported", "Unsupported ONNX opset version"]
        implies: {framework: pytorch}
        summary: This PyTorch cannot export the model in that ONNX operator set.
        fix: Pass an opset_version that has the operator and that this PyTorch knows, or upgrade PyTorch.
        command: ""
      - says: ["Cannot open file {...}inference.pdmodel, please confirm"]
        implies: {framework: paddle}
        summary: The folder has no inference.pdmodel. Its path is wrong or not ASCII, or it holds Paddle 3's inference.json.
        fix: Check the folder, and move it to an ASCII path. For inference.json, upgrade Paddle and PaddleOCR to 3.
        command: ""
      - says: ["not implemented for '{Half|BFloat16}'"]
        implies: {framework: pytorch}
        strength: general
        summary: This PyTorch has no 16-bit kernel for the operation on this device. Often the model is on the CPU because no GPU was found.
        fix: Use float32, or upgrade PyTorch. If a GPU was meant, check torch.cuda.is_available(). {{ gpu_build }}
        command: ""
      - says:
          - "infer_schema(func): Parameter {:symbol} has unsupported type {torch.Tensor|list[}"
          - "scaled_dot_product_attention() got an unexpected keyword argument"
        implies: {framework: pytorch}
        summary: A package, such as diffusers or transformers, is newer than this PyTorch, and calls it in a way that it does not know.
        fix: Upgrade torch, or pin that package to a release of torch's date.
      - says: ["is not currently implemented for the MPS device"]
        implies: {framework: pytorch}
        summary: This PyTorch lacks the operator on Apple's GPU.
        fix: Upgrade PyTorch, or set PYTORCH_ENABLE_MPS_FALLBACK=1 before the import to run it on the CPU.
        command: export PYTORCH_ENABLE_MPS_FALLBACK=1

  companion-version-mismatch:
    summary: >-
      {% if first %}{{ first }}{{ ' ' ~ found if found }} does not go with the installed {{ second or 'package that imports it' }}.
      {% else %}Two packages that must be of matching releases are not.{% endif %}
    fix: >-
      Install {{ first ~ wanted if first and wanted else 'releases of the two that go together' }}. If the project pins
      {{ first or 'one of them' }}, keep that, and take the {{ second or 'other' }} of its date.
    command: "{{ reinstall }}"
    explains: [extension-torch-mismatch, cxx-abi-mismatch, built-without-cuda]
    passing: true
    in_a_warning: notice
    signatures:
      - says:
          - "jaxlib is version {found:dotted}, but this version of jax requires version {>= |}{needed:dotted}"
          - "jaxlib version {found:dotted}{...} is newer than and incompatible with jax version"
          - "JAX plugin {:symbol} version {:word} is installed, but it is not compatible with the installed jaxlib"
          - "Mismatched PJRT plugin PJRT API version"
          - "Unexpected PJRT_{:symbol} size: expected"
          - "module 'jaxlib{:dotted_tail}' has no attribute"
          - "cannot import name '{:symbol}' from 'jaxlib"
          - "No module named 'jaxlib.{:module}"
          - "No FFI handler registered for {cu|lapack}{:symbol}"
          - "No registered implementation for {untyped |}custom call to '{cu|lapack|blas}{:symbol}"
          - "PJRT_Api already exists for device type"
          - "partially initialized module 'jax' has no attribute '{version|_src}"
          - "AttributeError: module 'jax' has no attribute 'version'"
        unless_near: [GpuAllocatorConfig]
        implies: {framework: jax}
        summary: jax, jaxlib{{ ' (' ~ found ~ ')' if found }} and the CUDA plugin are not of one release.
        fix: >-
          {% if found %}To keep this jaxlib, as when it is a pinned CUDA build, install
          {{ 'jax==' ~ found if found is within('>=0.3') else 'the jax of its date, such as 0.2.25 for jaxlib 0.1.72' }}.
          Or upgrade{% else %}Pin jax, jaxlib and any jax-cuda plugin to the same version, or upgrade{% endif %}
          them together, with `pip install -U 'jax[cuda12]'` (or jax alone for the CPU). Keep only one CUDA plugin, and restart any notebook.
      # https://mmdetection.readthedocs.io/en/latest/notes/faq.html
      - says: ["MMCV=={found:dotted}{:letters} is used but incompatible. Please install mmcv{wanted:limits}"]
        implies: {framework: pytorch, first: mmcv}
        also_read: ["-packages/{second:openmmlab}/__init__"]
        fix: >-
          {% if found is within('<2') and '>=2' in wanted %}The project is written for mmcv 1, and an unpinned
          {{ second or 'mmdet or mmseg' }} has moved on to mmcv 2. Keep mmcv-full, and pin mmdet==2.28.2 and
          mmsegmentation==0.30.0, where they are used. Only code for the new ones can take mmcv{{ wanted.rstrip('.') }}.
          {% else %}Install {{ 'mmcv-full' if '>=1' in wanted else 'mmcv' }}{{ wanted.rstrip('.') }} for this torch and CUDA, as
          with `mim install`, after uninstalling the one that is there.{% endif %}
      # https://github.com/dmlc/dgl/issues/7247
      - says:
          - "Cannot {find|load} {DGL |}{C++ graphbolt|C++ sparse|Graphbolt C++} library"
          - "{libgraphbolt|libdgl_sparse|libtensoradapter}_pytorch_{:word}: {cannot open|undefined symbol}"
        also_read: ["_pytorch_{torch:dotted}"]
        implies: {framework: dgl}
        summary: This DGL has no library for the installed torch{{ ' (' ~ torch ~ ')' if torch }}. It needs one for that exact release.
        fix: >-
          With PyPI's dgl 2.1.0, install torch==2.2.1 and torchdata==0.7.1. Or take the DGL for your torch, which goes up to
          2.4: `pip install dgl -f https://data.dgl.ai/wheels/torch-2.4/cu121/repo.html`. An older DGL needs a torch of its own
          date; if only its tensoradapter is missing, it runs all the same, more slowly.
      - says:
          - "Another metric with the same name already exists"
          - "Cannot register 2 metrics with the same name: /tensorflow/api/keras"
          - "Keras requires TensorFlow {:dotted} or higher"
          - "module 'tensorflow.{compat.v2|compat.v2.__internal__|python.framework.ops|_api.v2.compat.v2.__internal__}{:dotted_tail}' has no attribute"
          - "cannot import name '{dtensor|get_config|LayerNormalization}' from 'tensorflow.{compat|python}"
          - "Keras cannot be imported. Check that it is installed"
          - "No module named 'tensorflow.compat.{v1|v2}.keras{:line_or_colon}"
        implies: {framework: tensorflow}
        summary: keras and tensorflow are not of one release.
        fix: >-
          Install the keras with the same first two numbers as tensorflow (2.6 to 2.15), keras 2.3.1 for an older one, or
          keras 3 from 2.16. Or import from tensorflow.keras alone. Add-ons such as tensorflow-probability must be of that
          TensorFlow's date, and from 2.16 need tf-keras.
      # https://github.com/tensorflow/addons#python-op-compatibility-matrix
      - says:
          - "Invalid name: {:symbol}>{:symbol} (Did you use CamelCase"
          - ".so: undefined symbol: _Z{N|NK}10tensorflow{rest:symbol}"
          - ".so: undefined symbol: _Z{N3tsl|NK3tsl|N4absl|NK4absl|TIN10tensorflow|TVN10tensorflow|TIN3tsl|TVN3tsl}{:symbol}"
          - "Symbol not found: __Z{N|NK|TIN|TVN}{10tensorflow|3tsl}{:symbol}"
          - "unable to open file: libtensorflow_io"
          - "symbol not found in flat namespace '{(|}__Z{N|NK|TIN|TVN}{10tensorflow|3tsl|4absl}{:symbol}"
          - "You are currently using TensorFlow {:word} and trying to load a custom op"
          - "This version of {TensorFlow|TF} {:word} requires TensorFlow"
          - "TensorFlow Addons {supports using Python ops for all|has compiled its custom ops against} Tensorflow"
        when: framework == 'tensorflow' and not (rest and ('cxx11' in rest or mentions_old_string(rest) or rest.endswith('9NewStringEv')))
        also_read: ["-packages/{second:tensorflow_addon}/"]
        summary: "{{ second or 'An add-on or a custom operator' }} was built for another TensorFlow than the installed one."
        fix: >-
          {% if not second %}Compile an operator again against the installed TensorFlow, with `tf.sysconfig.get_compile_flags()`
          and `get_link_flags()`. For a package, install{% else %}Install{% endif %}
          the TensorFlow release that it was made for (a final one, not a beta), or its release for this TensorFlow.
          tensorflow-text has TensorFlow's own version; tensorflow-addons, -io and -probability list their pairs in their
          release notes, and addons ends at TensorFlow 2.15.
      - says:
          - "{first:package}{wanted:limits} is required for a normal functioning of this module, but found"
          - "ImportError: {second:package} requires {first:package}{| }{wanted:limits}"
        unless_near: ["requires {:package}{| }>="]
        strength: general
      - says: ["PaddlePredictorOption{...}() {takes|got|missing}", "cannot import name '{:symbol}' from 'paddlex", "No module named 'paddlex.{:module}"]
        implies: {framework: paddle}
        summary: paddleocr and paddlex are not of one series. paddleocr sets no upper limit, so pip takes a later paddlex.
        fix: Install both with the same first two numbers, such as 'paddleocr==3.2.*' 'paddlex==3.2.*', or upgrade both.
        command: pip install --upgrade paddleocr paddlex
      - says: ["platform is already registered with name: 'METAL", "libmetal_plugin.dylib{...}{Symbol not found|Library not loaded}"]
        implies: {framework: tensorflow}
        summary: tensorflow-metal was built for another TensorFlow than the installed one.
        fix: Install a pair from the table on tensorflow-metal's page, or uninstall it and use the CPU.
        command: ""
      - says: ["bad marshal data (unknown type code)"]
        near: [func_load, "keras"]
        implies: {framework: tensorflow}
        summary: The model has a Lambda layer, saved as the bytecode of another Python version.
        fix: Load it with the Python that saved it, or build the model in code and load only its weights.
        command: ""
      - says:
          - "{causal_conv1d_fwd|varlen_fwd|TypeError: fwd|rasterize_gaussians}(): incompatible function arguments"
          - "GaussianRasterizationSettings{...}() {got an unexpected keyword argument|missing}"
        summary: The compiled extension is from another release or fork than the Python code that calls it.
        fix: Uninstall it, and build the very copy or version that the project names, with --no-cache-dir and no old build folder.
        command: ""
      - says: ["module 'lib' has no attribute '{X509_V_FLAG|OpenSSL_add_all_algorithms}{:letters}"]
        summary: pyOpenSSL is older than the cryptography beside it.
        fix: Upgrade pyOpenSSL. If pip itself fails, first delete the OpenSSL folder in site-packages.
        command: ""
      - says: ["'Node' object has no attribute 'output_masks", "'{_thread._local|thread._local}' object has no attribute 'value"]
        near: [keras, output_masks]
        implies: {framework: tensorflow}
        summary: The separate keras package is mixed with tf.keras, or is not of this TensorFlow's date.
        fix: Import everything from tensorflow.keras, or install the keras of that TensorFlow's date.
      - says: ["maximum recursion depth exceeded"]
        near: ["python/util/lazy_loader.py", "python\\util\\lazy_loader.py"]
        implies: {framework: tensorflow}
        summary: TensorFlow cannot find its Keras, because keras or tf-keras is of another release.
        fix: Reinstall tensorflow with the keras that it requires, and any tf-keras in TensorFlow's own version.

  version-drift:
    summary: >-
      {% set owner = as_written(name).partition('.')[0] %}
      {{ importer or 'The code' }} {{ 'uses ' ~ as_written(name) if name else 'makes a call' }}, which the installed
      {{ owner or 'package' }} does not have: it was written for another release{{ ', or has a typing error' if not importer }}.
    fix: >-
      {% set owner = as_written(name).partition('.')[0] or 'that package' %}
      {% if importer %}Upgrade {{ importer }} and {{ owner }} together, or pin {{ owner }} to a release of the same date as {{ importer }}.
      {% else %}Install the release of {{ owner }} that the project names, or one of the project's date; if the code is the newer,
      upgrade it.{% endif %}
      {% if pickled %}Use the same release wherever objects are saved or sent, and where they are loaded.{% endif %}
      If the versions do fit, two installations are mixed: uninstall {{ owner }} until none is left, and install it once.
    command: pip check
    in_build: Pin that package under `needs.pypi` in the recipe to a release of the project's date.
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["TypeError: {:call}() got an unexpected keyword argument"]
        near: ["-packages{/|\\}{:symbol}"]
        strength: symptom
      - lacks: attribute
        unless_near: ["partially initialized"]
        also_read: &pickled ["{pickled:pickling}"]
        strength: general
        when: importer or '.' in name or imported
      - lacks: attribute
        unless_near: ["partially initialized"]
        strength: aside  # it may be mistyped
      - says:
          - "AttributeError: '{name:dotted_class}' object has no attribute '{member:symbol}"
          - "ImportError: cannot import name '{member:symbol}'{end}"
        strength: symptom
        summary: The code uses {{ member }}, which the installed package does not have. It was written for another release.
      - says: ["-packages/{module:path}: undefined symbol", "{Symbol not found:|The specified procedure could not be found}"]
        strength: symptom
        summary: A compiled module was built against another release of a library than the one that was loaded.
        fix: >-
          Install its build for the installed framework, or rebuild it. Take other copies of what it links off LD_LIBRARY_PATH,
          and do not mix pip's and conda's builds of one package.
        command: "{{ invocation('audit') }}"
      - lacks: module
        also_read: *pickled
        when: "'.' in name and not name.startswith('google.')"
        strength: general
      - says: ["TypeError: {call}() {takes|missing} {from |}{:number} {...}positional", "TypeError: {call}() got multiple values for"]
        reads_traceback: true
        # A package that calls the user's own function ends the traceback too.
        when: raiser and ('.__init__' in call or importing) and raiser not in ('torch', 'keras', 'tensorflow', 'jax', 'flax', 'hydra', 'mmcv', 'mmengine')
        strength: symptom
        summary: >-
          {{ raiser or 'A package' }} calls {{ call }} with arguments that it does not take: the two are of releases that do not go together.
        fix: Upgrade {{ raiser or 'the caller' }}, or pin the package that has {{ call }} to a release of the same date.
      - says:
          - "{Import|Type|Attribute|Value|Key|Name|Runtime|System|NotImplemented|Recursion}Error:"
          - AssertionError
        reads_traceback: true
        when: importing
        strength: symptom
        summary: >-
          {% set outer = caller if importing == raiser and caller else importing %}
          {{ outer }} fails as it is imported{{ ', inside ' ~ raiser if raiser != outer }}, before any code of yours uses it. Most
          often it is of another date than {{ raiser if raiser != outer else 'a package that it depends on' }}, or than this Python.
        fix: >-
          {% set outer = caller if importing == raiser and caller else importing %}
          Upgrade {{ outer }}{{ ' and ' ~ raiser ~ ' together' if raiser != outer }}. If it must stay, install it in a new
          environment with a Python and dependencies of its date, as `uv pip install --exclude-newer DATE` does.
      - says: ["Unrecognized config option: {option:symbol}"]
        implies: {framework: jax}
        summary: The code sets {{ option }}, which the installed {{ 'Flax' if 'flax' in (option or '') else 'JAX' }} does not know. It was written for another release.
        fix: >-
          Upgrade {{ 'flax, with a jax that fits it,' if 'flax' in (option or '') else 'jax and jaxlib' }} if the code is the newer. If it
          is the older, remove that line or install the release of its date.
      - says: ["'{owner:framework_class}' object has no attribute '{member:symbol}"]
        strength: aside
        summary: The code uses {{ owner }}.{{ member }}, which this release lacks. It was written for another one, or has a typing error.
        fix: Install the release of the framework that the project names, or one of the project's date.
      - says: ["TypeError: {call:framework_call}() {got an unexpected keyword argument|missing}"]
        strength: aside
        summary: The installed release's {{ call }} takes other arguments than the code passes. It was written for another release.
        fix: Install the release of the framework that the project names, or upgrade the package that makes the call.

  module-missing:
    summary: "{{ importer ~ ' needs ' ~ name ~ ', which' if importer else name }} is not installed for this Python."
    fix: >-
      Install {{ package_of(name) or 'the package that has it, often of the same name,' }} with `python -m pip`, using the Python that runs the code.
      If it is installed, another Python or notebook kernel is running: activate the environment, in the job script too.
      {% if not package_of(name) and not importer %}If it is the project's own, run from the project's top folder, or build
      it as its README says.{% endif %}
      {{ gpu_build if name in ('jaxlib', 'cupy') }}
    command: "{{ 'python -m pip install ' ~ package_of(name) | quote if package_of(name) }}"
    in_build: >-
      Add the package that has {{ name }} to the project's requirements, or, if only the build needs it, to `needs.pypi` in the recipe.
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["jax requires jaxlib to be installed"]
        implies: {framework: jax, name: jaxlib}
      - lacks: module
        when: "'.' not in name or name.startswith('google.')"
        strength: general
      - lacks: module
        names: ['_(?:ctypes|ssl|sqlite3|bz2|lzma|tkinter|curses)']
        summary: This Python was compiled without {{ name }}, because a library's headers were absent.
        fix: Use a Python from conda or uv, or install that library's development package and compile Python again.
        command: "{{ reinstall }}"
      - says:
          - "No package metadata was found for {name:package}"
          - "DistributionNotFound: The '{name:package}{...}distribution was not found"
        strength: general
      - says: ["Can't find model '{name:word}'. It doesn't seem to be a"]
        summary: spaCy's model {{ name }} is a package of its own, and is not installed for this Python.
        fix: Run `python -m spacy download {{ name }}` with the Python that runs the code.
      - says:
          - "requires the {name:package} {library|package|python package} but it was not found"
          - "Missing optional dependency '{name:package}"
          - "{ImportError|ModuleNotFoundError|DependencyError}: {...}{install|installed|requires|required|needs}{...}pip install '{name:not_an_option}"
          - "the package {name:package} seems to be not installed"
          - "requires either '{:package}' or '{name:package}"
          - "{ImportError|ModuleNotFoundError}: '{name:package}' {is not installed|is required but not|could not be imported}"
          - "ImportError: {Please|You must|You need to} install '{name:package}"
        unless_near: ["No module named"]
        strength: symptom
        summary: The code needs the optional package {{ name }}, which this Python lacks or cannot import.
        fix: >-
          Install {{ package_called(name) or name }} with `python -m pip`, using the Python that runs the code, and restart any
          notebook. If it is there, import it by itself to see why that fails.
      - says: ["ImportError: No module named {name:module}{end}"]  # Python 2 does not say which part it lacks
        reads_traceback: true
        when: "'.' in name and raiser and package_of(name) and not name.startswith(raiser) and not change_of(name)"
        summary: "{{ raiser or 'The code' }} needs {{ name }}, whose package is absent or too old in this Python."
      - says: ["invalid command 'bdist_wheel'"]
        implies: {name: wheel}
        strength: general
      - says: ["No module named '{pip|pip._internal}'{end}", "import main{lines}cannot import name 'main'"]
        near: [pip]
        explains: [version-drift]
        summary: This Python has no pip, or the pip command is left over from another release of it.
        fix: Run `python -m ensurepip --upgrade`, and call it as `python -m pip`.
        command: ""
      - lacks: module
        names: [object_detection|nets|deployment]
        implies: {framework: tensorflow}
        strength: general
        fix: >-
          If this is TensorFlow's models repository, install its research folder (`pip install .` with
          object_detection/packages/tf2/setup.py copied there), or put research and research/slim on PYTHONPATH. Otherwise run
          from the project's top folder.
      - lacks: module
        names: ['fastrlock(?:\.rlock)?|cupy_backends\.cuda\.(?:_softlink|stream)|cupy\._core\._\w+']
        implies: {framework: cupy}
        strength: general
        fix: Install CuPy's requirements with the Python that runs it. In a frozen application, list {{ name }} as a hidden import.
      - says: ["Couldn't find appropriate backend to handle uri", "RuntimeError: No audio I/O backend is available", "Could not load libtorchcodec"]
        implies: {framework: pytorch}
        summary: torchaudio finds no library with which to read audio.
        fix: Install soundfile, or FFmpeg's shared libraries (`conda install -c conda-forge 'ffmpeg<7'`). A torchcodec must match torch.
        command: ""
      - says: ["Cannot find a working triton installation"]
        implies: {framework: pytorch, name: triton}
        fix: Install the triton that this torch requires (on Windows, triton-windows), or turn compiling off with TORCHDYNAMO_DISABLE=1.
        command: ""

  checkout-shadows-package:
    summary: Python imports a folder of sources, or a file of the same name, in place of the installed package.
    fix: >-
      Run from another folder, and take the checkout off PYTHONPATH and out of any develop install; rename a script or folder
      of yours that is named like the package. If the checkout is meant to be used, build it first.
    in_build: Run the check outside the sources.
    explains: [version-drift, module-missing]
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["Cannot find the {files|MXNet library}. {...}List of candidates"]
        unless_near: ["candidates: {...}-packages{/|\\}"]
      - says:
          - "Failed to load PyTorch C extensions"
          - "Could not import tensorflow. Do not import tensorflow from its source directory"
          - "No module named '{:module}'; '{:module}' is not a package"
          - "consider renaming '{:path}' {since|if} it has the same name"
      - says: ["you should not try to import {:word} from its source directory"]  # said of any failure to load
        strength: symptom

  installation-broken:
    summary: >-
      The files of {{ (scope or name or 'the package').partition('.')[0] }} are incomplete, or a mix of two installations.
      {{ 'Its CPU and GPU packages share one folder, so removing or upgrading one breaks the other.' if twins }}
    fix: >-
      Uninstall {{ twins or 'it and its twins (a -gpu, -cpu or -headless package shares the folder)' }} with pip and conda, in ~/.local too,
      delete what is left of its folder, and install one. Then restart any notebook. Or start a new environment, as the command
      does. Check too that no file or folder of yours is named like it.
    command: "{{ reinstall }}"
    explains: [version-drift, module-missing]
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["CuPy may not function correctly because multiple CuPy packages are installed"]
        implies: {framework: cupy}
        strength: notice
        summary: Several CuPy packages are installed, and they share one folder.
        fix: Uninstall every cupy and cupy-cuda package, and install only the one for your CUDA.
      - says:
          - "module '{scope}' has no attribute '{__version__|InferenceSession|SessionOptions|get_available_providers}"
          - "cannot import name '{:symbol}' from '{scope:module}' (unknown location)"
          - "partially initialized module '{scope:module}'"
          - "Duplicate plugins for name projector"
          - "cannot import name 'pywrap_tensorflow"
          - "No module named '{tensorflow.python|torch._C|onnxruntime.capi|paddle.base|paddle.fluid.core_noavx}'{end}"
          - "{:shared_library}: {file too short|invalid ELF header}"
        strength: general
      # Every release has these.
      - lacks: module
        names:
          - 'paddle\.(?:utils|nn|framework|inference|distributed|dataset|static|io|vision|device|tensor)'
          - 'tensorflow\.(?:python|core|tools|_api|python\.(?:platform|framework|tools|util|eager|ops|client))|tensorflow_core.*'
          - 'onnxruntime\.capi(?:\._\w+)?|cupy\.(?:cuda|linalg|random)|cupy_backends(?:\.cuda)?|jax\.numpy|dgl\.(?:nn|data|function|_ffi)'
          - 'torch\.(?:nn|utils|optim|autograd|cuda|version)|numpy\.(?:linalg|random)'
        unless_near: ["is not a package", "{DLL load failed|cannot open shared object file|from its source directory}"]
        strength: general
      - lacks: attribute
        names:
          - 'tensorflow::(?:constant|Variable|float32|Tensor|Graph|nn|test|version|python|keras|data|compat)'
          - 'paddle::(?:utils|nn|device|to_tensor|Tensor|is_compiled_with_cuda)|onnxruntime::(?:get_device|set_default_logger_severity|GraphOptimizationLevel)'
          - 'cupy::(?:ndarray|array|asarray|cuda|zeros)|torch::(?:Tensor|nn|cuda|tensor|device)|cv2::(?:imread|resize|VideoCapture|INTER_\w+)'
          - 'cv2\.(?:dnn::DictValue|gapi\.wip\.draw::Text)|cv2::_registerMatType'
        strength: general
      - says: ["No module named '{tensorflow.keras|tensorflow.compat|keras.api|keras.api._v2}{:line_or_colon}"]
        implies: {framework: tensorflow, scope: tensorflow}
        unless_near: ["is not a package"]
        summary: tensorflow is incomplete or very old, or the keras beside it is of another release.
        fix: >-
          Uninstall {{ twins }}, delete what is left of their folders, and install tensorflow alone, which brings the keras
          that it needs.
      # A package that is being imported lacks a part of itself.
      - lacks: attribute
        reads_traceback: true
        when: &lacks-its-own importing and importing == raiser and name.startswith(raiser ~ '.') and not change_of(name)
        strength: general
      - lacks: module
        reads_traceback: true
        when: *lacks-its-own
        strength: general
      - says: ["from . import {member:symbol}{end} ImportError: cannot import name '{:symbol}'{end}"]
        reads_traceback: true
        when: raiser
        strength: general
        summary: "{{ raiser or 'The package' }} lacks its own part {{ member }}: its build or installation is incomplete, or two are mixed."
      - says: ["has no attribute '__reduce_cython__", "cannot load module more than once per process", "PDX has already been initialized",
               "function '_has_torch_function' already has a docstring", "Only a single TORCH_LIBRARY can be used to register the namespace"]
        strength: general
        summary: The package is being imported a second time in this process, after its first import failed or it was reinstalled.
        fix: >-
          Restart Python or the notebook's kernel, and import it once to see the first error. Most often that is a build for another
          CUDA: uninstall every copy, and install the one that fits.
        command: ""
      - says: ["Cannot find the {files|MXNet library}. {...}List of candidates: {...}-packages{/|\\}"]
        summary: The package has no compiled library for this system, as when another system's wheel or only its sources were installed.
        fix: Uninstall it, and install its wheel for this system and Python, from its maker's index if need be.

  dependency-bug-on-old-gpu:
    summary: This release of bitsandbytes fails as it is imported on a GPU below SM 7.5.
    fix: Uninstall bitsandbytes if you use no 8-bit or 4-bit model, since other packages import it only if it is there. Or upgrade it.
    command: pip uninstall bitsandbytes
    signatures:
      - says:
          - "NameError: name 'cuda_setup' is not defined"
          - "in is_cublasLt_compatible{lines}{:exception}"
          - "Required library version not found: libbitsandbytes_cuda{:number}_nocublaslt"
        near: [bitsandbytes]

  shared-library-missing:
    summary: The loader cannot find {{ library or 'a library that the package needs' }}.
    fix: >-
      {{ how_to_get(library) or "Install the system's package that has it, or without root conda-forge's, or load its
      module, and put its folder on LD_LIBRARY_PATH. If it belongs to another Python package, install the release of that one
      which this was built for." }}
    command: "{{ invocation('audit') }}"
    in_build: List the library's package under `needs.conda` in the recipe.
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["{library:shared_library}: cannot open shared object file"]
        unless_near: ["{:cuda_library}: cannot open", "{:driver_library}: cannot open", "{:torch_library}: cannot open"]
        strength: general
      - says: ["{0xC0000409|code -1073740791}"]
        strength: aside
        summary: Windows ended the process. As a model first runs on the GPU, that is most often cuDNN failing to load one of its DLLs.
        fix: Put all of cuDNN's DLLs for this CUDA, and for cuDNN 8 the 64-bit zlibwapi.dll, on PATH. A terminal shows the DLL's name.
        command: ""
      # https://github.com/onnx/onnx/issues/6267
      - says: ["DLL load failed while importing onnx_cpp2py_export"]
        explains: [illegal-instruction]
        implies: {framework: onnxruntime}
        summary: The Windows wheels of onnx from 1.16.2 do not load with an older Visual C++ runtime.
        fix: Install onnx 1.16.1, or the newest Microsoft Visual C++ Redistributable (x64).
        command: pip install onnx==1.16.1
      # https://github.com/pytorch/pytorch/issues/131662
      - says: ["Error loading '{...}fbgemm.dll"]
        implies: {framework: pytorch}
        summary: PyTorch 2.4.0 for Windows needs libomp140.x86_64.dll, and does not bring it.
        fix: Install torch 2.4.1 or newer, and the Microsoft Visual C++ Redistributable (x64).
        command: ""
      - says: ["Cannot load onnxruntime.capi. Error: '{library:shared_library}: cannot open"]
        strength: notice
        explains: [version-drift]
      - says: ["Library not loaded: '{:optional_path}{@rpath/|/}{library:word}.dylib"]
        strength: general
        fix: >-
          Install it with Homebrew or conda-forge (libomp is the usual one). If it is a CUDA library or another package's, install the
          build without CUDA, or the release of that package which this was built for.
        command: ""
      - says: ["Could not locate zlibwapi.dll", "Could not load library cudnn_{:symbol}.dll. Error code {126|193}"]
        explains: [cuda-library-missing]
        summary: cuDNN 8 for Windows cannot load, most often for want of zlibwapi.dll.
        fix: Put the 64-bit zlibwapi.dll, and all of cuDNN's own DLLs, in a folder on PATH.
        command: ""
      - says: ["Failed to create TensorrtExecutionProvider", "Please install TensorRT libraries as mentioned",
               "when trying to load {...}providers_tensorrt"]
        implies: {framework: onnxruntime}
        strength: notice
        summary: ONNX Runtime could not load its TensorRT provider.
        fix: >-
          Leave TensorrtExecutionProvider out of the providers, or install the TensorRT that this release was built for,
          with its libraries on LD_LIBRARY_PATH (pip's are in site-packages/tensorrt_libs, or tensorrt).
        command: ""
      - says: ["Failed to load the native TensorFlow runtime"]
        strength: symptom
        explains: [checkout-shadows-package]
        fix: >-
          The line above this message names it. {{ its_cuda }} Windows also needs the Visual C++ Redistributable, and the CPU
          must have AVX.
      - says:
          - "DLL load failed"
          - "[WinError 126]"
          - "Could not find module '{...}.{dll|pyd}' (or one of its dependencies)"
          - "{0xC0000135|exit code -1073741515}"
          - "Could not find the DLL(s) 'msvcp140"
          - "Could not find 'msvcp140"
          - "Microsoft Visual C++ Redistributable {for Visual Studio 2019 |is |}not installed"
          - "DllNotFoundException: Unable to load DLL"
          - "Can't find dependent libraries"
        strength: general
        summary: &no-dll Windows cannot load the package, because a DLL that it needs is absent or too old.
        fix: &add-dlls >-
          Install the newest Microsoft Visual C++ Redistributable (x64), and use a 64-bit Python. A GPU build also needs the
          bin folders of its own CUDA and cuDNN versions on PATH. {{ its_cuda }}
          {{ 'The same happens on a CPU without AVX.' if framework == 'tensorflow' }}
        command: ""
      - lacks: module
        names: ['_pywrap_tensorflow(?:_internal)?']
        implies: {framework: tensorflow}
        strength: general
        summary: *no-dll
        fix: *add-dlls
        command: ""
      - says: ["{Can not import paddle core while this file exists|Can not import avx core while this file exists}", "name 'libpaddle' is not defined"]
        implies: {framework: paddle}
        strength: symptom
        explains: [version-drift]
        summary: Paddle's compiled core cannot load a library that it links, most often OpenSSL 1.1, libpython or a newer libstdc++.
        fix: >-
          `ldd` on libpaddle.so names it. Put $CONDA_PREFIX/lib on LD_LIBRARY_PATH, and install libssl1.1 and libgomp1 or a newer
          Paddle. Windows needs the Visual C++ Redistributable.
      - says: ["cannot import name '{:symbol}' from 'onnxruntime.capi._pybind_state"]
        implies: {framework: onnxruntime}
        explains: [version-drift]
        summary: ONNX Runtime's compiled part did not load, for want of the Visual C++ runtime or of its CUDA libraries.
        fix: Install the newest Microsoft Visual C++ Redistributable (x64), and keep only one onnxruntime package. {{ its_cuda }}
      - says: ["[WinError {127|182}]{...}Error loading"]
        summary: A DLL of the same name but another release was loaded first, most often another package's OpenMP runtime.
        fix: Import the package that fails before any other framework, and take everything from pip or everything from conda.
        command: ""
      - says: ["{pywrap_tensorflow|pywrap_tensorflow_internal}.py{', line| in|:}", "_load_lib(){lines}ctypes.CDLL("]
        strength: aside
        summary: The traceback is cut off as {{ title }} loads its compiled library. Most often that lacks a CUDA or system library.
        fix: >-
          The traceback's last line names it. {{ its_cuda }} Windows also needs the Visual C++ Redistributable (x64).
      - says: ["Error loading shared library {ld-linux|libresolv}{:word}", "Error relocating {:path}: {:symbol}: symbol not found"]
        summary: The library is built for glibc, and this system, such as Alpine, has musl.
        fix: Use an image based on Debian or another glibc system, or build the package from source.
        command: ""
      - says: ["undefined symbol: __atomic_{:symbol}"]
        summary: The library needs libatomic and was not linked with it, as happens on 32-bit Arm.
        fix: Install libatomic1, and set LD_PRELOAD=libatomic.so.1, or take a later release.
        command: ""
      - says: ["from cupy import {_core|core}{lines}in init cupy", "from cupy_backends.cuda.libs import"]
        implies: {framework: cupy}
        unless_near: ["{:exception}: "]
        strength: aside
        summary: The traceback is cut off as CuPy loads its CUDA libraries. Most often they are absent, or of another CUDA than its wheel.
        fix: "{{ its_cuda }}"
