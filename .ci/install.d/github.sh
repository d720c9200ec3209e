# What the review bot's tests need: GitHub's OpenAPI description, and actionlint. Sourced by .ci/run.
github_tools="${TMPDIR:-/tmp}/pipeline-planner-github-tools"
mkdir -p "$github_tools"

export GITHUB_OPENAPI="$github_tools/node_modules/@octokit/openapi/generated/api.github.com.json"
if [ ! -f "$GITHUB_OPENAPI" ]; then
  npm install --prefix "$github_tools" --no-audit --no-fund --ignore-scripts @octokit/openapi@24.0.0
fi

if ! command -v actionlint >/dev/null; then
  [ -x "$github_tools/actionlint/bin/actionlint" ] ||
    micromamba create --yes --quiet --prefix "$github_tools/actionlint" --channel conda-forge actionlint
  export PATH="$PATH:$github_tools/actionlint/bin"
fi
