"""Plans one recipe or package. That takes finding its source, and the framework or build that it is built on."""
