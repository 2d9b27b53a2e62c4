"""The cache of built wheels, which builds and environments share, and which a lab can share in turn."""
