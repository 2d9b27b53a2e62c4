# Operators that are compiled against an installed framework, and frameworks built with Bazel.
# Public reports of them are in tests/explain/logs/.
format: 1
causes:
  package-headers-missing:
    summary: "{{ name }} comes with a Python package, whose include folder the compiler was not given."
    fix: Find the file in the installed package or its sources, and add the folder above {{ name }} with -I, or to CPATH.
    in_build: Add that package's include folder to the recipe's flags.
    explains: [system-headers-missing, toolkit-not-found, cuda-library-missing, submodule-missing]
    passing: true
    in_a_warning: suspect
    signatures:
      # https://github.com/sadeepj/crfasrnn_keras/issues/19
      - says: ["nsync_{cv|mu}.h{:|'} {No such|file not found}"]
        implies: {framework: tensorflow, name: nsync_cv.h}
        fix: Add -I$TF_INC/external/nsync/public, where TF_INC is `tf.sysconfig.get_include()`. TensorFlow 1.4 needs it.
      - lacks: header
        names: ['cupy/.*|pybind11/.*|numpy/.*|xla/ffi/.*|paddle/.*|onnxruntime\w*\.h|dgl/.*|torch/(?:extension|torch|script)\.h']
        fix: >-
          {% set folder = headers_of(name) %}
          Add {{ folder or 'the folder above ' ~ name }} to the compiler's path, with -I or in CPATH. If the file is not
          there, the source is for another release of that package.
      - says: ["{project_folder:folder}/{:path}:{:number}:{...}fatal error: {name:header}: No such file"]
        when: name.startswith(project_folder ~ '/') and not headers_of(name)
        summary: "{{ name }} is the project's own header, and its folder is not on the compiler's path."
        fix: Find the file in the sources, and add the folder above {{ name }} to CPATH. If it is absent, fetch the submodules.
      # https://www.tensorflow.org/guide/create_op#build_the_op_library
      - lacks: header
        names: ['tensorflow/(?!core/util/cuda_).*|third_party/eigen3/.*|unsupported/Eigen/CXX11/Tensor']
        implies: {framework: tensorflow}
        fix: >-
          Compile with `tf.sysconfig.get_compile_flags()` of the Python in use, in place of the script's fixed paths. If the wheel
          lacks the file, the operator is for another TensorFlow: install the one that the project names.
        command: &tensorflow-flags >-
          python -c "import tensorflow as tf; print(*tf.sysconfig.get_compile_flags(), *tf.sysconfig.get_link_flags())"
      # https://github.com/tensorflow/tensorflow/issues/31349, 15002 and 12860
      - lacks: header
        names: ['third_party/gpus/cud(?:a|nn)/.*|cuda/include/.*|cuda/cuda_config\.h']
        implies: {framework: tensorflow}
        summary: TensorFlow's headers name {{ name }}, a path of its own source tree that the wheel lacks.
        fix: >-
          {% if 'cuda_config' in name %}Remove that #include from TensorFlow's header, or copy the file from a build of its sources.
          {% elif name.startswith('cuda/') %}Pass -I/usr/local, or whichever folder holds the toolkit as `cuda`.
          {% else %}Make tensorflow/include/third_party/gpus/cuda/include in site-packages a link to the toolkit's include folder,
          or shorten that #include to the file's name.{% endif %}

  custom-operator-mismatch:
    framework: tensorflow
    summary: The operator is written for another TensorFlow than the installed one{{ ', which lacks ' ~ name if name }}.
    fix: >-
      Install the TensorFlow that the project names, or port the source: cuda_kernel_helper.h became gpu_kernel_helper.h, and
      Status::OK() became OkStatus().
    explains: [companion-version-mismatch, system-headers-missing, compiler-too-old, shared-library-missing, compiler-cuda-clash]
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["undefined symbol: _ZTIN10tensorflow8OpKernelE"]
        summary: The operator was not linked with libtensorflow_framework, which it needs from TensorFlow 1.4.
        fix: >-
          Link it again with `tf.sysconfig.get_link_flags()` (-L$TF_LIB -ltensorflow_framework) after the source files, using the
          TensorFlow that will load it.
        command: *tensorflow-flags
      - lacks: header
        names: ['tensorflow/core/util/cuda_\w+\.h']
      - lacks: declaration
        names: ['(?:::)?(?:tensorflow|tsl)::.*|absl::\w+::Status::OK|(?:Get)?CudaLaunchConfig|CUDA_1D_KERNEL_LOOP']
      - lacks: library
        names: [tensorflow_framework]
        summary: The linker finds no libtensorflow_framework.so. From 1.14 the wheel has it only as .so.1 or .so.2.
        fix: >-
          Link with `tf.sysconfig.get_link_flags()` (-L$TF_LIB -l:libtensorflow_framework.so.2, or .so.1), or make a link of
          the plain name in that folder. Before 1.4 there is no such library: drop the flag.
        command: *tensorflow-flags
      - says: ["absl/strings/string_view.h({:number}): error: constexpr function return is non-constant"]
        summary: This nvcc cannot compile an assertion in the Abseil headers that TensorFlow brings.
        fix: Pass -DNDEBUG to nvcc.
      - says:
          - "C++ versions less than C++{:number} are not supported"
          - "error: '{:symbol}' {is not a member of|in namespace} 'std'"
          - "namespace 'std' has no member"
        near: ["-packages/tensorflow/include"]
        summary: The operator is compiled as an older C++ than this TensorFlow's headers need.
        fix: Replace -std=c++11 by -std=c++17 (c++14 up to TensorFlow 2.9), for nvcc too, with a GCC that has it.
      # https://github.com/tensorflow/tensorflow/issues/30956
      - says: ["Segmentation fault", "free(): invalid pointer"]
        near: [load_op_library]
        strength: suspect
        summary: TensorFlow crashed with a custom operator, as it does when another GCC than its own compiled that.
        fix: Compile it with the flags of tf.sysconfig and the GCC in tf.version.COMPILER_VERSION, which is 4.8 for the wheel of 1.14.

  extension-not-built:
    summary: The project's compiled part{{ ' (' ~ name ~ ')' if name }} has not been built for this Python, or its build failed.
    fix: >-
      Build it as the README says (`pip install --no-build-isolation -e .`, or the make or shell script beside the operator),
      with this Python and nvcc on PATH, and check that this ends without error. If it was installed, run from outside the
      sources, which hide it.
    in_build: The project left its compiled part out. Turn its switch on in the recipe, and run the check outside the sources.
    explains: [version-drift, module-missing, shared-library-missing, installation-broken]
    passing: true
    in_a_warning: suspect
    signatures:
      - says: ["NotFoundError: {name:path}: cannot open shared object file"]
        when: name.endswith('.so') and '-packages/' not in name and not name.startswith('lib')
      - says: ["cannot import name '{name:compiled_module}' from {partially initialized module |}'{:module}"]
        unless_near: ["from {partially initialized module |}'torch'"]
      - lacks: module
        names: ['(?!torch\.|mmcv\.|fused_|flash_attn|cupy)[\w.]*(?:\._C|\b_ext|_cuda|\.cython_\w+|\.[cg]pu_nms|\._mask)|MultiScaleDeformableAttention']
      - says: ["torch_extensions/{name:path}: cannot open shared object file"]
        implies: {framework: pytorch}
        strength: general
        summary: An extension that is compiled at its first use failed to build, and left its folder without a library.
        fix: >-
          Delete that folder under ~/.cache/torch_extensions, and run again in one process to see the compiler's error. It needs
          ninja, and an nvcc and a GCC that match torch, which the command brings.
        command: "{% if not under_run %}{{ invocation('run') }} -- python SCRIPT{% endif %}"
      - says: ["Error building extension '{name:symbol}'{end}", "object has no attribute 'ds_opt_adam"]
        implies: {framework: pytorch}
        unless_near: ["{:number}{|)}: error"]
        strength: symptom
        summary: >-
          An extension is compiled at its first use, and that failed. Most often nvcc or GCC does not match torch, or CUDA's
          headers are absent; the compiler's own error comes earlier.
        fix: >-
          Load an nvcc of torch's CUDA and a GCC that it accepts, as the command does, delete ~/.cache/torch_extensions, and run again.
        command: "{% if not under_run %}{{ invocation('run') }} -- python SCRIPT{% endif %}"
      - says: ["/main.c', '-O3'{...}returned non-zero exit status"]
        strength: suspect
        summary: Triton could not compile its small C module. Most often Python's headers are absent, or the linker finds no libcuda.so.
        fix: Use a Python with headers (python3-dev, or conda's), and put the toolkit's lib64/stubs on LIBRARY_PATH.

  # https://www.tensorflow.org/install/source#tested_build_configurations
  bazel-setup:
    summary: These sources need another release of Bazel than the one that ran.
    fix: >-
      Use the one in the project's .bazelversion or its table of tested builds, as Bazelisk does by itself. Then run
      `bazel clean --expunge` and configure again.
    signatures:
      - says:
          - "Please {upgrade|downgrade} your bazel installation to version"
          - "The project you're trying to build requires Bazel"
          - "Current Bazel version is {...}expected at least"
          - "Cannot find bazel. Please install bazel"
          - "native {http_archive|new_http_archive|git_repository} rule is deprecated"
          - ".bzl:{...}unexpected keyword '{:symbol}' in call to"
      - says: ["undeclared inclusion(s) in rule"]
        summary: Bazel does not know the include folders of this compiler, as with one from a module, a wrapper or a link.
        fix: >-
          Name the compiler's real file in CC and GCC_HOST_COMPILER_PATH, with no ccache, run `bazel clean --expunge` and
          configure again. In old sources, add its folders as cxx_builtin_include_directory in the CROSSTOOL file.
      - says: ["--config=cuda but TensorFlow is not configured to build with GPU", "Could not find any {cudnn.h|nccl.h|libcudnn|cublas_api.h}{...} matching version"]
        implies: {framework: tensorflow}
        summary: The sources were not configured with a CUDA and cuDNN that are there.
        fix: Run ./configure again with CUDA on, and list the folders of the toolkit and of cuDNN in TF_CUDA_PATHS.
