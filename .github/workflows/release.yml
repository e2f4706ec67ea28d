# On a tag such as v0.2.0: builds the self-contained tarball, tries it on the oldest glibc that it claims, and publishes it.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  tarball:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - name: Build it
        run: packaging/make-packages --output dist tarball
      - name: Check that the tag is the tool's version
        run: test -f "dist/clbootstrap-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
      - name: Install PoCL with it under glibc 2.28
        run: |
          docker run --rm --volume "$PWD/dist:/dist:ro" almalinux:8 sh -ec '
            mkdir /opt/tool && tar -xf /dist/*.tar.gz --strip-components=1 -C /opt/tool
            /opt/tool/bin/clbootstrap install pocl --user
            /opt/tool/bin/clbootstrap verify --conformance'
      - name: Publish it
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum ./*.tar.gz >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
