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
      - says: ["you are required to explicitly set the providers parameter"]
        implies: {framework: onnxruntime}
        summary: ONNX Runtime 1.9 to 1.16 need the providers to be named.
        fix: Pass providers=['CUDAExecutionProvider', 'CPUExecutionProvider'] to InferenceSession.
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
          - "only *guarantees* support for models stamped with"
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
          - "partially initialized module 'jax' has no attribute '{version|_src}"
        unless_near: [GpuAllocatorConfig]
        implies: {framework: jax}
        summary: jax, jaxlib{{ ' (' ~ found ~ ')' if found }} and the CUDA plugin are not of one release.
        fix: >-
          {% if found %}To keep this jaxlib, as when it is a pinned CUDA build, install
          {{ 'jax==' ~ found if found is within('>=0.3') else 'the jax of its date, such as 0.2.25 for jaxlib 0.1.72' }}.
          Or upgrade{% else %}Pin jax, jaxlib and any jax-cuda plugin to the same version, or upgrade{% endif %}
          them together, with `pip install -U 'jax[cuda12]'` (or jax alone for the CPU).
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
          2.4: `pip install dgl -f https://data.dgl.ai/wheels/torch-2.4/cu121/repo.html`.
      - says:
          - "Another metric with the same name already exists"
          - "Keras requires TensorFlow {:dotted} or higher"
          - "module 'tensorflow.{compat.v2|compat.v2.__internal__|python.framework.ops|_api.v2.compat.v2.__internal__}{:dotted_tail}' has no attribute"
          - "cannot import name '{dtensor|get_config|LayerNormalization}' from 'tensorflow.{compat|python}"
          - "Keras cannot be imported. Check that it is installed"
        implies: {framework: tensorflow}
        summary: keras and tensorflow are not of one release.
        fix: >-
          Install the keras with the same first two numbers as tensorflow (2.6 to 2.15), keras 2.3.1 for an older one, or
          keras 3 from 2.16. Or import from tensorflow.keras alone.
      # https://github.com/tensorflow/addons#python-op-compatibility-matrix
      - says:
          - "Invalid name: {:symbol}>{:symbol} (Did you use CamelCase"
          - ".so: undefined symbol: _Z{N|NK|TIN|TVN}{10tensorflow|3tsl|4absl}{:symbol}"
          - "This version of {TensorFlow|TF} {:word} requires TensorFlow"
          - "TensorFlow Addons {supports using Python ops for all|has compiled its custom ops against} Tensorflow"
        when: framework == 'tensorflow'
        also_read: ["-packages/{second:tensorflow_addon}/"]
        summary: "{{ second or 'An add-on or a custom operator' }} was built for another TensorFlow than the installed one."
        fix: >-
          Install the TensorFlow release that it was made for (a final one, not a beta), or its release for this TensorFlow.
          tensorflow-text has TensorFlow's own version; tensorflow-addons, -io and -probability list their pairs in their
          release notes, and addons ends at TensorFlow 2.15. Rebuild an operator of your own with the flags of tf.sysconfig.
      - says:
          - "{first:package}{wanted:limits} is required for a normal functioning of this module, but found"
          - "Error: {second:package} requires {first:package}{| }{wanted:limits}"
        strength: general

  version-drift:
    summary: >-
      {% set owner = as_written(name).partition('.')[0] %}
      {{ importer or 'The code' }} {{ 'uses ' ~ as_written(name) if name else 'makes a call' }}, which the installed
      {{ owner or 'package' }} does not have: it was written for another release{{ ', or has a typing error' if not importer }}.
    fix: >-
      {% set owner = as_written(name).partition('.')[0] or 'the package that it calls' %}
      {% if importer %}Upgrade {{ importer }}, or pin {{ owner }} to a release of the same date as {{ importer }}.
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

  module-missing:
    summary: "{{ importer ~ ' needs ' ~ name ~ ', which' if importer else name }} is not installed for this Python."
    fix: >-
      Install {{ package_of(name) or 'the package that has it' }} with `python -m pip`, using the Python that runs the code.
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
        unless_near: ["candidates: {...}-packages/"]
      - says:
          - "Failed to load PyTorch C extensions"
          - "Could not import tensorflow. Do not import tensorflow from its source directory"
          - "No module named '{:module}'; '{:module}' is not a package"
          - "consider renaming '{:path}' {since|if} it has the same name"
      - says: ["you should not try to import {:word} from its source directory"]  # said of any failure to load
        strength: symptom

  installation-broken:
    summary: The files of {{ scope.partition('.')[0] if scope else 'the package' }} are incomplete, or a mix of two installations.
    fix: >-
      Uninstall it and its twins (a -gpu, -cpu or -headless package shares the folder) with pip and conda, in ~/.local too,
      delete what is left of its folder, and install one. Or start a new environment, as the command does. Check too that no
      file of yours is named like it.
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
          - "No module named '{tensorflow.python|torch._C|onnxruntime.capi|paddle.base|paddle.fluid.core_noavx}'{end}"
          - "{:shared_library}: {file too short|invalid ELF header}"
        strength: general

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
      - says: ["Could not locate zlibwapi.dll", "Could not load library cudnn_{:symbol}.dll. Error code {126|193}"]
        explains: [cuda-library-missing]
        summary: cuDNN 8 for Windows cannot load, most often for want of zlibwapi.dll.
        fix: Put the 64-bit zlibwapi.dll, and all of cuDNN's own DLLs, in a folder on PATH.
        command: ""
      - says: ["Failed to create TensorrtExecutionProvider", "Please install TensorRT libraries as mentioned"]
        implies: {framework: onnxruntime}
        strength: notice
        summary: ONNX Runtime could not load its TensorRT provider.
        fix: Leave TensorrtExecutionProvider out of the providers, or install the TensorRT that this release was built for.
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
          - "Could not find module '{...}.dll' (or one of its dependencies)"
          - "Could not find the DLL(s) 'msvcp140"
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
