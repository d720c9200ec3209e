- id: planner-check
  name: planner check
  description: Checks layering, build files and pass flags.
  # pre-commit sets unstaged edits aside, but not untracked files.
  entry: planner check --tracked-only
  language: python
  language_version: python3.11
  # A deleted or renamed file can break others, and pre-commit passes no deleted file.
  pass_filenames: false
  always_run: true
  require_serial: true
