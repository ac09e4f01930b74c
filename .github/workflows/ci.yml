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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make test
      - run: make run ARGS="--report report"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report-fake-${{ matrix.python }}
          path: report

  kind:
    needs: fake
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        kubernetes: [1.29.4, 1.31.4, 1.33.4, 1.34.3]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: helm/kind-action@v1
        with:
          version: v0.31.0
          install_only: true
      - run: >-
          make kind ARGS="--kind-image kindest/node:v${{ matrix.kubernetes }}
          --known-failures known-failures.yaml --report report"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report-kind-${{ matrix.kubernetes }}
          path: report
