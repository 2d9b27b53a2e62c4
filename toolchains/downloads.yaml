# The files that the providers download.

# By toolkit and part. Checksums are those of Debian's signed package lists. A part that is not named here is all in
# nvidia-cuda-dev, which holds every header and stub.
debian:
  "11.2":
    compiler:
      - file: nvidia-cuda-toolkit_11.2.2-3+deb11u3_amd64.deb
        sha256: d6dda1647ca72d6c5f601b21355c631aba9849ae99cc3cfa14a7e6796eae4cb8
        suite: bullseye
      - file: nvidia-cuda-dev_11.2.2-3+deb11u3_amd64.deb
        sha256: 412b4900e53de43f020a8d0d362f68576f8ac5433d132a3de9d2d303d67f3a96
        suite: bullseye
      - file: libcudart11.0_11.2.152~11.2.2-3+deb11u3_amd64.deb
        sha256: 7d4904886b6bc32ab07a18a7372505ff12ac7053e06e4a6880d64312f85de2d1
        suite: bullseye
      - file: libthrust-dev_1.11.0-1_all.deb
        sha256: b7c6031cab5138fe0881438f02f6811c18e8f977e1b61363ce0cb2c91a6ca0aa
        suite: bullseye
        source: libthrust
      - file: libcub-dev_1.11.0-1_all.deb
        sha256: b02f0a2ccb072c1095356bbbc68d77cf2577f54011321081e844eb8f08959225
        suite: bullseye
        source: cub
    nvrtc:
      - file: libnvrtc11.2_11.2.152~11.2.2-3+deb11u3_amd64.deb
        sha256: 335b32bb91ff2ec5a2bfa6c336d8626d61f62ca8e1cd9fa554d1a899d4ccf8b7
        suite: bullseye
    nvtx:
      - file: libnvtoolsext1_11.2.152~11.2.2-3+deb11u3_amd64.deb
        sha256: 2b5d689c8fac64116141e758a443c43f7017fc763ee0af38ef6c6d99f85d4d7e
        suite: bullseye
    nvml:
      - file: libnvidia-ml-dev_11.2.152~11.2.2-3+deb11u3_amd64.deb
        sha256: ec14ff68f515ca1d067786fe21042eedb76fc5e996e10ab760ddb3874c3913ea
        suite: bullseye
    cublas:
      - &libcublas11-bullseye
        file: libcublas11_11.4.1.1043~11.2.2-3+deb11u3_amd64.deb
        sha256: d03497137e46fcda0fb5fb9693e14d0dc54564666f3c2be0ce4ccaeab9625928
        suite: bullseye
      - &libcublaslt11-bullseye
        file: libcublaslt11_11.4.1.1043~11.2.2-3+deb11u3_amd64.deb
        sha256: c0af95904f379643457322c4849abbe83f42e387c500407c09dcc54e7e216f21
        suite: bullseye
    cufft:
      - file: libcufft10_11.1.1+~10.4.1.152~11.2.2-3+deb11u3_amd64.deb
        sha256: 6df2d11d48cd7db12b5b71c2f70ec27fced2edc258b7572f627302b7842b6531
        suite: bullseye
      - file: libcufftw10_11.1.1+~10.4.1.152~11.2.2-3+deb11u3_amd64.deb
        sha256: 2ec257a14cb5312b8c692ed9d9d1467c29c1298ab7252cef41ba1a7d133bdcd9
        suite: bullseye
    curand:
      - file: libcurand10_11.1.1+~10.2.3.152~11.2.2-3+deb11u3_amd64.deb
        sha256: aa53a9819b6e9278ecdf2f4aafe902ef586df29786a2184bc33473760d8b06ae
        suite: bullseye
    cusolver:
      - file: libcusolver11_11.1.1+~11.1.0.152~11.2.2-3+deb11u3_amd64.deb
        sha256: a0aff6e3a9285ea14ad25472a804390eb6be3a6fbf2af95fea89611521fdc3ed
        suite: bullseye
      - *libcublas11-bullseye
      - *libcublaslt11-bullseye
    cusparse:
      - file: libcusparse11_11.4.1.1152~11.2.2-3+deb11u3_amd64.deb
        sha256: 1c4921ea9b995cd6a2f1dbff534a0fa1bc38e2aece5415654153013b2287494e
        suite: bullseye
  "11.8":
    compiler:
      - file: nvidia-cuda-toolkit_11.8.89~11.8.0-5~deb12u1_amd64.deb
        sha256: d1156026e704fe0368b6295db06224ed00a727966fb13454f34e3f3102db0457
        suite: bookworm
      - file: nvidia-cuda-dev_11.8.89~11.8.0-5~deb12u1_amd64.deb
        sha256: dc63bf2fb94aaaf903e9bad0c35f631266077d016b34329ec7af456bd7fed5ec
        suite: bookworm
      - file: libcudart11.0_11.8.89~11.8.0-5~deb12u1_amd64.deb
        sha256: 6c0e4052f5cb7ffcd70989110ed51af7c506ff7dc60d49900ae316ac9abaee29
        suite: bookworm
      - file: libthrust-dev_1.17.2-2_all.deb
        sha256: 6dfec6791b9e7de6fa556555c9295ccab79efbf02793f78330c818cd84c260ff
        suite: bookworm
        source: libthrust
      - file: libcub-dev_1.17.2-2_all.deb
        sha256: 4a45bb1201d1cb96606574a3175d7bbed8a18f502e5ec679a0684835b74239a0
        suite: bookworm
        source: cub
      - file: libcu++-dev_1.8.1-2_all.deb
        sha256: 76b27664a8b8c67b660c23056fe838080a8c6bf8725154805676f12d672b31c0
        suite: bookworm
        source: libcudacxx
    nvrtc:
      - file: libnvrtc11.2_11.8.89~11.8.0-5~deb12u1_amd64.deb
        sha256: 051b70a3d8737eae470b4158e234cf112c803f631b2c77ae60a24a1146309c22
        suite: bookworm
      - file: libnvrtc-builtins11.8_11.8.89~11.8.0-5~deb12u1_amd64.deb
        sha256: e446e112c304b86a35925bea6a3991a866a29736fac261adb218ec29efb49bb8
        suite: bookworm
    nvtx:
      - file: libnvtoolsext1_11.8.86~11.8.0-5~deb12u1_amd64.deb
        sha256: 06cd28ce55e73d9d7a1b0634a2204f848a3e12749bafe999754b233c7125890c
        suite: bookworm
    nvml:
      - file: libnvidia-ml-dev_11.8.86~11.8.0-5~deb12u1_amd64.deb
        sha256: de7f0cd8093d3f91cec69ca6ef15ccf577f2ba6538f623f7300f3d5bb0b3a34f
        suite: bookworm
    cublas:
      - &libcublas11-bookworm
        file: libcublas11_11.11.3.6~11.8.0-5~deb12u1_amd64.deb
        sha256: 3d995cec30df45e0c6bbd9cbd4fefa1a0635294077066f81ecfa9ee92a49d144
        suite: bookworm
      - &libcublaslt11-bookworm
        file: libcublaslt11_11.11.3.6~11.8.0-5~deb12u1_amd64.deb
        sha256: 078aa59e43c8d8c58b816160c37391913c78c23185f81a98ee29bbdddf6d04a7
        suite: bookworm
    cufft:
      - file: libcufft10_11.1.1+~10.9.0.58~11.8.0-5~deb12u1_amd64.deb
        sha256: aa7b44341017ae9791213d58b1368137302b9c6f5690d62a3c8c77a21dbddff5
        suite: bookworm
      - file: libcufftw10_11.1.1+~10.9.0.58~11.8.0-5~deb12u1_amd64.deb
        sha256: 29f66dd9cd8bdc1fb96ba61c926586ec1c93ee80de2c669eccd85da82ef2a879
        suite: bookworm
    curand:
      - file: libcurand10_11.1.1+~10.3.0.86~11.8.0-5~deb12u1_amd64.deb
        sha256: 34fae1f33456a830ab9fc8c9e631b2d4e11cdb61f8c5af6f7904d05e3eb83747
        suite: bookworm
    cusolver:
      - file: libcusolver11_11.4.1.48~11.8.0-5~deb12u1_amd64.deb
        sha256: bfa18e7385c0e04f98a45c9a8c4eb3ceaf9d5846a75e6933653aef43f8974fd0
        suite: bookworm
      - *libcublas11-bookworm
      - *libcublaslt11-bookworm
    cusparse:
      - file: libcusparse11_11.7.5.86~11.8.0-5~deb12u1_amd64.deb
        sha256: 3f7c2472f8367d62bdfc693ba8e764be648ed1a01644b89f3e09d7688f7161b2
        suite: bookworm

