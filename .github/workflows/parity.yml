name: Weekly parity

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  suite:
    name: R ${{ matrix.r }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - r: "4.5"
            pins: --constraint constraints.txt
          - r: latest
            pins: --upgrade
    env:
      R_SPEC: ${{ matrix.r }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
          pip install ${{ matrix.pins }} .

      # The baseline is the last run that passed. A run that fails is not saved, so it keeps
      # failing until somebody looks. To accept a change, delete the cache.
      - uses: actions/cache/restore@v4
        with:
          path: baseline
          key: baseline-${{ matrix.r }}-${{ github.run_id }}
          restore-keys: baseline-${{ matrix.r }}-
      - name: Compare with R
        run: |
          arguments=(--r "$R_SPEC" --out suite --junit junit.xml)
          if [ -f baseline/evidence.json ]; then arguments+=(--baseline baseline); fi
          parity suite "${arguments[@]}"
          mkdir -p baseline
          cp suite/evidence.json baseline/
      - uses: actions/cache/save@v4
        with:
          path: baseline
          key: baseline-${{ matrix.r }}-${{ github.run_id }}

      - name: Summarise
        if: ${{ !cancelled() && hashFiles('suite/summary.md') != '' }}
        run: cat suite/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: parity-${{ matrix.r }}
          path: |
            suite
            junit.xml
