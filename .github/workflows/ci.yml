name: ci

on: [push, pull_request]

permissions:
  contents: read

jobs:
  lint-and-test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # Debian, for its CUDA and source packages. The tests make user namespaces, which a plain container may not.
    container: {image: "debian:12", options: --privileged}
    steps:
      - run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates curl g++ git openssl procps python3 python3-venv
      - uses: actions/checkout@v5
      - run: .ci/run
      # The result and the duration of each test.
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: tests
          path: dist/tests.xml
          if-no-files-found: ignore
