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
        # The caller's later steps keep their own Python. This also leaves out LD_LIBRARY_PATH, without which
        # this one cannot find its library in a container, so each of our steps sets that for itself.
        update-environment: false
    - id: install
      name: Install Agent Notes
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        ROOT: ${{ inputs.root }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -P -m pip install --quiet --target "$RUNNER_TEMP/agent-notes" "$GITHUB_ACTION_PATH"
        # Each root has its own cache. A key cannot hold every character that a path can.
        echo "project=$(printf %s "$ROOT" | cksum | cut -d ' ' -f 1)" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/an-cache/agent-notes
        key: agent-notes-${{ steps.install.outputs.project }}-${{ runner.os }}-${{ github.sha }}
        restore-keys: agent-notes-${{ steps.install.outputs.project }}-${{ runner.os }}-
    - name: Verify the notes
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        XDG_CACHE_HOME: ${{ runner.temp }}/an-cache
        BASE: ${{ inputs.base }}
        ROOT: ${{ inputs.root }}
        SELECT: ${{ inputs.select }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        an() { PYTHONPATH="$RUNNER_TEMP/agent-notes" "$PYTHON" -P -m agent_notes "$@" --root "${ROOT:-.}"; }
        an review --ci --base "$BASE" --format markdown >> "${GITHUB_STEP_SUMMARY:-/dev/stderr}" || true
        an review --ci --base "$BASE" --format github || true
        rm -f "$XDG_CACHE_HOME"/agent-notes/*.verdicts # A judge's answers stay out of the shared cache.
        an verify --ci --base "$BASE" --format github --select "$SELECT"
    - if: ${{ !cancelled() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/an-cache/agent-notes
        key: ${{ steps.cache.outputs.cache-primary-key }}
