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
          python -m pip install "${AN_SOURCE:?Set the repository variable AN_SOURCE to git+ and the URL of Agent Notes}"
      - name: Verify the notes
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
          PULL_HEAD: ${{ github.event.pull_request.head.sha }}
          BEFORE: ${{ github.event.before }}
          REF: ${{ github.ref }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          @base
          @review --format markdown --base "$BASE" >> "${GITHUB_STEP_SUMMARY:-/dev/stderr}" || true
          @review --format github --base "$BASE" || true
          @verify --format github --base "$BASE"
