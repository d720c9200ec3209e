name: pipeline-planner
description: Reviews a pull request to an MLIR compiler for layering faults and changed pass pipelines.

inputs:
  mode:
    description: >-
      `analyse` reviews the pull request and saves the result; it needs a checkout with history and no write access.
      `post` posts a saved result; it needs no checkout. `prepare` fills the cache from a push to the default branch.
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
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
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
    # GitHub keeps what a pull_request run saves for that pull request alone. Other events, such as
    # pull_request_target, would save what they read of a fork where every run finds it.
    - if: >-
        (inputs.mode == 'analyse' && github.event_name == 'pull_request')
        || (inputs.mode == 'prepare' && github.event_name == 'push')
      uses: actions/cache@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/planner-cache
        key: pipeline-planner-${{ runner.os }}-${{ github.sha }}
        restore-keys: pipeline-planner-${{ runner.os }}-
    - id: planner
      name: Run the planner
      shell: bash
      env:
        PLANNER: ${{ runner.temp }}/planner-venv/bin/planner
        PLANNER_CACHE_DIR: ${{ runner.temp }}/planner-cache
        MODE: ${{ inputs.mode }}
        FILE: ${{ inputs.file || format('{0}/planner-review/review.json', runner.temp) }}
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        NUMBER: ${{ github.event.pull_request.number }}
        ANALYSIS: ${{ github.event.workflow_run.conclusion }}
        AUTHOR: ${{ inputs.author }}
        GITHUB_TOKEN: ${{ inputs.mode == 'post' && inputs.token || '' }}
      run: |
        fail() {
          local message=${1//%/%25}
          echo "::error title=pipeline-planner::${message//$'\r'/}"
          exit 2
        }
        echo "file=$FILE" >> "$GITHUB_OUTPUT"
        case "$MODE" in
          analyse)
            [ -n "$NUMBER" ] || fail "mode analyse needs a pull_request event"
            mkdir -p "$(dirname "$FILE")"
            log=$(mktemp)
            status=0
            "$PLANNER" review "$BASE" "$HEAD" --pull-request "$NUMBER" --format json > "$FILE" 2> "$log" || status=$?
            cat "$log" >&2
            # A crash exits with 1, as a review that finds an error does, but prints no review.
            if [ "$status" -gt 1 ] || [ ! -s "$FILE" ]; then
              rm -f "$FILE"
              cause=$(grep -m 1 '^planner: error: ' "$log" || tail -n 1 "$log")
              fail "The analysis failed with status $status: ${cause#planner: error: }"
            fi
            echo "errors=$([ "$status" = 1 ] && echo true || echo false)" >> "$GITHUB_OUTPUT"
            ;;
          prepare)
            # Between them these read all that a review does. Their answers are not wanted.
            "$PLANNER" check > /dev/null || true
            "$PLANNER" flags > /dev/null || true
            ;;
          post)
            if [ ! -e "$FILE" ] && [ "$ANALYSIS" = failure ]; then
              echo "::notice title=pipeline-planner::The analysis failed, so there is no review to post."
              exit 0
            fi
            "$PLANNER" post-review "$FILE" ${AUTHOR:+--author "$AUTHOR"}
            ;;
          *)
            fail "mode must be analyse, prepare or post"
            ;;
        esac
