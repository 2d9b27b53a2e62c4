# Each diagnostic is a tool's own, from the public report named. Paths are shortened, and the lines around it are
# cut or made up. The causes are model-labelled. `says` lists what the summary, fix or command must hold.
- source: https://github.com/pytorch/pytorch/issues/6607
  cause: glibc-too-old
  says:
  - needs glibc 2.17
  log: |
    ImportError: /lib64/libc.so.6: version `GLIBC_2.17' not found (required by /env/lib/python3.6/site-packages/torch/_C.cpython-36m-x86_64-linux-gnu.so)
- source: https://github.com/FlyAIBox/dcu-in-action/issues/1
  cause: glibc-too-old
  says:
  - '2.28'
  - --glibc 2.17
  log: |
    ERROR: torch-2.4.1+das.opt2.dtk2504-cp310-cp310-manylinux_2_28_x86_64.whl is not a supported wheel on this platform.
    $ ldd --version
    ldd (GNU libc) 2.17
- source: https://github.com/pytorch/pytorch/issues/150724
  cause: glibc-too-old
  says:
  - libcurand
  - '12.4'
  log: |
    $ python /data/app/train.py
    Traceback (most recent call last):
      File "/data/app/train.py", line 3, in <module>
      File "/data/env/lib/python3.11/site-packages/torch/__init__.py", line 367, in <module>
    ImportError: /lib64/libm.so.6: version `GLIBC_2.27' not found (required by /data/env/lib/python3.11/site-packages/torch/lib/../../../../libcurand.so.10)
- source: https://github.com/pytorch/pytorch/issues/56576
  cause: libstdcxx-too-old
  says:
  - GCC 5
  log: |
    /data/libtorch/lib/libc10.so: undefined reference to `std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >::~basic_string()@GLIBCXX_3.4.21'
- source: https://github.com/pytorch/pytorch/issues/52208
  cause: libstdcxx-too-old
  log: |
    Successfully installed torch-1.7.1
    $ python -c "import torch"
    Traceback (most recent call last):
      File "<string>", line 1, in <module>
    ImportError: /lib64/libstdc++.so.6: version `GLIBCXX_3.4.26' not found (required by /data/prefix/lib/python3.8/site-packages/torch/lib/libtorch_python.so)
