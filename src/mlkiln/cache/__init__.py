"""What mlkiln keeps for later runs: built wheels, and freeing the room that MLKILN_HOME takes."""
