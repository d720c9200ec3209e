- id: planner-check
  name: planner check
  description: Checks layering, build files and pass flags.
  entry: planner check
  language: python
  # A deleted or renamed file can break others, and pre-commit passes no deleted file.
  pass_filenames: false
  always_run: true
  require_serial: true
