name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "23 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the tests of stored data run the last release
          persist-credentials: false
      - name: Make room for the packages
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Lint and test
        run: sudo .ci/run
      - name: Run the slow tests
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: sudo scripts/test -m slow --leave-none-out

  windows:
    runs-on: windows-2025
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install, train, prove and export
        run: py scripts\test_on_windows.py
