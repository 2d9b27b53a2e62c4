# As reports.yaml, and found apart from it. Where a search gave only part of a diagnostic, it is completed in the
# tool's usual form.
- source: https://github.com/facebookresearch/detectron2/issues/4472
  cause: build-isolation
  log: |
    Preparing metadata (setup.py) ... error
    error: subprocess-exited-with-error
    × python setup.py egg_info did not run successfully.
    │ exit code: 1
    ╰─> [6 lines of output]
        Traceback (most recent call last):
          File "<string>", line 2, in <module>
          File "<pip-setuptools-caller>", line 34, in <module>
          File "/tmp/pip-install-et917ffp/detectron2_f354/setup.py", line 10, in <module>
            import torch
        ModuleNotFoundError: No module named 'torch'
- source: https://github.com/whyNLP/LCKV/issues/17
  cause: build-isolation
  log: |
    $ uv pip install -r requirements.txt
    ModuleNotFoundError: No module named 'torch'

    hint: This error likely indicates that `flash-attn@2.8.1` depends on `torch`, but doesn't declare it as a build dependency. If `flash-attn` is a first-party package, consider
    adding `torch` to its `build-system.requires`. Otherwise, `uv pip install torch` into the environment and re-run with `--no-build-isolation`.
- source: https://github.com/Mukosame/Zooming-Slow-Mo-CVPR-2020/issues/74
  cause: extension-torch-mismatch
  log: |
    $ bash make.sh
     fatal error: THC/THC.h: No such file or directory
        7 | #include <THC/THC.h>
          |          ^~~~~~~~~~~
    compilation terminated.
    error: command '/usr/local/cuda/bin/nvcc' failed with exit code 1
- source: https://github.com/lucasjinreal/DCNv2_latest/issues/85
  cause: extension-torch-mismatch
  log: |
    In file included from /env/lib/python3.10/site-packages/torch/include/ATen/ATen.h:11,
                     from ../DCNv2_latest/src/cpu/dcn_v2_psroi_pooling_cpu.cpp:15:
      /env/lib/python3.10/site-packages/torch/include/ATen/Dispatch.h:199:48:
      error: cannot convert 'const at::DeprecatedTypeProperties' to 'c10::ScalarType'
      199 |     at::ScalarType _st = ::detail::scalar_type(the_type);                   \
          |                                                ^~~~~~~~
          |                                                |
          |                                                const at::DeprecatedTypeProperties
- source: https://github.com/YOUNG-bit/open_semantic_slam/issues/2
  cause: source-too-old-for-toolkit
  log: |
    $ pip install ./submodules/simple-knn
    Processing ./submodules/simple-knn
    running build_ext
    simple_knn.cu(90): error: identifier "FLT_MAX" is undefined
- source: https://github.com/gmt710/AlphaPose_yolovx/issues/7
  cause: extension-torch-mismatch
  log: |
    $ python setup.py build develop --user
    running build_ext
    detector/nms/src/nms_cuda.cpp:4:23: error: ‘AT_CHECK’ was not declared in this scope
     #define CHECK_CUDA(x) AT_CHECK(x.type().is_cuda(), #x, " must be a CUDAtensor ")
- source: https://github.com/facebookresearch/ConvNeXt-V2/issues/20
  cause: source-too-old-for-toolkit
  log: |
    $ python setup.py install --blas_include_dirs=${CONDA_PREFIX}/include --blas=openblas
    /ConvNeXt-V2/MinkowskiEngine/src/3rdparty/concurrent_unordered_map.cuh(503): error: namespace "thrust" has no member "device"

    1 error detected in the compilation of "/ConvNeXt-V2/MinkowskiEngine/src/broadcast_gpu.cu".
    error: command '/usr/local/cuda-12.0/bin/nvcc' failed with exit code 2
- source: https://github.com/state-spaces/mamba/issues/269
  cause: gpu-lacks-feature
  log: |
    ptxas /tmp/compile-ptx-src-0cc16a, line 649; error   : Feature '.bf16' requires .target sm_80 or higher
    ptxas /tmp/compile-ptx-src-0cc16a, line 649; error   : Feature 'cvt with .f32.bf16' requires .target sm_80 or higher
    ptxas /tmp/compile-ptx-src-0cc16a, line 651; error   : Feature '.bf16' requires .target sm_80 or higher
    ptxas /tmp/compile-ptx-src-0cc16a, line 651; error   : Feature 'cvt with .f32.bf16' requires .target sm_80 or higher
