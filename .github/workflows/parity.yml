name: Weekly parity

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      accept:
        description: Accept what has moved, and start a new baseline
        type: boolean

permissions:
  actions: read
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
      # failing until somebody looks. It is an artifact because a cache expires after a week.
      - name: Fetch the baseline
        if: ${{ !inputs.accept }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=baseline-$R_SPEC" --jq '
            [.artifacts[] | select(.expired | not) | .workflow_run
              | select(.head_repository_id == .repository_id and .head_branch == env.GITHUB_REF_NAME)
              | .id] | max // empty')
          if [ -n "$run" ]; then
            gh run download "$run" --name "baseline-$R_SPEC" --dir baseline
          else
            echo "::warning::No earlier run has passed, so drift is not checked."
          fi
      - name: Compare with R
        run: |
          arguments=(--r "$R_SPEC" --out suite --junit junit.xml)
          if [ -f baseline/evidence.json ]; then arguments+=(--baseline baseline); fi
          parity suite "${arguments[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: baseline-${{ matrix.r }}
          path: suite/evidence.json
          overwrite: true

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
