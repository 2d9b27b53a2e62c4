# The tests that are too long for each push: other toolkits, official wheels and real framework sources.
name: slow

on:
  schedule:
    - cron: "43 1 * * 3"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        # One runner for each, since a runner's disk does not hold all of their downloads.
        part: [audit, fetch, environment, workflows, shipped_recipes, rest]
    container:
      image: "debian:12"
      options: --privileged
      volumes: ["/mnt:/large"]
    env:
      TMPDIR: /large
      PART: ${{ matrix.part }}
    steps:
      - run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates curl g++ git openssl procps python3 python3-venv
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0  # the tests of stored data check out earlier releases
      - run: .ci/slow "$PART"
