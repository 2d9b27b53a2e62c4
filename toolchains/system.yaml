# What code expects of the system, a bare node lacks, and conda-forge has.
format: 1

# `files` are from the `lib` folders of conda-forge's packages, against which a slow test holds each row.
# `packages` matches the names in Debian, Ubuntu and CentOS: https://packages.debian.org, https://vault.centos.org.
# `is_large`: only a listed package or a framework gets it, and only by linking it. In others it serves a plug-in.
# `is_for_graphics`: code that only names it does not get it, since drawing takes the system's own driver anyway.
libraries:
  - {files: [libGL.so.1], conda: [libgl], is_for_graphics: true,
     packages: 'libgl1(-mesa-glx|-mesa-dev)?|libgl-dev|mesa-libgl(-devel)?'}
  - {files: [libGLX.so.0], conda: [libglx], is_for_graphics: true,
     packages: libglx0}
  - {files: [libEGL.so.1], conda: [libegl], is_for_graphics: true,
     packages: 'libegl1(-mesa|-mesa-dev)?|mesa-libegl'}
  - {files: [libOpenGL.so.0], conda: [libopengl], is_for_graphics: true,
     packages: libopengl0}
  - {files: [libGLESv2.so.2], conda: [libgles], is_for_graphics: true,
     packages: 'libgles2(-mesa|-mesa-dev)?'}
  - {files: [libGLU.so.1], conda: [libglu], is_for_graphics: true,
     packages: 'libglu1(-mesa|-mesa-dev)?|mesa-libglu'}
  - {files: [libglut.so.3], conda: [freeglut], is_for_graphics: true,
     packages: 'freeglut3?(-dev|-devel)?'}
  - {files: [libglfw.so.3], conda: [glfw], is_for_graphics: true,
     packages: 'libglfw3(-dev)?'}
  - files: [libglib-2.0.so.0, libgthread-2.0.so.0, libgobject-2.0.so.0, libgio-2.0.so.0, libgmodule-2.0.so.0]
    conda: [libglib]
    packages: 'libglib2\.0-(0|0t64|dev)|glib2(-devel)?'
  - {files: [libX11.so.6, libX11-xcb.so.1], conda: [xorg-libx11], packages: 'libx11(-6|-dev|-devel|-xcb1)?'}
  - {files: [libxcb.so.1], conda: [libxcb], packages: 'libxcb1?'}
  - {files: [libXext.so.6], conda: [xorg-libxext], packages: 'libxext(6|-dev|-devel)?'}
  - {files: [libXrender.so.1], conda: [xorg-libxrender], packages: 'libxrender(1|-dev|-devel)?'}
  - {files: [libSM.so.6], conda: [xorg-libsm], packages: 'libsm(6|-dev|-devel)?'}
  - {files: [libICE.so.6], conda: [xorg-libice], packages: 'libice(6|-dev|-devel)?'}
  - {files: [libexpat.so.1], conda: [libexpat], packages: 'libexpat1(-dev)?'}
  - {files: [libgomp.so.1], conda: [libgomp, '_openmp_mutex * *_gnu']}  # the second has the name with the .1
  - {files: [libquadmath.so.0, libatomic.so.1], conda: [libgcc]}
  - {files: [libgfortran.so.5], conda: [libgfortran5], packages: libgfortran5}
  - {files: [libgfortran.so.4], conda: [libgfortran4], packages: libgfortran4}
  - {files: [libgfortran.so.3], conda: [libgfortran 3.*], packages: libgfortran3}
  - {files: [libopenblas.so.0], conda: [libopenblas],
     packages: 'libopenblas(0|-base|-dev)|openblas(-devel)?', is_large: true}
  - {files: [libnuma.so.1], conda: [libnuma], packages: 'libnuma(1|-dev)|numactl-(libs|devel)'}
  - {files: [libaio.so.1], conda: [libaio], packages: 'libaio(1|-dev|-devel)?'}
  - {files: [libusb-1.0.so.0], conda: [libusb], packages: 'libusb-1\.0-0(-dev)?|libusbx'}
  - {files: [libsndfile.so.1], conda: [libsndfile], packages: 'libsndfile(1|1-dev|-dev|-devel)?'}
  - {files: [libasound.so.2], conda: [alsa-lib], packages: 'libasound2(-dev)?|alsa-lib(-devel)?'}
  - {files: [libportaudio.so], conda: [portaudio], packages: 'libportaudio2|portaudio(19-dev|-devel)?'}
  - {files: [libfluidsynth.so.3], conda: [fluidsynth], packages: 'fluidsynth|libfluidsynth(\d|-dev)', is_large: true}
  - {files: [libmagic.so.1], conda: [libmagic], packages: 'libmagic(1|-dev)|file-libs'}
  - {files: [libturbojpeg.so.0], conda: [libjpeg-turbo], packages: 'libturbojpeg(0|0-dev)?|turbojpeg'}
  - {files: [libcairo.so.2], conda: [cairo], packages: 'libcairo2(-dev)?|cairo(-devel)?', is_large: true}
  - {files: [libgeos_c.so.1], conda: [geos], packages: 'libgeos-(dev|c1v5)|geos(-devel)?'}
  - {files: [libspatialindex_c.so], conda: [libspatialindex], packages: 'libspatialindex-(dev|c\d)'}
  - {files: [libopenslide.so.1], conda: [openslide],
     packages: 'libopenslide(0|-dev)|openslide(-tools)?', is_large: true}

# Programs that code starts. conda-forge has no espeak and no rubberband.
programs:
  - {conda: [ffmpeg], packages: 'ffmpeg|libav-tools'}
  - {conda: [sox], packages: 'sox(-devel)?|libsox-(dev|fmt-all|fmt-mp3)'}
  - {conda: [lame], packages: lame}
  - {conda: [libflac], packages: flac}
  - {conda: [festival], packages: festival}
  - {conda: [graphviz], packages: 'graphviz(-dev|-devel)?|libgraphviz-dev'}
  - {conda: [imagemagick], packages: 'imagemagick(-devel)?|libmagickwand-dev'}
  - {conda: [ghostscript], packages: ghostscript}
  - {conda: [poppler], packages: poppler-utils}
  - {conda: [tesseract], packages: 'tesseract(-ocr)?'}
  - {conda: [pandoc], packages: pandoc}
  - {conda: [openjdk], packages: 'default-j(re|dk)(-headless)?'}
  - {conda: [openmpi], packages: 'libopenmpi-dev|openmpi(-bin|-devel)?'}
  - {conda: [mpich], packages: 'libmpich-dev|mpich(-devel)?'}

# ffmpeg brings conda-forge's ocl-icd, which looks for drivers only in its own prefix. Python keeps the system's.
left_to_the_system: [libOpenCL]

# C++ libraries of which two releases in one process must not see each other's symbols, and what those have in their
# names. graph_tool/dl_import.py makes its Boost visible to all, and the wheel of rdkit 2024.3.2 then crashes with its own.
kept_apart:
  - {library: libboost_python, symbols: 5boost}
