# Gates each pull request, and keeps the results of each push to main on a branch of their own.
# To use it in another repository, copy it and change the two lines under `env`.
name: bakeoff

on:
  pull_request:
  push:
    branches: [main]

env:
  # What pip installs: your project, editable, and bakeoff.
  INSTALL: --editable .[numba]
  # The suite and options, as for `bakeoff run`.
  SELECTION: quick --backend numba --backend scipy

permissions:
  contents: read

jobs:
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # This is the pull request merged into its target, so the first parent is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: echo "$INSTALL" | xargs python -m pip install
      - name: Compare
        run: |
          eval "set -- $SELECTION"
          bakeoff compare "$@" --base git:HEAD^1 --markdown "$GITHUB_STEP_SUMMARY" \
            --results "$RUNNER_TEMP/bakeoff" --reports "$RUNNER_TEMP/bakeoff" \
            --junit "$RUNNER_TEMP/bakeoff/junit.xml"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: bakeoff-compare
          path: ${{ runner.temp }}/bakeoff

  history:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      # All commits, to put the runs in order, but only this one's files.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          filter: blob:none
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: echo "$INSTALL" | xargs python -m pip install
      - name: Fetch the earlier results
        run: |
          if [ -n "$(git ls-remote --heads origin bakeoff-results)" ]; then
            git fetch origin bakeoff-results
            git worktree add --detach "$RUNNER_TEMP/results" FETCH_HEAD
          else
            git worktree add --detach "$RUNNER_TEMP/results"
            git -C "$RUNNER_TEMP/results" switch --orphan bakeoff-results
          fi
      - name: Measure
        run: |
          eval "set -- $SELECTION"
          bakeoff run "$@" --results "$RUNNER_TEMP/results" --reports "$RUNNER_TEMP/reports"
      # A run with a failed cell is history too. Each run is a new file, so a rebase never clashes.
      - name: Keep the results
        if: ${{ !cancelled() }}
        run: |
          cd "$RUNNER_TEMP/results"
          export GIT_AUTHOR_NAME=bakeoff GIT_AUTHOR_EMAIL=bakeoff@example.invalid
          export GIT_COMMITTER_NAME=$GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL
          git add --force -- '*.parquet'
          git commit --message "Results of $GITHUB_SHA"
          for _ in 1 2 3 4 5; do
            git push origin HEAD:refs/heads/bakeoff-results && exit
            git pull --rebase origin bakeoff-results
          done
          exit 1
      - name: Show the history
        if: ${{ !cancelled() }}
        run: bakeoff history --results "$RUNNER_TEMP/results" --reports "$RUNNER_TEMP/reports"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: bakeoff-history
          path: ${{ runner.temp }}/reports