- source: https://github.com/pytorch/pytorch/issues/13541
  cause: cxx-abi-mismatch
  says:
  - ABI=0
  log: |
    error: undefined reference to `c10::Error::Error(std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > const&, std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > const&, void const*)'
- source: https://github.com/Dao-AILab/flash-attention/issues/680
  cause: cxx-abi-mismatch
  log: |
    Successfully installed flash-attn-2.3.4
    torch 2.1.0, cuda available: True
    Traceback (most recent call last):
      File "/data/app/model.py", line 5, in <module>
    ImportError: /data/env/lib/python3.9/site-packages/flash_attn_2_cuda.cpython-39-x86_64-linux-gnu.so: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocationENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
- source: https://github.com/Dao-AILab/flash-attention/issues/853
  cause: extension-torch-mismatch
  log: |
    torch 2.3.1+cu121
    importing attention backend
    Traceback (most recent call last):
      File "/data/app/serve.py", line 11, in <module>
    ImportError: /data/env/lib/python3.11/site-packages/flash_attn_2_cuda.cpython-311-x86_64-linux-gnu.so: undefined symbol: _ZN3c104cuda9SetDeviceEi
- source: https://github.com/pytorch/pytorch/issues/37577
  cause: illegal-instruction
  log: |
    Program received signal SIGILL, Illegal instruction.
- source: https://github.com/pytorch/pytorch/issues/2714
  cause: illegal-instruction
  log: |
    [1]    122549 illegal hardware instruction (core dumped)  python predict.py
- source: https://github.com/spack/spack/issues/14518
  cause: illegal-instruction
  log: |
    ==> Error: ProcessError: Command exited with status -4:
- source: https://github.com/apache/mxnet/issues/17167
  cause: illegal-instruction
  says:
  - USE_F16C=OFF
  log: |
    Successfully installed mxnet-cu100-1.5.1.post0
    $ python -c "import mxnet"
    illegal instruction (core dumped)
    $ echo $?
    132
- source: https://github.com/spyder-ide/spyder/issues/25216
  cause: numpy-incompatible
  says:
  - numpy<2
  log: |
    AttributeError: _ARRAY_API not found
- source: https://github.com/apache/mxnet/issues/21165
  cause: numpy-incompatible
  says:
  - numpy<1.24
  log: |
    /data/env/lib/python3.8/site-packages/mxnet/numpy/utils.py:37: FutureWarning: In the future `np.bool` will be defined as the corresponding NumPy scalar.
    Traceback (most recent call last):
      File "/data/app/convert.py", line 4, in <module>
      File "/data/env/lib/python3.8/site-packages/mxnet/__init__.py", line 33, in <module>
    AttributeError: module 'numpy' has no attribute 'bool'
- source: https://github.com/pytorch/pytorch/issues/150637
  cause: fp16-gemv-overflow
  log: |
    A = torch.rand(N, N, dtype=torch.float16, device="cpu")
    B = torch.matmul(A, X)
     Allocated tensors for N =  10
     Completed matmul for N =  10
     Allocated tensors for N =  50000
    Segmentation fault (core dumped)
- source: https://github.com/pytorch/pytorch/issues/150637
  cause: fp16-gemv-overflow
  log: |
    torch.matmul matrix x vector, device=cpu
    dtype=torch.float32 shape=(50000, 50000) ok
    dtype=torch.float16 shape=(4096, 4096) ok
    dtype=torch.float16 shape=(50000, 50000)
    Segmentation fault (core dumped)
- source: https://github.com/genn-team/genn/issues/360
  cause: linker-sysroot-mismatch
  log: |
    x86_64-conda_cos6-linux-gnu/bin/ld: MBody1_CODE/librunner.so: undefined reference to `memcpy@GLIBC_2.14'
- source: https://github.com/ContinuumIO/anaconda-issues/issues/5191
  cause: libstdcxx-too-old
  log: |
    /env/lib/libsnappy.so: undefined reference to `operator delete(void*, unsigned long)@CXXABI_1.3.9'
- source: https://github.com/pytorch/audio/issues/3335
  cause: cxx-abi-mismatch
  log: |
    undefined symbol: _ZNK5torch8autograd4Node4nameB5cxx11Ev
- source: https://github.com/pytorch/audio/issues/171
  cause: extension-torch-mismatch
  log: |
    ImportError: audio/_torch_sox.cpython-36m-x86_64-linux-gnu.so:
    undefined symbol: _ZN2at19NonVariableTypeMode10is_enabledEv
- source: https://github.com/RangiLyu/nanodet/issues/547
  cause: extension-torch-mismatch
  log: |
    OSError: /usr/local/lib/python3.8/dist-packages/torchaudio/lib/libtorchaudio.so: undefined symbol: _ZNK3c107SymBool10guard_boolEPKcl
- source: https://github.com/OpenNMT/CTranslate2/issues/1849
  cause: executable-stack
  says:
  - libctranslate2-bc15bf3f.so.4.5.0 asks
  - noexecstack
  log: |
    Traceback (most recent call last):
      File "/env/lib/python3.12/site-packages/ctranslate2/__init__.py", line 21, in <module>
    ImportError: libctranslate2-bc15bf3f.so.4.5.0: cannot enable executable stack as shared object requires: Invalid argument
- source: https://github.com/pytorch/pytorch/issues/2308
  cause: wheel-for-another-python
  log: |
    torch-0.2.0.post1-cp27-cp27m-manylinux1_x86_64.whl is not a supported wheel on this platform.
