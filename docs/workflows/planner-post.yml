# Posts the review that planner-review.yml saved. This job may write, so it checks nothing out.
name: Planner post

on:
  workflow_run:
    workflows: [Planner review]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

# Two posts to one pull request at once could both add the same comment.
concurrency:
  group: planner-post-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}

jobs:
  post:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    steps:
      # The artifact gets a directory of its own, so that nothing in it can replace the planner.
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: planner-review # unlike `name`, this does not fail when the analysis saved nothing
          merge-multiple: true
          path: ${{ runner.temp }}/planner-review
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: OWNER/pipeline-planner@COMMIT
        with:
          mode: post
