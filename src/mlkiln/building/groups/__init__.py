"""Several source files in one compiler run, which then reads their common headers once."""
