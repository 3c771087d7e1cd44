# Builds what a release offers, with the scripts that .ci/run and scripts/release use. It publishes nothing: each
# job leaves an artifact. It has been checked with actionlint, and has never run.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  site:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: scripts/build-web site
      # In the form that actions/deploy-pages takes.
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
          retention-days: 30

  wheel:
    strategy:
      fail-fast: false
      matrix:
        # A Linux wheel needs the C library that it was built with, or a newer one.
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-14, windows-2022]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python/build-wheel wheels --release
      - name: Play a frame with it
        working-directory: wheels
        run: |
          python -m pip install ./*.whl
          python -c 'import numpy, roshambot; roshambot.Robot().step(numpy.zeros((48, 64), numpy.uint8), 0)'
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.system }}
          path: wheels

  debian:
    runs-on: ubuntu-24.04
    # The package depends on the OpenCV and FFmpeg of the system that builds it.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: packaging/build-deb
      - uses: actions/upload-artifact@v4
        with:
          name: debian
          path: target/debian/*.deb
