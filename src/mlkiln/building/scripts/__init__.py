"""Scripts that are copied into a build tree and run there by themselves. They import nothing of mlkiln."""
