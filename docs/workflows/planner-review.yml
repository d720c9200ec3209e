# Reviews each pull request with a read-only token, and saves the result for planner-post.yml.
name: Planner review

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: planner-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  analyse:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # the merge base may be any distance back
          persist-credentials: false
      - id: planner
        uses: OWNER/pipeline-planner@COMMIT
        with:
          mode: analyse
      - uses: actions/upload-artifact@v4
        with:
          name: planner-review
          path: ${{ steps.planner.outputs.file }}
          retention-days: 3
      - name: Fail on new errors
        if: steps.planner.outputs.errors == 'true'
        run: exit 1
