"""Builds ML frameworks from source. The Python API is `mlkiln.api`."""

__version__ = "0.3.0"
