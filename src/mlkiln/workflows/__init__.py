"""What the commands do from start to end: planning, building, Slurm jobs, installing and cleaning."""
