# Copy this to .github/workflows/wheels.yml, in a repository that has mlkiln as a submodule in vendor/mlkiln.
name: wheels

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  wheel:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: p100-centos7, arch: P100, driver: "550.54.15", glibc: "2.17"}
          - {name: a100-rocky8, arch: A100, driver: "535.104.05", glibc: "2.28"}
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: ./vendor/mlkiln
        with:
          recipe: hello-cuda
          arch: ${{ matrix.arch }}
          driver: ${{ matrix.driver }}
          glibc: ${{ matrix.glibc }}
          python: "3.11"
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: dist/mlkiln
