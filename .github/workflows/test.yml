name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: rustup default 1.95

      - name: Every check and test, the window's too
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          scripts/test

      - name: Build, and the tests that need no Linux
        if: runner.os != 'Linux'
        shell: bash
        run: |
          cargo clippy --locked --workspace --all-targets -- -D warnings
          cargo build --locked --workspace
          cargo test --locked --workspace --no-fail-fast
          npm test --prefix ui
