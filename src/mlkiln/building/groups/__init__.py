"""Groups are a unity build: several source files share one compiler run, which reads their common headers once.

outline.py scans a file for the names that it declares, forming.py chooses the groups from those outlines, and
group_launcher.py compiles a group.
"""
