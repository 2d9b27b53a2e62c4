"""From a list of packages to the plan and the lock of an environment for the target."""
