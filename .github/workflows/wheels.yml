# Builds all wheels. For a tag such as v0.2.0, it also attaches them to a draft of that release.
name: Wheels
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  wheels:
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Build
        run: |
          scripts/build-wheel
          scripts/build-wheel aarch64
          scripts/build-wheel --libraries
          scripts/build-wheel --libraries aarch64

      - name: Try them on bare machines
        run: |
          sudo apt-get update
          sudo apt-get install --yes debian-archive-keyring debootstrap qemu-user-static
          sudo scripts/test-fresh-root bullseye dist/lockstep_cuda-*_x86_64.whl
          sudo ARCH=arm64 scripts/test-fresh-root trixie dist/lockstep_cuda-*_aarch64.whl

      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/*.whl

      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          test "Lockstep ${GITHUB_REF_NAME#v}" = "$(build/bin/lockstep --version)"
          gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md dist/*.whl