- source: https://github.com/vllm-project/vllm/issues/17764
  cause: gpu-lacks-feature
  log: |2
      File "/env/lib/python3.10/site-packages/vllm/model_executor/layers/quantization/utils/fp8_utils.py", line 70, in apply_w8a8_block_fp8_linear
        q_input, x_scale = per_token_group_quant_fp8(input_2d,
      File "/env/lib/python3.10/site-packages/triton/runtime/jit.py", line 330, in <lambda>
        return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
    ValueError("type fp8e4nv not supported in this architecture. The supported fp8 dtypes are ('fp8e4b15', 'fp8e5')")
- source: https://github.com/ashawkey/torch-ngp/issues/22
  cause: gpu-lacks-feature
  log: |
    hashencoder.cu(25): error: no instance of overloaded function "atomicAdd" matches the argument list
                argument types are: (__half *, c10::Half)

    ninja: build stopped: subcommand failed.
- source: https://github.com/RBniCS/RBniCSx/issues/3
  cause: linker-sysroot-mismatch
  log: |
    $ python -c "import rbnicsx.backends"
    /opt/anaconda3/envs/dolfinx-lab/compiler_compat/ld: cannot find /lib64/libpthread.so.0
    /opt/anaconda3/envs/dolfinx-lab/compiler_compat/ld: cannot find /usr/lib64/libpthread_nonshared.a
    collect2: error: ld returned 1 exit status
- source: https://github.com/abetlen/llama-cpp-python/issues/1639
  cause: linker-sysroot-mismatch
  log: |
    /opt/conda/envs/py310/compiler_compat/ld: warning: libgomp.so.1, needed by vendor/llama.cpp/ggml/src/libggml.so, not found (try using -rpath or -rpath-link)
    /opt/conda/envs/py310/compiler_compat/ld: warning: libdl.so.2, needed by vendor/llama.cpp/ggml/src/libggml.so, not found (try using -rpath or -rpath-link)
    /opt/conda/envs/py310/compiler_compat/ld: warning: librt.so.1, needed by vendor/llama.cpp/ggml/src/libggml.so, not found (try using -rpath or -rpath-link)
    /opt/conda/envs/py310/compiler_compat/ld: vendor/llama.cpp/ggml/src/libggml.so: undefined reference to `GOMP_barrier@GOMP_1.0'
    /opt/conda/envs/py310/compiler_compat/ld: /usr/local/cuda-11.7/lib64/libcudart.so.11.0: undefined reference to `dlsym@GLIBC_2.2.5'
    /opt/conda/envs/py310/compiler_compat/ld: vendor/llama.cpp/ggml/src/libggml.so: undefined reference to `GOMP_parallel@GOMP_4.0'
- source: https://github.com/microsoft/TRELLIS/issues/195
  cause: cuda-library-missing
  log: |
    /opt/miniconda3/envs/trellis/lib/python3.10/site-packages/torch/include/ATen/cuda/CUDAContextLight.h:7:10: fatal error: cusparse.h: No such file or directory
        7 | #include <cusparse.h>
          |          ^~~~~~~~~~~~
    compilation terminated.
    FAILED: texture.o
- source: https://github.com/Dao-AILab/flash-attention/issues/264
  cause: toolkit-not-found
  log: |
    × python setup.py egg_info did not run successfully.
    │ exit code: 1
    ╰─> [21 lines of output]
        Traceback (most recent call last):
          File "/tmp/pip-install-u3qbej0b/flash-attn_5f7e/setup.py", line 109, in <module>
            _, bare_metal_version = get_cuda_bare_metal_version(CUDA_HOME)
          File "/tmp/pip-install-u3qbej0b/flash-attn_5f7e/setup.py", line 24, in get_cuda_bare_metal_version
            raw_output = subprocess.check_output([cuda_dir + "/bin/nvcc", "-V"], universal_newlines=True)
        FileNotFoundError: [Errno 2] No such file or directory: ':/usr/local/cuda-11.7/bin/nvcc'
- source: https://github.com/Dao-AILab/flash-attention/issues/1736
  cause: toolkit-not-found
  log: |
    × Failed to build `flash-attn==2.8.0.post2`
    ├─▶ The build backend returned an error
    ╰─▶ Call to `setuptools.build_meta:__legacy__.build_wheel` failed (exit
      status: 1)
      [stdout]
      torch.__version__  = 2.7.1+cu128
      [stderr]
      <string>:106: UserWarning: flash_attn was requested, but
      nvcc was not found.  Are you sure your environment has nvcc
      available?  If you're installing within a container from
      Traceback (most recent call last):
        File "<string>", line 11, in <module>
      OSError: CUDA_HOME environment variable is not set.
- source: https://github.com/state-spaces/mamba/issues/764
  cause: cxx-abi-mismatch
  also: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "train.py", line 1, in <module>
        from mamba_ssm import Mamba
      File "/env/lib/python3.12/site-packages/mamba_ssm/ops/selective_scan_interface.py", line 20, in <module>
        import selective_scan_cuda
    ImportError: /env/lib/python3.12/site-packages/selective_scan_cuda.cpython-312-x86_64-linux-gnu.so: undefined symbol: _ZN3c107WarningC1ESt7variantIJNS0_11UserWarningENS0_18DeprecationWarningEEERKNS_14SourceLocationENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEb
- source: https://github.com/rusty1s/pytorch_sparse/issues/29
  cause: extension-torch-mismatch
  log: |
    Traceback (most recent call last):
      File "train.py", line 3, in <module>
        import torch_sparse
    ImportError: miniconda3/lib/python3.6/site-packages/torch_sparse/unique_cuda.cpython-36m-x86_64-linux-gnu.so: undefined symbol: _ZN3c106Device8validateEv
- source: https://github.com/NVIDIA/apex/issues/1748
  cause: toolkit-mixed
  log: |
    torch.__version__  = 2.1.0+cu121
    Compiling cuda extensions with
    nvcc: NVIDIA (R) Cuda compiler driver
    Cuda compilation tools, release 12.3, V12.3.52
    from /usr/local/cuda/bin
    /usr/lib/python3/dist-packages/requests/__init__.py:89: RequestsDependencyWarning: urllib3 (2.0.7) or chardet (3.0.4) doesn't match a supported version!
    Traceback (most recent call last):
      File "setup.py", line 178, in <module>
        check_cuda_torch_binary_vs_bare_metal(CUDA_HOME)
      File "setup.py", line 40, in check_cuda_torch_binary_vs_bare_metal
        raise RuntimeError(
    RuntimeError: Cuda extensions are being compiled with a version of Cuda that does not match the version used to compile Pytorch binaries.  Pytorch binaries were compiled with Cuda 12.1.
- source: https://github.com/openpifpaf/openpifpaf/issues/632
  cause: setuptools-too-new
  log: |
    $ pip install .
      Installing build dependencies ... done
      Getting requirements to build wheel ... error
          ImportError: cannot import name 'packaging' from 'pkg_resources'
- source: https://github.com/open-mmlab/mmcv/issues/3325
  cause: setuptools-too-new
  log: |
    Collecting mmcv
      Using cached mmcv-2.2.0.tar.gz (479 kB)
      Installing build dependencies: started
      Installing build dependencies: finished with status 'done'
      Getting requirements to build wheel: started
      Getting requirements to build wheel: finished with status 'error'
      error: subprocess-exited-with-error
      Getting requirements to build wheel did not run successfully.
      exit code: 1
      [23 lines of output]
      Traceback (most recent call last):
      ModuleNotFoundError: No module named 'pkg_resources'
- source: https://github.com/NVlabs/tiny-cuda-nn/issues/427
  cause: compiler-cuda-clash
  log: |
    /usr/include/c++/11/bits/std_function.h:435:145: error: parameter packs not expanded with ‘...’:
      435 |         function(_Functor&& __f)
    /usr/include/c++/11/bits/std_function.h:435:145: note:         ‘_ArgTypes’
    /usr/include/c++/11/bits/std_function.h:530:146: error: parameter packs not expanded with ‘...’:
      530 |         operator=(_Functor&& __f)
    /usr/include/c++/11/bits/std_function.h:530:146: note:         ‘_ArgTypes’
- source: https://github.com/city-super/Octree-AnyGS/issues/34
  cause: submodule-missing
  log: |
    > pip install -e ./gsplat-2dgs --no-build-isolation
    running build_ext
    building 'gsplat.csrc' extension
    fatal error C1083: Cannot open include file: "glm/glm.hpp": No such file or directory
- source: https://github.com/TencentARC/BrushEdit/issues/17
  cause: compiler-too-new
  log: |
    running build_ext
    C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v11.8\include\crt/host_config.h(153): fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version! Only the versions between 2017 and 2022 (inclusive) are supported! The nvcc flag '-allow-unsupported-compiler' can be used to override this version check; however, using an unsupported host compiler may cause compilation failure or incorrect run time execution. Use at your own risk.
          ms_deform_attn_cuda.cu
          error: command 'C:\\Program Files\\NVIDIA GPU Computing Toolkit\\CUDA\\v11.8\\bin\\nvcc' failed with exit code 2
- source: https://github.com/ingowald/pynari/issues/6
  cause: ptx-too-new
  also: driver-too-old
  log: |
    #pynari: selecting 'barney' backend
    unknown CUDA error when building module for bounds program kernel CUDA_ERROR_UNSUPPORTED_PTX_VERSION log: ptxas application ptx input, line 9; fatal   : Unsupported .version 8.5; current version is '8.4'
    Traceback (most recent call last):
      File "/work/pynari/sample01.py", line 38, in <module>
        camera = device.newCamera('perspective')
    KeyboardInterrupt
- source: https://github.com/FlagAI-Open/FlagAI/issues/552
  cause: build-isolation
  log: |
    Processing /work/FlagAI/apex
      Running command pip subprocess to install build dependencies
      Installing collected packages: wheel, setuptools
      Successfully installed setuptools-68.2.2 wheel-0.41.2
      Installing build dependencies ... done
      Running command Getting requirements to build wheel
      Traceback (most recent call last):
        File "/env/lib/python3.8/site-packages/pip/_vendor/pyproject_hooks/_in_process/_in_process.py", line 353, in <module>
          main()
      ModuleNotFoundError: No module named 'packaging'
- source: https://github.com/scopetools/cudadecon/issues/28
  cause: source-too-old-for-toolkit
  log: |
    /work/src/geometryTransform.cu(180): error: texture is not a template

    /work/src/geometryTransform.cu(213): error: no instance of overloaded function "tex3D" matches the argument list
                argument types are: (<error-type>, float, float, float)

    /work/src/geometryTransform.cu(274): error: identifier "cudaBindTextureToArray" is undefined
- source: https://github.com/ToTheBeginning/PuLID/issues/115
  cause: gpu-lacks-feature
  log: |
    NotImplementedError: No operator found for `memory_efficient_attention_forward` with inputs:
         query       : shape=(1, 577, 16, 64) (torch.bfloat16)
         key         : shape=(1, 577, 16, 64) (torch.bfloat16)
         value       : shape=(1, 577, 16, 64) (torch.bfloat16)
         attn_bias   : <class 'NoneType'>
         p           : 0.0
    `fa2F@v2.5.6-pt` is not supported because:
        requires device with capability > (8, 0) but your GPU has capability (6, 1) (too old)
        bf16 is only supported on A100+ GPUs
    `cutlassF-pt` is not supported because:
        bf16 is only supported on A100+ GPUs
- source: https://github.com/kijai/ComfyUI-SUPIR/issues/167
  cause: built-without-cuda
  also: extension-torch-mismatch
  log: |
    NotImplementedError: No operator found for `memory_efficient_attention_forward` with inputs:
         query       : shape=(40, 1564, 1, 64) (torch.float32)
         attn_bias   : <class 'NoneType'>
         p           : 0.0
    `fa2F@0.0.0` is not supported because:
        xFormers wasn't build with CUDA support
        requires device with capability > (8, 0) but your GPU has capability (7, 5) (too old)
        dtype=torch.float32 (supported: {torch.bfloat16, torch.float16})
        operator wasn't built - see `python -m xformers.info` for more info
    `cutlassF` is not supported because:
        xFormers wasn't build with CUDA support
        operator wasn't built - see `python -m xformers.info` for more info
- source: https://github.com/junzastar/Self-P2IR/issues/6
  cause: linker-sysroot-mismatch
  log: |
    /opt/anaconda3/envs/Self-P2IR/compiler_compat/ld: warning: /lib/x86_64-linux-gnu/libm.so.6: unsupported GNU_PROPERTY_TYPE (5) type: 0xc0008002
    /opt/anaconda3/envs/Self-P2IR/compiler_compat/ld: /lib/x86_64-linux-gnu/libm.so.6: unknown type [0x13] section `.relr.dyn'
    /opt/anaconda3/envs/Self-P2IR/compiler_compat/ld: skipping incompatible /lib/x86_64-linux-gnu/libm.so.6 when searching for /lib/x86_64-linux-gnu/libm.so.6
    /opt/anaconda3/envs/Self-P2IR/compiler_compat/ld: cannot find /lib/x86_64-linux-gnu/libm.so.6 inside /
    collect2: error: ld returned 1 exit status
    error: command '/usr/bin/g++' failed with exit code 1
- source: https://github.com/woct0rdho/triton-windows/issues/113
  cause: python-headers-missing
  log: |
    > .\python.exe test_triton.py
    D:\AI\system\python\lib\site-packages\triton\windows_utils.py:315: UserWarning: Failed to find Python libs.
      warnings.warn("Failed to find Python libs.")
    C:/Temp/tmptw09ntof/cuda_utils.c:14: error: include file 'Python.h' not found
- source: https://github.com/jiawei-ren/dreamgaussian4d/issues/3
  cause: system-headers-missing
  log: |
    In file included from /env/lib/python3.9/site-packages/nvdiffrast/common/rasterize_gl.h:16,
                     from /env/lib/python3.9/site-packages/nvdiffrast/common/rasterize_gl.cpp:9:
    /env/lib/python3.9/site-packages/nvdiffrast/common/glutil.h:36:10: fatal error: EGL/egl.h: 没有那个文 件或目录
       36 | #include <EGL/egl.h>
          |          ^~~~~~~~~~~
    compilation terminated.
    ninja: build stopped: subcommand failed.
- source: https://github.com/ChristophReich1996/Cell-DETR/issues/13
  cause: compiler-missing
  log: |
    running build_ext
    gcc-6.3.0: No such file or directory
    nvcc fatal   : Failed to preprocess host compiler properties.
    error: command '/usr/local/cuda/bin/nvcc' failed with exit status 1
- source: https://github.com/pytorch/pytorch/issues/32135
  cause: toolkit-too-old
  log: |
    running build_ext
    building 'region_target_cuda' extension
    nvcc -D__CUDA_NO_HALF_OPERATORS__ --expt-relaxed-constexpr --compiler-options '-fPIC' -DTORCH_API_INCLUDE_EXTENSION_H -D_GLIBCXX_USE_CXX11_ABI=0 -gencode=arch=compute_61,code=sm_61 -std=c++14
    nvcc fatal   : Value 'c++14' is not defined for option 'std'
- source: https://github.com/idiap/fast-transformers/issues/132
  cause: setuptools-too-new
  log: |
    Collecting pytorch-fast-transformers
      Preparing metadata (setup.py) ... error
      error: subprocess-exited-with-error
      × python setup.py egg_info did not run successfully.
      │ exit code: 1
      ╰─> [42 lines of output]
          running egg_info
          creating /tmp/pip-pip-egg-info-ekqoyjyc/pytorch_fast_transformers.egg-info
          TypeError: canonicalize_version() got an unexpected keyword argument 'strip_trailing_zero'
- source: https://github.com/bitsandbytes-foundation/bitsandbytes/issues/1139
  cause: libstdcxx-too-old
  log: |
    CUDA_SETUP: WARNING! libcudart.so not found in any environmental path. Searching in backup paths...
    DEBUG: Possible options found for libcudart.so: {PosixPath('/usr/local/cuda/lib64/libcudart.so.11.0')}
    CUDA SETUP: PyTorch settings found: CUDA_VERSION=121, Highest Compute Capability: 8.6.
    CUDA SETUP: Loading binary /env/lib/python3.9/site-packages/bitsandbytes/libbitsandbytes_cuda121.so...
    /usr/lib64/libstdc++.so.6: version `CXXABI_1.3.9' not found (required by /env/lib/python3.9/site-packages/bitsandbytes/libbitsandbytes_cuda121.so)
- source: https://github.com/bitsandbytes-foundation/bitsandbytes/issues/1610
  cause: glibc-too-old
  log: |
    OSError: /lib/x86_64-linux-gnu/libc.so.6: version `GLIBC_2.34' not found (required by /opt/anaconda3/lib/python3.10/site-packages/bitsandbytes/libbitsandbytes_cuda126.so)

    [rank1]: File "/opt/anaconda3/lib/python3.10/site-packages/bitsandbytes/functional.py", line 2790, in int8_vectorwise_quant
    [rank1]: lib.cint8_vector_quant(
    [rank1]: AttributeError: 'NoneType' object has no attribute 'cint8_vector_quant'
- source: https://github.com/databrickslabs/dolly/issues/168
  cause: toolkit-mixed
  log: |
    Exception: >- DeepSpeed Op Builder: Installed CUDA version 9.1 does not match the version torch was compiled with 11.8, unable to compile cuda/cpp extensions without a matching cuda version.
    Traceback (most recent call last):
      File "/usr/lib/python3.8/runpy.py", line 194, in _run_module_as_main
        return _run_code(code, main_globals, None,
      File "/work/dolly/training/trainer.py", line 334, in <module>
        main()
- source: https://github.com/NVIDIA/apex/issues/1724
  cause: source-too-old-for-toolkit
  also: extension-torch-mismatch
  log: |2
      File "/opt/conda/lib/python3.8/site-packages/transformers/trainer.py", line 164, in <module>
        from apex import amp
      File "/opt/conda/lib/python3.8/site-packages/apex/amp/_initialize.py", line 2, in <module>
        from torch._six import string_classes
    ModuleNotFoundError: No module named 'torch._six'
- source: https://github.com/vladmandic/sdnext/issues/3531
  cause: extension-torch-mismatch
  log: |
    │     import torchvision                                   │
    ╰──────────────────────────────────────────────────────────╯
    RuntimeError: operator torchvision::nms does not exist
    Press any key to continue . . .
- source: https://github.com/Tomasz-Lab/Metagenomic-DeepFRI/issues/69
  cause: compiler-too-old
  log: |2
          gcc: error: unrecognized command line option ‘-std=c++17’
          error: command '/usr/bin/gcc' failed with exit code 1
          [end of output]

      note: This error originates from a subprocess, and is likely not a problem with pip.
      ERROR: Failed building wheel for mDeepFRI
    Failed to build mDeepFRI
- source: https://github.com/mlcommons/training/issues/690
  cause: arch-not-detected
  log: |
    1.181     cflags + _get_cuda_arch_flags(cflags))
    1.181   File "/opt/conda/lib/python3.7/site-packages/torch/utils/cpp_extension.py", line 1606, in _get_cuda_arch_flags
    1.181     arch_list[-1] += '+PTX'
    1.181 IndexError: list index out of range
    ------
    Dockerfile:27
    ERROR: failed to solve: process "/bin/sh -c cd pytorch  && rm -rf build/  && python setup.py clean build develop --user" did not complete successfully: exit code: 1
- source: https://github.com/OpenBMB/BMTrain/issues/83
  cause: arch-unknown-to-framework
  log: |
    $ pip install bmtrain
    running build_ext
    Traceback (most recent call last):
    ValueError: Unknown CUDA arch (9.0+PTX) or GPU not supported
- source: https://github.com/lightgbm-org/LightGBM/issues/7000
  cause: arch-too-old-for-toolkit
  log: |
    $ pip install lightgbm --no-binary lightgbm --config-settings=cmake.define.USE_CUDA=ON
    Building wheels for collected packages: lightgbm
    nvcc fatal   : Unsupported gpu architecture 'compute_60'
    ERROR: Failed building wheel for lightgbm
- source: https://github.com/ShoufaChen/DiffusionDet/issues/107
  cause: arch-too-new-for-toolkit
  log: |
    $ python train_net.py --num-gpus 1 --config-file configs/diffdet.coco.res50.yaml
    RuntimeError: The following operation failed in the TorchScript interpreter.
    Traceback of TorchScript (most recent call last):
    RuntimeError: nvrtc: error: invalid value for --gpu-architecture (-arch)
- source: https://github.com/apache/mxnet/issues/20279
  cause: cuda-library-missing
  log: |
    >>> import mxnet
    Traceback (most recent call last):
      File "<stdin>", line 1, in <module>
    OSError: libnvrtc.so.11.2: cannot open shared object file: No such file or directory
- source: https://github.com/pytorch/pytorch/issues/144244
  cause: library-shadowed
  also: toolkit-mixed
  log: |
    Traceback (most recent call last):
      File "<string>", line 1, in <module>
      File "/env/lib/python3.10/site-packages/torch/__init__.py", line 367, in <module>
        from torch._C import *  # noqa: F403
    ImportError: /env/lib/python3.10/site-packages/torch/lib/../../nvidia/cusparse/lib/libcusparse.so.12: undefined symbol: __nvJitLinkComplete_12_4, version libnvJitLink.so.12
- source: https://github.com/pytorch/pytorch/issues/119989
  cause: cudnn-mismatch
  also: library-shadowed
  log: |
    $ cd examples/mnist
    $ python main.py --epochs 1
    Could not load library libcudnn_cnn_train.so.8. Error: /usr/local/cuda/lib64/libcudnn_cnn_train.so.8: undefined symbol: _ZN5cudnn3cnn34layerNormFwd_execute_internal_implERKNS_7backend11VariantPackEP11CUstream_stRNS0_18LayerNormFwdParamsERKNS1_20NormForwardOperationEmb, version libcudnn_cnn_infer.so.8
    Could not load library libcudnn_cnn_train.so.8. Error: /usr/local/cuda/lib64/libcudnn_cnn_train.so.8: undefined symbol: _ZN5cudnn3cnn34layerNormFwd_execute_internal_implERKNS_7backend11VariantPackEP11CUstream_stRNS0_18LayerNormFwdParamsERKNS1_20NormForwardOperationEmb, version libcudnn_cnn_infer.so.8
- source: https://github.com/NVIDIA/cuda-samples/issues/378
  cause: glibc-too-new-for-toolkit
  log: |
    /usr/include/x86_64-linux-gnu/bits/mathcalls.h(79): error: exception
      specification is incompatible with that of previous function "cospi"
      (declared at line 2601 of
      /usr/local/cuda-12.9/bin/../targets/x86_64-linux/include/crt/math_functions.h)

         extern double cospi (double __x) noexcept (true); extern double __cospi (double __x) noexcept (true);
                                          ^
- source: https://github.com/facebookresearch/detectron2/issues/1621
  cause: no-kernel-image
  log: |
    $ python train_net.py --config-file configs/mask_rcnn_R_50_FPN_3x.yaml
    CUDA compiler           10.0
    detectron2 arch flags   sm_37
    GPU 0                   Tesla V100-SXM2-16GB
    RuntimeError: CUDA error: no kernel image is available for execution on the device (ROIAlign_forward_cuda at /work/detectron2/layers/csrc/ROIAlign/ROIAlign_cuda.cu:365)
- source: https://github.com/NVIDIA/cudf/issues/8018
  cause: out-of-memory
  log: |
    $ ./build.sh
    -- Build files have been written to: /work/cudf/cpp/build
    nvcc error   : 'cicc' died due to signal 9 (Kill signal)
    make: *** [all] Error 2
- source: https://github.com/BobLiu20/YOLOv3_PyTorch/issues/12
  cause: driver-too-old
  log: |
    $ python eval.py params.py
    Traceback (most recent call last):
      File "eval.py", in <module>
    RuntimeError: cuda runtime error (35) : CUDA driver version is insufficient for CUDA runtime version at /opt/conda/conda-bld/pytorch_1524586445097/work/aten/src/THC/THCGeneral.cpp:70
- source: https://github.com/Caipengzhou/BRAU-Netplusplus/issues/6
  cause: numpy-incompatible
  log: |
    Traceback (most recent call last):
    AttributeError: module 'numpy' has no attribute 'bool'.
    `np.bool` was a deprecated alias for the builtin `bool`. To avoid this error in existing code, use `bool` by itself. Doing this will not modify any behavior and is safe. If you specifically wanted the numpy scalar type, use `np.bool_` here.
    The aliases was originally deprecated in NumPy 1.20; for more details and guidance see the original release note at:
- source: https://github.com/rwth-i6/returnn/issues/1802
  cause: nccl-mismatch
  log: |
    Traceback (most recent call last):
      File "<string>", line 1, in <module>
      File "/env/lib/python3.10/site-packages/torch/__init__.py", line 416, in <module>
        from torch._C import *  # noqa: F403
    ImportError: /env/lib/python3.10/site-packages/torch/lib/libtorch_cuda.so: undefined symbol: ncclMemFree
- source: https://github.com/google/sentencepiece/issues/1121
  cause: cmake-too-new
  log: |
    Installing build dependencies ... done
    Getting requirements to build wheel ... error
    × Getting requirements to build wheel did not run successfully.
    │ exit code: 1
    ╰─> [37 lines of output]
        -- Building for: Ninja
        CMake Error at CMakeLists.txt:15 (cmake_minimum_required):
          Compatibility with CMake < 3.5 has been removed from CMake.

          Or, add -DCMAKE_POLICY_VERSION_MINIMUM=3.5 to try configuring anyway.
        -- Configuring incomplete, errors occurred!
- source: https://github.com/Dao-AILab/flash-attention/issues/875
  cause: cross-device-link
  log: |
    torch.__version__  = 2.2.1+cu121
    /env/lib/python3.10/site-packages/setuptools/__init__.py:80: _DeprecatedInstaller: setuptools.installer and fetch_build_eggs are deprecated.
      dist.fetch_build_eggs(dist.setup_requires)
    running bdist_wheel
    Raw wheel path /tmp/pip-wheel-28o_d5yx/flash_attn-2.5.6-cp310-cp310-linux_x86_64.whl
    error: [Errno 18] Invalid cross-device link: 'flash_attn-2.5.6+cu122torch2.2cxx11abiFALSE-cp310-cp310-linux_x86_64.whl' -> '/tmp/pip-wheel-28o_d5yx/flash_attn-2.5.6-cp310-cp310-linux_x86_64.whl'
- source: https://github.com/pytorch/pytorch/issues/35710
  cause: fabric-manager-missing
  log: |
    >>> torch.zeros(1).cuda()
    Traceback (most recent call last):
      File "<stdin>", line 1, in <module>
    RuntimeError: cuda runtime error (802) : system not yet initialized at /opt/conda/conda-bld/pytorch_1579022034529/work/aten/src/THC/THCGeneral.cpp:50
- source: https://github.com/sagiodev/stablediffusion_webui/issues/9
  cause: none
  log: |
    2023-12-05 09:29:18.697209: E tensorflow/compiler/xla/stream_executor/cuda/cuda_dnn.cc:9342] Unable to register cuDNN factory: Attempting to register factory for plugin cuDNN when one has already been registered
    2023-12-05 09:29:18.697260: E tensorflow/compiler/xla/stream_executor/cuda/cuda_fft.cc:609] Unable to register cuFFT factory: Attempting to register factory for plugin cuFFT when one has already been registered
    2023-12-05 09:29:18.697296: E tensorflow/compiler/xla/stream_executor/cuda/cuda_blas.cc:1518] Unable to register cuBLAS factory: Attempting to register factory for plugin cuBLAS when one has already been registered
    2023-12-05 09:29:20.002737: W tensorflow/compiler/tf2tensorrt/utils/py_utils.cc:38] TF-TRT Warning: Could not find TensorRT
    no module 'xformers'. Processing without...
