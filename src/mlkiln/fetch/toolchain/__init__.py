"""Installs compilers, toolkits and libraries into prefixes that builds share."""
