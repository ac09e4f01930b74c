name: podproof
description: Gate on a Kubernetes cluster's pod lifecycle, or on that of your own workloads.
branding: {icon: check-circle, color: blue}

inputs:
  command:
    description: run, check, explore or merge.
    default: run
  args:
    description: Its arguments. Quotes work as in a shell, but nothing is expanded.
    default: ""
  report:
    description: The folder for the reports.
    default: podproof-report

outputs:
  exit-status:
    description: 0 conforms, 1 does not, 2 bad usage, 3 no verdict.
    value: ${{ steps.podproof.outputs.exit-status }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install podproof
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/podproof"
        "$RUNNER_TEMP/podproof/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - id: podproof
      name: Run podproof
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        REPORT: ${{ inputs.report }}
      run: |
        bin=$RUNNER_TEMP/podproof/bin
        split='import os, shlex; print(*shlex.split(os.environ["ARGS"]), sep="\0", end="")'
        "$bin/python" -P -c "$split" > "$RUNNER_TEMP/podproof-args"
        words=()
        while IFS= read -r -d '' word || [[ -n $word ]]; do
          words+=("$word")
        done < "$RUNNER_TEMP/podproof-args"
        status=0
        "$bin/podproof" "$COMMAND" "${words[@]}" --report "$REPORT" || status=$?
        echo "exit-status=$status" >> "$GITHUB_OUTPUT"
        exit "$status"
