name: Agent Notes
description: Check a repository's Agent Notes with `an verify`, annotate the diff, and put `an review` in the job summary.

inputs:
  base:
    description: The commit that seals are compared with. If empty, the one that the change builds on.
    default: ""
  root:
    description: The project's root.
    default: .
  select:
    description: Only these rules or gates, with commas between them.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Agent Notes
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m pip install --quiet --target "$RUNNER_TEMP/agent-notes" "$GITHUB_ACTION_PATH"
    - name: Verify the notes
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ inputs.base || github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        GIVEN_BASE: ${{ inputs.base }}
        BEFORE: ${{ github.event.before }}
        REF: ${{ github.ref }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        ROOT: ${{ inputs.root }}
        SELECT: ${{ inputs.select }}
      run: |
        cd -- "${ROOT:-.}" # The repository itself may be checked out below the workspace.
        [ -z "$GIVEN_BASE" ] || PULL_HEAD=
        source "$GITHUB_ACTION_PATH/templates/ci/base.sh"
        an() { PYTHONPATH="$RUNNER_TEMP/agent-notes" "$PYTHON" -P -m agent_notes "$@"; }
        an review --format markdown --base "$BASE" --root . >> "${GITHUB_STEP_SUMMARY:-/dev/stderr}" || true
        an review --format github --base "$BASE" --root . || true
        an verify --format github --base "$BASE" --root . --select "$SELECT"
