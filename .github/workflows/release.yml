name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions: {}

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Check the tag
        run: |
          version=$(python -c 'import runpy; print(runpy.run_path("src/agent_notes/base/version.py")["VERSION"])')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but the version is $version."
            exit 1
          fi
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: scripts/build
        env:
          AN_IMAGES_URL: ${{ github.server_url }}/${{ github.repository }}/raw/${{ github.sha }}/docs/images
      - uses: actions/upload-artifact@v5
        with:
          name: dist
          path: dist
          if-no-files-found: error

  # This is a job of its own, so that no package from npm or PyPI runs beside a token that can write.
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: dist
          path: dist
      - name: Attach both files
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # A release that was made on GitHub's own page exists before its tag is pushed.
          if gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" dist/*.whl dist/*.vsix --clobber
          else
            gh release create "$GITHUB_REF_NAME" dist/*.whl dist/*.vsix --verify-tag \
              --notes "The upgrade steps are in $GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md"
          fi
