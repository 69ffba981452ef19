name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - name: Install what the checkout and micromamba need
        run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates curl bzip2 git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Run all checks
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          bash .ci/run
