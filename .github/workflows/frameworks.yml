# Builds what the tests cannot: frameworks from upstream's own sources, with NVIDIA's installers.
name: frameworks

on:
  schedule:
    - cron: "17 2 * * 6"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {recipe: mxnet-cu102, arch: P100, driver: "440.33.01"}
          - {recipe: pytorch-1.5, arch: GTX1080Ti, driver: "410.48"}  # CUDA 10.0
          - {recipe: pytorch-2.6, arch: P100, driver: "550.54.15"}
    uses: ./.github/workflows/framework.yml
    with:
      recipe: ${{ matrix.recipe }}
      arch: ${{ matrix.arch }}
      driver: ${{ matrix.driver }}
