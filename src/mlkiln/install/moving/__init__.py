"""Makes an installation work at another path.

Each installation has a copy of this package, which its own Python runs. So it runs on 3.6, and imports nothing of
mlkiln but `activation` and `glibc_hook`.
"""
