# One build for CentOS 7, in up to three stretches: a hosted runner ends a job after six hours.
# What it carries between them takes several GB, which is over the artifact limit of a private repository's free plan.
name: framework

on:
  workflow_call:
    inputs:
      recipe: {type: string, required: true}
      arch: {type: string, required: true}
      driver: {type: string, required: true}

permissions:
  contents: read

jobs:
  stretch:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    strategy:
      max-parallel: 1  # each goes on from the one before, in whatever order they start
      matrix:
        stretch: [1, 2, 3]
    env:
      MLKILN_HOME: /mnt/kiln/home
      RECIPE: ${{ inputs.recipe }}
      ARCH: ${{ inputs.arch }}
      DRIVER: ${{ inputs.driver }}
    steps:
      - uses: actions/checkout@v5
      - name: Make room
        run: |
          sudo rm -rf /usr/local/lib/android /usr/share/dotnet /opt/ghc
          sudo install -d -o "$USER" /mnt/kiln
          df -h /mnt/kiln  # only 14 GB is promised; mlkiln stops at once if there is less than the plan needs
      - uses: actions/download-artifact@v7
        with:
          pattern: carried-${{ inputs.recipe }}  # a pattern may match nothing, as in the first stretch
          merge-multiple: true
          path: /mnt/kiln/carried
      - run: >-
          .ci/stretch 310m /mnt/kiln/carried --recipe "$RECIPE" --arch "$ARCH" --driver "$DRIVER" --glibc 2.17
          --cuda-provider runfile --accept-licenses --out out
      - uses: actions/upload-artifact@v6
        with:
          name: carried-${{ inputs.recipe }}
          path: /mnt/kiln/carried
          overwrite: true
          compression-level: 0
          retention-days: 2
      # The lock, the logs and the report.
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: report-${{ inputs.recipe }}-${{ matrix.stretch }}
          path: |
            out/*.*
            !out/*.whl
          if-no-files-found: ignore

  finished:
    needs: stretch
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: carried-${{ inputs.recipe }}
      - run: test -e finished
