# buildifier, against which the tests check each edited BUILD file. Sourced by .ci/run.
buildifier_prefix="${TMPDIR:-/tmp}/pipeline-planner-buildifier"
if ! command -v buildifier >/dev/null; then
  [ -x "$buildifier_prefix/bin/buildifier" ] ||
    micromamba create --yes --quiet --prefix "$buildifier_prefix" --channel conda-forge buildifier
  export PATH="$PATH:$buildifier_prefix/bin"
fi
