"""Takes one lock through the stages of a build, to a published output folder."""
