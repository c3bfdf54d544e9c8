# Publishes each version tag, by starting the Pages workflow on the default branch.
#
# This run does not deploy by itself. When a tag's run deploys a commit that was deployed before, Pages reports success
# but keeps the old files: https://github.com/actions/deploy-pages/issues/383
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  actions: write

jobs:
  start-pages:
    runs-on: ubuntu-latest
    steps:
      - run: gh workflow run pages.yml --repo "$GITHUB_REPOSITORY" --ref "$BRANCH" --raw-field "tag=$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
          # gh could look this up, but only with the permission to read the contents.
          BRANCH: ${{ github.event.repository.default_branch }}
