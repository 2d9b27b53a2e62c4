# What conda-forge supplies for the host side of a build.

gcc: ["7.5", "8.5", "9.5", "10.4", "11.4", "12.4", "13.4", "14.4", "15.3"]
sysroots: ["2.17", "2.28"]
# The first is never a matter of choice: it is taken only when it is named, or when something has wheels for no other.
python: ["3.6", "3.7", "3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14"]

# A step's PATH has no system folder, so even the shell utilities come from here.
tools: [ccache, patch, patchelf, bash, coreutils, sed, grep, gawk, findutils, make]
