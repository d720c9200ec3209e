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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # the merge base may be any distance back
          persist-credentials: false
      - id: planner
        uses: OWNER/pipeline-planner@COMMIT
        with:
          mode: analyse
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: planner-review
          path: ${{ steps.planner.outputs.file }}
          retention-days: 3
      - name: Fail on new errors
        if: steps.planner.outputs.errors == 'true'
        run: exit 1
