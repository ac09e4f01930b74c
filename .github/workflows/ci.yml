name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  fake:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: make test
      - run: make run ARGS="--report report"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: report-fake-${{ matrix.python }}
          path: report

  delivery:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: ./
        with:
          args: --smoke
      - run: docker build --tag podproof . && docker run --rm podproof run --smoke

  kind:
    needs: fake
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        kubernetes: [1.34.11, 1.35.8, 1.36.4, 1.37.0]
        kind: [v0.33.0]
        include:  # Older node images go with an older kind.
          - {kubernetes: 1.29.4, kind: v0.31.0}
          - {kubernetes: 1.31.4, kind: v0.31.0}
          - {kubernetes: 1.33.4, kind: v0.31.0}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: helm/kind-action@v1
        with:
          version: ${{ matrix.kind }}
          install_only: true
      - run: >-
          make kind ARGS="--kind-image kindest/node:v${{ matrix.kubernetes }}
          --fail-on-bugs none --report report"
      - if: matrix.kubernetes == '1.34.11'
        run: >-
          .venv/bin/tox -e explore -- --kind-image kindest/node:v${{ matrix.kubernetes }}
          --strict --seed 1 --scenarios 60 --report report/explore
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: report-kind-${{ matrix.kubernetes }}
          path: report
