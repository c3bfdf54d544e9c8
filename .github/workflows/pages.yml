name: Pages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - id: pages
        uses: actions/configure-pages@v5
      - name: Build
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}/
        run: ./build.sh site
      # A deployment replaces the whole site, so the versions are kept on a branch.
      - name: Add this version to the earlier ones
        run: |
          if git show-ref --quiet --verify refs/remotes/origin/published; then
            git worktree add -B published dist/published origin/published
          else
            git worktree add --orphan -b published dist/published
          fi
          scripts/publish.sh dist/site dist/published
          cd dist/published
          git add --all
          git diff --cached --quiet ||
            git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com" \
              commit --message "Publish $(cat latest.txt)"
          git push origin published
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist/published

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