- source: https://github.com/deepspeedai/DeepSpeed/issues/5470
  cause: none
  log: |
    node1:  [WARNING]  async_io requires the dev libaio .so object and headers but these were not found.
    node1:  [WARNING]  async_io: please install the libaio-dev package with apt
    node1:  [WARNING]  If libaio is already installed (perhaps from source), try setting the CFLAGS and LDFLAGS environment variables to where it can be found.
    node1:  [WARNING]  Please specify the CUTLASS repo directory as environment variable $CUTLASS_PATH
    node1:  [WARNING]  sparse_attn requires a torch version >= 1.5 and < 2.0 but detected 2.2
    node1:  [WARNING]  using untested triton version (2.1.0), only 1.0.0 is known to be compatible
    node2: [2024-04-26 15:10:47,570] [INFO] [real_accelerator.py:203:get_accelerator] Setting ds_accelerator to cuda (auto detect)
- source: https://github.com/KlingAIResearch/LivePortrait/issues/47
  cause: none
  log: |
    I:\LivePortrait\venv\lib\site-packages\torch\nn
    \modules\conv.py:605: UserWarning: Plan failed with a cudnnException:
    CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR: cudnnFinalize Descriptor Failed
    cudnn_status: CUDNN_STATUS_NOT_SUPPORTED (Triggered internally at
    ..\aten\src\ATen\native\cudnn\Conv_v8.cpp:919.)
      return F.conv3d(
    Animating... ━━━━━━━━━━━━━━━━━━━━ 100% 0:00:29
    Dump to animations/s10--d5_concat.mp4
- source: https://github.com/NVIDIA/nccl/issues/259
  cause: none
  log: |
    host:100:100 [0] NCCL INFO NET/Plugin : No plugin found (libnccl-net.so).
    host:100:100 [0] NCCL WARN Failed to open libibverbs.so[.1]
    #       size         count    type   redop     time   algbw   busbw  error
    # Out of bounds values : 0 OK
- source: https://github.com/OpenGVLab/DragGAN/issues/6
  cause: ninja-missing
  log: |2
      File "/code/draggan/stylegan2/op/fused_act.py", line 11, in <module>
        fused = load(
      File "/env/lib/python3.9/site-packages/torch/utils/cpp_extension.py", line 1494, in verify_ninja_availability
        raise RuntimeError("Ninja is required to load C++ extensions")
    RuntimeError: Ninja is required to load C++ extensions
- source: https://github.com/radekd91/emoca/issues/27
  cause: built-without-cuda
  log: |
    $ python test_emoca_on_video.py
      File "/env/lib/python3.6/site-packages/pytorch3d/renderer/mesh/rasterize_meshes.py", line 320, in forward
        cull_backfaces,
    RuntimeError: Not compiled with GPU support
- source: https://github.com/vLAR-group/LogoSP/issues/2
  cause: system-headers-missing
  log: |
    In file included from /work/MinkowskiEngine/src/math_functions.hpp:30,
                     from /work/MinkowskiEngine/src/broadcast_gpu.cu:36:
    /work/MinkowskiEngine/src/mkl_alternate.hpp:35:10: fatal error: cblas.h: No such file or directory
       35 | #include <cblas.h>
          |          ^~~~~~~~~
    compilation terminated.
    error: command '/usr/local/cuda/bin/nvcc' failed with exit code 1
- source: https://github.com/mit-han-lab/torchsparse/issues/189
  cause: compiler-too-new
  log: |
    Traceback (most recent call last):
      File "<pip-setuptools-caller>", line 34, in <module>
      File "/tmp/pip-req-build-oy8cwpq8/setup.py", line 30, in <module>
        setup(
    RuntimeError: The current installed version of x86_64-linux-gnu-g++ (11.3.0) is greater than the maximum required version by CUDA 11.3 (10.0.0). Please make sure to use an adequate version of x86_64-linux-gnu-g++ (>=5.0.0, <=10.0.0).
- source: https://github.com/tile-ai/tilelang/issues/1564
  cause: toolkit-too-old
  log: |
    $ python -m examples.deepseekv32.sparse_mla_fwd
    Traceback (most recent call last):
      File "sparse_mla_fwd.py", in <module>
    tl_templates/cuda/cuda_fp8.h: error: identifier "__nv_fp8_e8m0" is undefined
- source: https://github.com/MrNeRF/LichtFeld-Studio/pull/69
  cause: source-too-old-for-toolkit
  also: compiler-too-new
  log: |
    /work/cuda_rasterizer/rasterizer_impl.h(22): error: namespace "std" has no member "uintptr_t"
              std::size_t offset = (reinterpret_cast<std::uintptr_t>(chunk) + alignment - 1) & ~(alignment - 1);

    /work/cuda_rasterizer/rasterizer_impl.h(37): error: identifier "uint32_t" is undefined
              uint32_t* point_offsets;
              ^
- source: https://github.com/hasktorch/ffi-experimental/pull/3
  cause: cxx-abi-mismatch
  log: |
    Building executable 'ffi-test' for ffi-0.1.0.0..
    Linking /work/build/ffi-test/ffi-test ...
    cc1: warning: command line option ‘-std=c++14’ is valid for C++/ObjC++ but not for C
    /work/build/ffi-test/ffi-test-tmp/Main.o:ghc_4.cpp:function inline_c_Main_0: error: undefined reference to 'c10::Symbol::fromQualString(std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > const&)'
- source: https://github.com/open-mmlab/mim/issues/246
  cause: setuptools-too-old
  log: |
    5.071   × python setup.py egg_info did not run successfully.
    5.071       Traceback (most recent call last):
    5.071         File "/usr/local/lib/python3.12/dist-packages/setuptools/version.py", line 1, in <module>
    5.071           import pkg_resources
    5.071         File "/usr/local/lib/python3.12/dist-packages/pkg_resources/__init__.py", line 2191, in <module>
    5.071           register_finder(pkgutil.ImpImporter, find_on_path)
    5.071       AttributeError: module 'pkgutil' has no attribute 'ImpImporter'. Did you mean: 'zipimporter'?
    5.071       [end of output]
- source: https://github.com/Zhen-Dong/Magic-Me/issues/15
  cause: mkl-mismatch
  log: |
    $ conda env create -f environment.yaml
      File "/env/site-packages/torch/__init__.py", in <module>
        from torch._C import *
    ImportError: /env/site-packages/torch/lib/libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent
- source: https://github.com/McGill-NLP/nano-aha-moment/issues/3
  cause: wheel-for-another-python
  log: |
    $ python --version
    Python 3.12
    $ pip install -r requirements.txt
    ERROR: flash_attn-2.7.2.post1+cu12torch2.5cxx11abiFALSE-cp310-cp310-linux_x86_64.whl is not a supported wheel on this platform.
- source: https://github.com/Dao-AILab/flash-attention/issues/455
  cause: no-network
  log: |
    Building wheel for flash-attn (setup.py) ... error
          running bdist_wheel
          Guessing wheel URL:  https://github.com/Dao-AILab/flash-attention/releases/download/v2.0.7/flash_attn-2.0.7+cu117torch2.0cxx11abiFALSE-cp311-cp311-linux_x86_64.whl
          error: <urlopen error [Errno 110] Connection timed out>
- source: https://github.com/microsoft/Cream/issues/46
  cause: none
  log: |
    running install
    torch/utils/cpp_extension.py: UserWarning: Attempted to use ninja as the BuildExtension backend but we could not find ninja.. Falling back to using the slow distutils backend.
      warnings.warn(msg.format('we could not find ninja.'))
    running build_ext
- source: https://github.com/intel/ipex-llm/issues/10262
  cause: none
  log: |
    C:\env\lib\site-packages\torchvision\io\image.py:13: UserWarning: Failed to load image Python extension: ''If you don't plan on using image functionality from `torchvision.io`, you can ignore this warning. Otherwise, there might be something wrong with your environment. Did you have `libjpeg` or `libpng` installed before building `torchvision` from source?
      warn(
    2024-02-27 05:38:54,932 - root - INFO - intel_extension_for_pytorch auto imported
    2024-02-27 05:38:55,058 - bigdl.llm.transformers.utils - INFO - Converting the current model to sym_int4 format......
- source: https://github.com/DARMA-tasking/vt/issues/1413
  cause: none
  log: |
    $ cmake --build build
    [ 98%] Building CXX object src/CMakeFiles/vt.dir/runtime.cc.o
    nvcc warning : The 'compute_35', 'compute_37', 'compute_50', 'sm_35', 'sm_37' and 'sm_50' architectures are deprecated, and may be removed in a future release (Use -Wno-deprecated-gpu-targets to suppress warning).
    [100%] Built target vt
- source: https://github.com/pytorch/pytorch/issues/33701
  cause: none
  log: |
    /opt/miniconda3/lib/python3.7/site-packages/torch/utils/cpp_extension.py:191: UserWarning:
                                   !! WARNING !!
    Your compiler (g++) is not compatible with the compiler Pytorch was
    built with for this platform, which is g++ on linux. Please
    use g++ to to compile your extension. Alternatively, you may
    compile PyTorch from source using g++, and then you can also use
    g++ to compile your extension.
                                  !! WARNING !!
      platform=sys.platform))
