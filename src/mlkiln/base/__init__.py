"""What any part may use: errors, files, processes, documents and settings. Nothing here knows of GPUs."""
