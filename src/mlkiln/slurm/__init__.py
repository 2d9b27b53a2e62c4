"""Runs a build as Slurm jobs: what they ask for, their scripts, and following them."""
