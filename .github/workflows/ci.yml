name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  # The README's commands, as it gives them for each system.
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os != 'Windows'
        run: make demo test
      - if: runner.os == 'Windows'
        shell: bash
        run: |
          python -m venv .venv
          .venv/Scripts/python -m pip install --editable ".[dev]"
          .venv/Scripts/firth demo
          .venv/Scripts/python -X utf8 -m pytest

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: make lint site
      - run: pipx run build
      - name: Train with the wheel, outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          python -m venv wheel
          wheel/bin/python -m pip install "$GITHUB_WORKSPACE"/dist/*.whl
          wheel/bin/firth demo
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write # trusted publishing, so that no token is stored
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Check that the tag names the version
        run: test -f "dist/firth-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: pypa/gh-action-pypi-publish@release/v1
