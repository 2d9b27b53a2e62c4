"""What a package's source says of itself, and the recipe that follows from that. None of the source is run."""
