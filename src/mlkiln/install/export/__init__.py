"""Writes what an installation holds in the formats of pip and uv."""
