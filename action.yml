name: pipeline-planner
description: Reviews a pull request to an MLIR compiler for layering faults and changed pass pipelines.

inputs:
  mode:
    description: >-
      `analyse` reviews the pull request and saves the result; it needs a checkout with history and no write access.
      `post` posts a saved result; it needs no checkout.
    required: true
  file:
    description: The saved review. By default it is `planner-review/review.json` in the runner's temporary directory.
    default: ""
  token:
    description: For `post`, a token that may write to pull requests.
    default: ${{ github.token }}
  author:
    description: For `post` with a GitHub App's token, the app's login, such as `my-app[bot]`.
    default: ""

outputs:
  file:
    description: The path of the saved review.
    value: ${{ steps.planner.outputs.file }}
  errors:
    description: For `analyse`, `true` if the change introduces an error.
    value: ${{ steps.planner.outputs.errors }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    # Python must not start in the checkout, where a pull request could have left a module for it to import.
    - name: Install the planner
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv planner-venv
        planner-venv/bin/pip install --quiet --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
    - id: planner
      name: Run the planner
      shell: bash
      env:
        PLANNER: ${{ runner.temp }}/planner-venv/bin/planner
        MODE: ${{ inputs.mode }}
        FILE: ${{ inputs.file || format('{0}/planner-review/review.json', runner.temp) }}
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        NUMBER: ${{ github.event.pull_request.number }}
        AUTHOR: ${{ inputs.author }}
        GITHUB_TOKEN: ${{ inputs.mode == 'post' && inputs.token || '' }}
      run: |
        echo "file=$FILE" >> "$GITHUB_OUTPUT"
        case "$MODE" in
          analyse)
            mkdir -p "$(dirname "$FILE")"
            status=0
            "$PLANNER" review "$BASE" "$HEAD" --pull-request "$NUMBER" --format json > "$FILE" || status=$?
            case "$status" in
              0) echo "errors=false" >> "$GITHUB_OUTPUT" ;;
              1) test -s "$FILE"; echo "errors=true" >> "$GITHUB_OUTPUT" ;;
              *) exit "$status" ;;
            esac
            ;;
          post)
            "$PLANNER" post-review "$FILE" ${AUTHOR:+--author "$AUTHOR"}
            ;;
          *)
            echo "::error::mode must be analyse or post"
            exit 2
            ;;
        esac