# NVIDIA's own files. Addresses and checksums are those of Spack's cuda and cudnn packages (spack-packages, commits
# 076d9429 and 355cd59c); the address of cuDNN 8.7 is that of nixpkgs.
runfiles:
  "9.2":
    url: https://developer.nvidia.com/compute/cuda/9.2/Prod/local_installers/cuda_9.2.88_396.26_linux
    sha256: 8d02cc2a82f35b456d447df463148ac4cc823891be8820948109ad6186f2667c
  "10.0":
    url: https://developer.nvidia.com/compute/cuda/10.0/Prod/local_installers/cuda_10.0.130_410.48_linux
    sha256: 92351f0e4346694d0fcb4ea1539856c9eb82060c25654463bfd8574ec35ee39a
  "10.1":
    url: https://developer.download.nvidia.com/compute/cuda/10.1/Prod/local_installers/cuda_10.1.243_418.87.00_linux.run
    sha256: e7c22dc21278eb1b82f34a60ad7640b41ad3943d929bebda3008b72536855d31
  "10.2":
    url: https://developer.download.nvidia.com/compute/cuda/10.2/Prod/local_installers/cuda_10.2.89_440.33.01_linux.run
    sha256: 560d07fdcf4a46717f2242948cd4f92c5f9b6fc7eae10dd996614da913d5ca11
  "11.0":
    url: https://developer.download.nvidia.com/compute/cuda/11.0.3/local_installers/cuda_11.0.3_450.51.06_linux.run
    sha256: b079c4e408adf88c3f1ffb8418a97dc4227c37935676b4bf4ca0beec6c328cc0
  "11.1":
    url: https://developer.download.nvidia.com/compute/cuda/11.1.1/local_installers/cuda_11.1.1_455.32.00_linux.run
    sha256: 3eae6727086024925ebbcef3e9a45ad379d8490768fd00f9c2d8b6fd9cd8dd8f
  "11.2":
    url: https://developer.download.nvidia.com/compute/cuda/11.2.2/local_installers/cuda_11.2.2_460.32.03_linux.run
    sha256: 0a2e477224af7f6003b49edfd2bfee07667a8148fe3627cfd2765f6ad72fa19d
  "11.3":
    url: https://developer.download.nvidia.com/compute/cuda/11.3.1/local_installers/cuda_11.3.1_465.19.01_linux.run
    sha256: ad93ea98efced35855c58d3a0fc326377c60917cb3e8c017d3e6d88819bf2934
  "11.4":
    url: https://developer.download.nvidia.com/compute/cuda/11.4.4/local_installers/cuda_11.4.4_470.82.01_linux.run
    sha256: 44545a7abb4b66dfc201dcad787b5e8352e5b7ddf3e3cc5b2e9177af419c25c8
  "11.5":
    url: https://developer.download.nvidia.com/compute/cuda/11.5.2/local_installers/cuda_11.5.2_495.29.05_linux.run
    sha256: 74959abf02bcba526f0a3aae322c7641b25da040ccd6236d07038f81997b73a6
  "11.6":
    url: https://developer.download.nvidia.com/compute/cuda/11.6.2/local_installers/cuda_11.6.2_510.47.03_linux.run
    sha256: 99b7a73dcc52a52cef4c1fceb4a60c3015ac9b6404082c1677d9efdaba1d4593
  "11.7":
    url: https://developer.download.nvidia.com/compute/cuda/11.7.1/local_installers/cuda_11.7.1_515.65.01_linux.run
    sha256: 52286a29706549b7d0feeb0e7e3eca1b15287c436a69fa880ad385b1be3e04db
  "11.8":
    url: https://developer.download.nvidia.com/compute/cuda/11.8.0/local_installers/cuda_11.8.0_520.61.05_linux.run
    sha256: 9223c4af3aebe4a7bbed9abd9b163b03a1b34b855fbc2b4a0d1b706ac09a5a16
  "12.0":
    url: https://developer.download.nvidia.com/compute/cuda/12.0.1/local_installers/cuda_12.0.1_525.85.12_linux.run
    sha256: 1b205a06272f1463f477276fdab903f3f666917c068e520738001e69c7a1875b
  "12.1":
    url: https://developer.download.nvidia.com/compute/cuda/12.1.1/local_installers/cuda_12.1.1_530.30.02_linux.run
    sha256: d74022d41d80105319dfa21beea39b77a5b9919539c0487a05caaf2446d6a70e
  "12.2":
    url: https://developer.download.nvidia.com/compute/cuda/12.2.2/local_installers/cuda_12.2.2_535.104.05_linux.run
    sha256: 2b39aae3e7618d9f59a3c8fa1f1bc61f29c0b0e0df75fb05076badb352952ef2
  "12.3":
    url: https://developer.download.nvidia.com/compute/cuda/12.3.2/local_installers/cuda_12.3.2_545.23.08_linux.run
    sha256: 24b2afc9f770d8cf43d6fa7adc2ebfd47c4084db01bdda1ce3ce0a4d493ba65b
  "12.4":
    url: https://developer.download.nvidia.com/compute/cuda/12.4.1/local_installers/cuda_12.4.1_550.54.15_linux.run
    sha256: 367d2299b3a4588ab487a6d27276ca5d9ead6e394904f18bccb9e12433b9c4fb
  "12.5":
    url: https://developer.download.nvidia.com/compute/cuda/12.5.1/local_installers/cuda_12.5.1_555.42.06_linux.run
    sha256: b5e0a779e089c86610051141c4cf498beef431858ec63398107391727ecbdb04
  "12.6":
    url: https://developer.download.nvidia.com/compute/cuda/12.6.3/local_installers/cuda_12.6.3_560.35.05_linux.run
    sha256: 81d60e48044796d7883aa8a049afe6501b843f2c45639b3703b2378de30d55d3
  "12.8":
    url: https://developer.download.nvidia.com/compute/cuda/12.8.1/local_installers/cuda_12.8.1_570.124.06_linux.run
    sha256: 228f6bcaf5b7618d032939f431914fc92d0e5ed39ebe37098a24502f26a19797
  "12.9":
    url: https://developer.download.nvidia.com/compute/cuda/12.9.1/local_installers/cuda_12.9.1_575.57.08_linux.run
    sha256: 0f6d806ddd87230d2adbe8a6006a9d20144fdbda9de2d6acc677daa5d036417a
  "13.0":
    url: https://developer.download.nvidia.com/compute/cuda/13.0.2/local_installers/cuda_13.0.2_580.95.05_linux.run
    sha256: 81a5d0d0870ba2022efb0a531dcc60adbdc2bbff7b3ef19d6fd6d8105406c775
  "13.1":
    url: https://developer.download.nvidia.com/compute/cuda/13.1.2/local_installers/cuda_13.1.2_590.48.01_linux.run
    sha256: ad7d50d49898ea1a24518bb9c0c154f73eef3a1b3de22a05b5e3c907dbac4c1b
  "13.2":
    url: https://developer.download.nvidia.com/compute/cuda/13.2.1/local_installers/cuda_13.2.1_595.58.03_linux.run
    sha256: 5514a3fe7bcea92b25073c7c100c3e64e7961a7e1dbad6955adb8b59806053f0
  "13.3":
    url: https://developer.download.nvidia.com/compute/cuda/13.3.1/local_installers/cuda_13.3.1_610.43.02_linux.run
    sha256: 9f98ec1f6c950401041d3f1308e221f0d5db8771a8e10569001b64caaee31a92
  "13.4":
    url: https://developer.download.nvidia.com/compute/cuda/13.4.2/local_installers/cuda_13.4.2_linux.run
    sha256: 528ab064b61c7620d1620c1f331f30712409f0bdf4b8ed775f872eef96688dbd

