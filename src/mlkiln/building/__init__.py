"""Runs a lock: lays out a build tree, and takes it through each stage."""
