"""From a list of packages to a working environment for the target: choosing, pinning, installing and checking."""
