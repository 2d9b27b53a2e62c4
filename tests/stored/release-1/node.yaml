# A target profile for mlkiln: give it as --target.
format: 1
gpus: []
glibc: "2.36"             # from the running C library
glibcxx: "3.4.30"         # from /usr/lib/x86_64-linux-gnu/libstdc++.so.6
cpu: "x86_64_v4"          # from /proc/cpuinfo
