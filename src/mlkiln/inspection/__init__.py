"""Reads wheels and installed packages, and judges them for a target. None of their code is run."""
