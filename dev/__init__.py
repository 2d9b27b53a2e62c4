"""What only a checkout has: the commands for contributors, and the generator of the reference."""