# NVIDIA's own packages on PyPI, for the releases that conda-forge lacks. Keyed as the archives are.
wheels:
  cudnn:
    "8.7.0":
      "11":
        file: nvidia_cudnn_cu11-8.7.0.84-py3-none-manylinux1_x86_64.whl
        sha256: b3e062498fbbb1c1930435a6a454c1b41c903e1e65b7063bd2b4021e8285408e
    "9.2.0":
      "12":
        file: nvidia_cudnn_cu12-9.2.0.82-py3-none-manylinux2014_x86_64.whl
        sha256: 2fd60065ad635e00a10e6dc151905dd8110ccdc926c9a26104d29d467d3ee8b0

# By library, its version, and the toolkits that the file is for.
archives:
  cudnn:
    "7.6.5":
      "9.2":
        url: https://developer.download.nvidia.com/compute/redist/cudnn/v7.6.5/cudnn-9.2-linux-x64-v7.6.5.32.tgz
        sha256: a2a2c7a8ba7b16d323b651766ee37dcfdbc2b50d920f73f8fde85005424960e4
      "10.0":
        url: https://developer.download.nvidia.com/compute/redist/cudnn/v7.6.5/cudnn-10.0-linux-x64-v7.6.5.32.tgz
        sha256: 28355e395f0b2b93ac2c83b61360b35ba6cd0377e44e78be197b6b61b4b492ba
      "10.1":
        url: https://developer.download.nvidia.com/compute/redist/cudnn/v7.6.5/cudnn-10.1-linux-x64-v7.6.5.32.tgz
        sha256: 7eaec8039a2c30ab0bc758d303588767693def6bf49b22485a2c00bf2e136cb3
      "10.2":
        url: https://developer.download.nvidia.com/compute/redist/cudnn/v7.6.5/cudnn-10.2-linux-x64-v7.6.5.32.tgz
        sha256: 600267f2caaed2fd58eb214ba669d8ea35f396a7d19b94822e6b36f9f7088c20
    "8.7.0":
      "11":
        url: https://developer.download.nvidia.com/compute/cudnn/redist/cudnn/linux-x86_64/cudnn-linux-x86_64-8.7.0.84_cuda11-archive.tar.xz
        sha256: 976c4cba7233c97ae74006afab5172976300ba40f5b250a21f8cf71f59c9f76d
    "8.9.7":
      "11":
        url: https://developer.download.nvidia.com/compute/cudnn/redist/cudnn/linux-x86_64/cudnn-linux-x86_64-8.9.7.29_cuda11-archive.tar.xz
        sha256: a3e2509028cecda0117ce5a0f42106346e82e86d390f4bb9475afc976c77402e
      "12":
        url: https://developer.download.nvidia.com/compute/cudnn/redist/cudnn/linux-x86_64/cudnn-linux-x86_64-8.9.7.29_cuda12-archive.tar.xz
        sha256: 475333625c7e42a7af3ca0b2f7506a106e30c93b1aa0081cd9c13efb6e21e3bb
    "9.2.0":
      "12":
        url: https://developer.download.nvidia.com/compute/cudnn/redist/cudnn/linux-x86_64/cudnn-linux-x86_64-9.2.0.82_cuda12-archive.tar.xz
        sha256: 1362b4d437e37e92c9814c3b4065db5106c2e03268e22275a5869e968cee7aa8
    "9.10.2":
      "12":
        url: https://developer.download.nvidia.com/compute/cudnn/redist/cudnn/linux-x86_64/cudnn-linux-x86_64-9.10.2.21_cuda12-archive.tar.xz
        sha256: d0defcbc4c6dad711ff4cb66d254036a300c9071b07c7b64199aacab534313c1
