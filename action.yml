name: Agent Notes
description: Check a repository's Agent Notes with `an verify`, and annotate the diff.

inputs:
  base:
    description: The commit that seals are compared with. By default, the one that the pull request or push builds on.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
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
        BASE: ${{ inputs.base }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        ROOT: ${{ inputs.root }}
        SELECT: ${{ inputs.select }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then git fetch --quiet --no-tags --unshallow; fi
        source "$GITHUB_ACTION_PATH/templates/ci/base.sh"
        PYTHONPATH="$RUNNER_TEMP/agent-notes" "$PYTHON" -P -m agent_notes verify --format github --base "$BASE" --root "$ROOT" --select "$SELECT"
