name: podproof
description: Gate on a Kubernetes cluster's pod lifecycle, or on that of your own workloads.
branding: {icon: check-circle, color: blue}

inputs:
  command:
    description: run, check, latency, explore, diff or merge.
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
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false  # The job's later steps keep their own Python.
    - id: install
      name: Install podproof
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        if [[ $RUNNER_OS == Windows ]]; then
          python=$RUNNER_TEMP/podproof/Scripts/python.exe
        else
          python=$RUNNER_TEMP/podproof/bin/python
          # On a self-hosted runner, this Python does not find its own shared library.
          export LD_LIBRARY_PATH=${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        fi
        "$PYTHON" -m venv "$RUNNER_TEMP/podproof"
        "$python" -P -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"
        echo "library-path=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
    - id: podproof
      name: Run podproof
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        PYTHONOPTIMIZE: ""  # podproof needs assert statements.
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        REPORT: ${{ inputs.report }}
      # To cancel a step, the runner signals only the step's own process, so podproof takes it over.
      run: exec "$PYTHON" -P "$GITHUB_ACTION_PATH/scripts/action.py"
