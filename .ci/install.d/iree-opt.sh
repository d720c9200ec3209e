# The released iree-opt, for the tests of `try` and `reduce`. Sourced by .ci/run, with its virtual environment active.

# Only the binary is used, so the Python bindings' dependencies are left out.
python -m pip install --quiet --no-deps iree-base-compiler==3.11.0
