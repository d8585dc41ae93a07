name: @name

on:
  pull_request:
  merge_group:
  push:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  @name:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Agent Notes
        env:
          AN_SOURCE: @source
        run: |
          python -P -m pip install "${AN_SOURCE:?Set the repository variable AN_SOURCE to git+ and the URL of Agent Notes}"
      - id: cache
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/an-cache/agent-notes
          key: @name-${{ runner.os }}-${{ github.sha }}
          restore-keys: @name-${{ runner.os }}-
      - name: Verify the notes
        env:
          XDG_CACHE_HOME: ${{ runner.temp }}/an-cache
        run: |
          @review --ci --format markdown >> "${GITHUB_STEP_SUMMARY:-/dev/stderr}" || true
          @review --ci --format github || true
          rm -f "$XDG_CACHE_HOME"/agent-notes/*.verdicts # A judge's answers stay out of the shared cache.
          @verify --ci --format github
      - if: ${{ !cancelled() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/an-cache/agent-notes
          key: ${{ steps.cache.outputs.cache-primary-key }}
