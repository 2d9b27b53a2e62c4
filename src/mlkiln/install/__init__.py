"""Installs a finished build or a locked environment into a folder that needs nothing from MLKILN_HOME."""
