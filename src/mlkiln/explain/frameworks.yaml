# Advice that depends on the framework that a log shows. A fix says anything about one framework only through these
# phrases, or in a signature whose wording is that framework's own. They are Jinja texts, as in phrases.yaml.
format: 1

# Names of environments, hosts and users, which are often those of a framework.
shows_none: 'envs?[/\\]{1,2}[\w.-]{1,60}|(?m:^)\([\w.-]{1,60}\) |[\w.-]{1,60}[/\\]{1,2}lib[/\\]{1,2}(?:python|site-)'

# For a log that shows no framework, and where a framework has no phrase of that name.
general:
  title: the framework
  recipe: ""  # the family of recipes that builds it
  arch_variable: CMAKE_CUDA_ARCHITECTURES
  installs: The command chooses a release for the GPU and the driver, and supplies its CUDA libraries.
  gpu_build: Install its CUDA build.
  its_cuda: ""  # which release takes which CUDA and cuDNN, and how to have them
  for_gpu: ""  # which release has code for which GPU
  for_driver: ""
  for_old_glibc: ""
  for_old_cpu: >-
    Install a build for older CPUs, such as conda-forge's, or build from source on that machine. On an Apple chip, an x86
    Python runs emulated and without AVX: use an arm64 Python and its wheels.
  less_memory: ""
  twins: ""  # packages that install into one folder

frameworks:
  pytorch:
    shown_by: >-
      torch|caffe2|\baten\b|\bc10\b|\bthc|_zn?k?(?:3c10|2at)|flash.attn|xformers|mmcv|detectron2|deepspeed|\bvllm|(?:runtime|accelerator)error: (?:cuda|cudnn) (?:runtime )?error
    words: [torch, pytorch, libtorch, aten]
    facts: [builds_torch, uses_torch, at_run_time, torch]
    phrases:
      title: PyTorch
      recipe: pytorch
      arch_variable: TORCH_CUDA_ARCH_LIST
      installs: ""
      # https://pytorch.org/get-started/previous-versions/
      gpu_build: >-
        Uninstall torch, and install a CUDA build, as with `pip install torch --index-url
        https://download.pytorch.org/whl/{{ 'cu118' if driver_cuda is within('<12') else 'cu126' }}`; with conda, remove cpuonly.
      for_gpu: >-
        {% if gpu_sm is within('>=5,<=7.0') and wheel_cuda != '12.6' %}PyTorch's cu126 wheels have it, where a release has them.
        {% elif gpu_sm and first_torch(gpu_sm) and gpu_sm is within('>=8') %}PyTorch has such wheels from {{ first_torch(gpu_sm) }}
        on, at https://download.pytorch.org/whl.{% endif %}
      for_driver: >-
        {% if driver_cuda is within('11') %}PyTorch's cu118 wheels, up to 2.7, run on any CUDA 11 driver.
        {% elif driver_cuda is within('12') %}PyTorch's cu126 wheels run on any CUDA 12 driver.
        {% elif driver_cuda is within('<9') %}No current PyTorch runs on a driver this old, except on the CPU.{% endif %}
      for_old_glibc: PyTorch's wheels up to 2.6 load on glibc 2.17.
      less_memory: Evaluate under torch.no_grad(), and use mixed precision.

  mxnet:
    shown_by: mxnet
    words: [mxnet, libmxnet, mxneterror]
    phrases:
      title: MXNet
      recipe: mxnet
      arch_variable: MXNET_CUDA_ARCH
      installs: ""
      gpu_build: Replace mxnet by the wheel for your CUDA, such as mxnet-cu102 or mxnet-cu112.
      for_old_cpu: Build from source for this CPU, with USE_F16C=OFF and no AVX flags.

  # https://www.tensorflow.org/install/source#gpu, and the wheels' cuda_config.h.
  tensorflow:
    shown_by: '(?<!org_)tensorflow|\bkeras|local_(?:xla|tsl)/\w+|tf-trt|\btf_agents'
    words: [tensorflow, keras]
    phrases:
      title: TensorFlow
      arch_variable: TF_CUDA_COMPUTE_CAPABILITIES
      gpu_build: >-
        Install 'tensorflow[and-cuda]', or tensorflow-gpu for a release before 2.1, and uninstall tensorflow-cpu. On
        Windows the last with GPU support is 2.10; later ones need WSL2.
      its_cuda: >-
        {% set for_this = cuda_of_library(library) %}
        TensorFlow takes only the CUDA that it was built with:
        {% if for_this in ('8.0', '9.0') %}8.0 with cuDNN 5 or 6 up to 1.4, and 9.0 with cuDNN 7 for 1.5 to 1.12.
        {% elif tensorflow is within('>=2.15') or for_this == '12' %}CUDA 12 from 2.15, which
        `pip install 'tensorflow[and-cuda]'` brings. 2.16.1 does not find its own: put every site-packages/nvidia/*/lib on
        LD_LIBRARY_PATH, or take 2.17 or newer.
        {% else %}{{ '9.0 with cuDNN 7 for 1.5 to 1.12;' if not for_this }} 10.0 with cuDNN 7.6 for 1.13 to 2.0; 10.1 with 7.6 for 2.1 to 2.3; 11.0 with 8.0 for 2.4; 11.2 with 8.1 for
        2.5 to 2.11; 11.8 with 8.6 or 8.7 for 2.12 to 2.14. From 2.15, `pip install 'tensorflow[and-cuda]'` brings
        CUDA 12; if it is still not found, put every site-packages/nvidia/*/lib on LD_LIBRARY_PATH.{% endif %}
        {{ 'On Windows, 2.10 is the last that uses the GPU.' if library and library.endswith('.dll') }}
      for_gpu: >-
        {% if gpu_sm is within('<3.5') %}TensorFlow's wheels need SM 3.5: use the CPU, or build 1.x from source.
        {% elif gpu_sm is within('<5') %}The last TensorFlow for it is 2.14.1, with CUDA 11.8 and cuDNN 8.7.
        {% elif gpu_sm is within('<6') %}The last TensorFlow for it is 2.16, and 2.3 lacks SM 5.0.
        {% elif gpu_sm is within('8') %}That is TensorFlow 2.4 or newer with CUDA 11; for 1.x code, NVIDIA's nvidia-tensorflow 1.15.
        {% elif gpu_sm is within('>=9') %}Take the newest 'tensorflow[and-cuda]', whose PTX the driver compiles at the first
        run, or NVIDIA's TensorFlow container.
        {% elif not gpu_sm %}The last TensorFlow for Kepler is 2.14.1, and for Maxwell 2.16; Ampere needs 2.4 or newer, and
        later GPUs the newest.{% endif %}
      for_driver: >-
        TensorFlow needs driver 525 from 2.15 (CUDA 12), 450 for 2.4 to 2.14 (CUDA 11), 418 for 2.1 to 2.3, and 410 for 1.13
        to 2.0.
      for_old_glibc: >-
        TensorFlow's wheels up to 2.20 are for glibc 2.17. Below that, use conda's build or a container, or build from source.
      # https://github.com/tensorflow/tensorflow/releases/tag/v1.6.0
      for_old_cpu: >-
        TensorFlow's wheels need AVX from 1.6. Use tensorflow==1.5, conda's build, or one built from source for this CPU,
        or move to a machine with AVX; a virtual machine may hide it. On an Apple chip, use an arm64 Python or image and its
        wheel (tensorflow-macos before 2.13), since emulated x86 has no AVX.
      less_memory: TensorFlow takes nearly all of it at the start, unless you set TF_FORCE_GPU_ALLOW_GROWTH=true.
      twins: tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-intel, tf-nightly and keras

  # https://github.com/jax-ml/jax/blob/main/CHANGELOG.md and https://docs.jax.dev/en/latest/installation.html
  jax:
    shown_by: 'jax|\bflax|\boptax|haiku|org_tensorflow/\w+|external/xla/|xlaruntimeerror|xla_bridge|no gpu/tpu found'
    words: [jax, jaxlib]
    phrases:
      title: JAX
      gpu_build: >-
        Run `pip install -U 'jax[cuda12]'`, which brings matching jaxlib, plugin, CUDA and cuDNN and needs Linux and driver
        525. For an older JAX or driver, take the jaxlib with +cuda in its version from
        https://storage.googleapis.com/jax-releases/jax_cuda_releases.html, and the jax of that version.
      its_cuda: >-
        `pip install -U 'jax[cuda12]'` brings the CUDA and cuDNN that JAX needs; then unset LD_LIBRARY_PATH, so that no
        other copy loads. A jaxlib with cudnn8 in its version, or up to 0.4.28, needs 'nvidia-cudnn-cu12<9'
        (or -cu11).
      for_gpu: >-
        {% if not gpu_sm or gpu_sm is within('<5') %}JAX dropped Kepler (K40, K80) in February 2023: for such a card take a
        +cuda11 jaxlib of 0.4.3 or older, and the same jax, from
        https://storage.googleapis.com/jax-releases/jax_cuda_releases.html, or build jaxlib for it.{% endif %}
        {% if not gpu_sm or gpu_sm is within('>=5') %}The newest 'jax[cuda12]' has code for Maxwell to Blackwell; before Turing,
        add 'nvidia-cudnn-cu12==9.10.2.21'.{% endif %}
      for_driver: >-
        'jax[cuda13]' needs driver 580, and 'jax[cuda12]' 525. For an older driver take jax 0.4.25 or older, with a +cuda11
        jaxlib from https://storage.googleapis.com/jax-releases/jax_cuda_releases.html.
      for_old_glibc: jaxlib's wheels up to 0.7.0 are for glibc 2.17.
      for_old_cpu: >-
        jaxlib's wheels need AVX. Use conda-forge's jaxlib, build it with --target_cpu_features=default, or on an Arm Mac
        use an arm64 Python.
      less_memory: >-
        JAX takes 75% of it at the start, and so starves other processes and libraries: set
        XLA_PYTHON_CLIENT_PREALLOCATE=false, or a lower XLA_PYTHON_CLIENT_MEM_FRACTION.

  # https://onnxruntime.ai/docs/execution-providers/CUDA-ExecutionProvider.html, and the wheels' libraries.
  onnxruntime:
    shown_by: onnxruntime|executionprovider
    words: [onnxruntime, libonnxruntime, cudaexecutionprovider, cpuexecutionprovider]
    phrases:
      title: ONNX Runtime
      gpu_build: Uninstall onnxruntime and onnxruntime-gpu, and install only onnxruntime-gpu.
      its_cuda: >-
        PyPI's onnxruntime-gpu needs CUDA 11 with cuDNN 8 up to 1.18, CUDA 12 with cuDNN 9 for 1.19 to 1.26, and CUDA 13 from
        1.27: take the release for the CUDA that you have. It does not look in pip's nvidia folders, so put their lib on
        LD_LIBRARY_PATH, or call onnxruntime.preload_dlls() (from 1.21) before making the session. Importing a torch of the
        same CUDA first loads them too.
      for_gpu: >-
        {% if not gpu_sm or gpu_sm is within('<7.5') %}The last onnxruntime-gpu for Pascal and Volta is 1.26, and for SM 5.2
        1.18.{% endif %} {% if not gpu_sm or gpu_sm is within('>=7.5') %}For a GPU newer than the wheel, such as an RTX 50,
        take the newest release, or build it with CUDA {{ first_toolkit(gpu_sm) if gpu_sm else '12.8' }} or newer and
        CMAKE_CUDA_ARCHITECTURES={{ (gpu_sm or '12.0').replace('.', '') }}.{% endif %}
      for_driver: onnxruntime-gpu needs driver 580 from 1.27, 525 for 1.19 to 1.26, and 450 up to 1.18.
      for_old_glibc: The last ONNX Runtime for glibc 2.17 is 1.16.3.
      less_memory: Keep one session for each model, and set the CUDA provider's gpu_mem_limit.
      twins: onnxruntime, onnxruntime-gpu and onnxruntime-directml

  # https://docs.cupy.dev/en/stable/install.html
  cupy:
    shown_by: cupy
    words: [cupy]
    phrases:
      title: CuPy
      arch_variable: CUPY_NVCC_GENERATE_CODE
      gpu_build: Install the one wheel for your CUDA, such as cupy-cuda12x.
      its_cuda: >-
        Each CuPy wheel is for one CUDA, which it does not bring: uninstall every cupy package, and install the one for
        your toolkit (cupy-cuda11x for 11.2 to 11.8, cupy-cuda12x or cupy-cuda13x), with CUDA_PATH and LD_LIBRARY_PATH
        pointing at it. `conda install -c conda-forge cupy` brings both.
      for_gpu: >-
        CuPy compiles with the CUDA of its wheel: Kepler needs cupy-cuda11x, GPUs before Turing cupy-cuda12x or older, and a
        new GPU the newest wheel with a toolkit that knows it.
      for_driver: >-
        cupy-cuda13x needs driver 580, cupy-cuda12x 525, and cupy-cuda11x 450; with conda, pin cuda-version. CuPy says the
        same where there is no driver at all, as on a login node or in a container without --gpus all.
      less_memory: cupy.get_default_memory_pool().free_all_blocks() returns what CuPy has cached.
      twins: cupy and every cupy-cuda package

  # https://www.paddlepaddle.org.cn/en/install/quick, PaddlePaddle/Paddle#54713 and PaddlePaddle/PaddleX#4682
  paddle:
    shown_by: paddle
    words: [paddle, paddlepaddle, paddleocr]
    phrases:
      title: PaddlePaddle
      arch_variable: CUDA_ARCH_BIN
      gpu_build: >-
        Uninstall paddlepaddle, and install only paddlepaddle-gpu: 2.6.2 from PyPI, or 3.x with
        `-i https://www.paddlepaddle.org.cn/packages/stable/cu118/` (or your CUDA's folder).
      its_cuda: >-
        PyPI's paddlepaddle-gpu brings no CUDA library; 2.6 needs CUDA 11.8 and cuDNN 8, and a .postNNN version names its CUDA.
        Paddle opens names with no version, so link libcudnn.so and libcublas.so to the real files in a folder on
        LD_LIBRARY_PATH. The 3.x wheels of Paddle's own index bring theirs.
      for_gpu: >-
        paddlepaddle-gpu 2.6.2 has code for SM 6.1 to 8.6, and 2.5.0 from 7.0. For a newer GPU take 3.x for CUDA 12 from
        https://www.paddlepaddle.org.cn/packages/stable/ (cu129 for an RTX 50); for an older one, an older release for
        CUDA 10.2, or a build from source.
      for_driver: >-
        PyPI's paddlepaddle-gpu 2.6 is for CUDA 11.8. Paddle's own index has a wheel for each CUDA.
      for_old_cpu: Paddle's wheels need AVX. Take a noavx wheel from Paddle's site, build from source, or use another machine.
      less_memory: Set FLAGS_allocator_strategy=auto_growth.
      twins: paddlepaddle, paddlepaddle-gpu and the unrelated paddle

  # https://www.dgl.ai/pages/start.html
  dgl:
    shown_by: '\bdgl|libdgl|graphbolt(?:_pytorch)?'
    words: [dgl]
    phrases:
      title: DGL
      installs: ""
      gpu_build: >-
        PyPI's dgl is for the CPU. Uninstall it, and install the build for your torch and its CUDA, as with
        `pip install dgl -f https://data.dgl.ai/wheels/torch-2.4/cu121/repo.html`.
      its_cuda: >-
        A CUDA build of DGL is for one CUDA, which it does not bring. Take the one for torch's CUDA, as with
        `pip install dgl -f https://data.dgl.ai/wheels/torch-2.4/cu121/repo.html`, or with no GPU the CPU build.
      for_gpu: Take a DGL for a CUDA that knows this GPU from https://data.dgl.ai/wheels/, or build it from source.
      twins: dgl and every dgl-cu package
