# Builds every pinned release, and installs the packaged runtimes, in each distribution's own container image.
name: Platforms

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  releases:
    runs-on: ubuntu-24.04
    outputs:
      names: ${{ steps.recipe.outputs.names }}
    steps:
      - uses: actions/checkout@v6
      - id: recipe
        shell: python
        run: |
          import json, os, tomllib
          with open("recipes/pocl.toml", "rb") as recipe, open(os.environ["GITHUB_OUTPUT"], "a") as output:
              names = ["pocl@" + release["version"] for release in tomllib.load(recipe)["release"]]
              print("names=" + json.dumps(names + ["pocl --toolchain host", "pocl --from distro", "mesa"]), file=output)

  install:
    needs: releases
    name: ${{ matrix.runtime }} on ${{ matrix.image }} (${{ matrix.runner }})
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        image: ["debian:12", "debian:13", "ubuntu:24.04", "ubuntu:26.04", "fedora:43", "fedora:44"]
        runtime: ${{ fromJSON(needs.releases.outputs.names) }}
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        exclude:
          - { image: "debian:12", runtime: mesa }
        # Ubuntu 22.04 is too old to build the tool or PoCL with its own packages, and tool chains are pinned only for x86-64.
        include:
          - { image: "ubuntu:22.04", runtime: pocl, runner: ubuntu-24.04 }
          - { image: "ubuntu:22.04", runtime: "pocl --from distro", runner: ubuntu-24.04 }
    env:
      RUNTIME: ${{ matrix.runtime }}
    steps:
      - uses: actions/checkout@v6
      - name: Build the tool
        run: ./bootstrap --yes --version
      # Through ./bootstrap, which lends certificates to an image that has none.
      - name: Install, verify and uninstall
        shell: bash
        run: |
          read -ra runtime <<<"$RUNTIME"
          # An old release may fit none of the distribution's LLVMs. Saying so is the right answer.
          if ! ./bootstrap install "${runtime[@]}" --dry-run 2>plan.log; then
            cat plan.log
            grep -q 'no complete one is installed or offered' plan.log
            echo "Not built: no LLVM here fits $RUNTIME." | tee -a "$GITHUB_STEP_SUMMARY"
            exit
          fi
          ./bootstrap install "${runtime[@]}" --yes
          ./bootstrap run -- build/clbootstrap verify
          ./bootstrap uninstall "${runtime[0]%@*}" --purge --yes
          test -z "$(compgen -G '/etc/OpenCL/vendors/*.icd')"
      - name: Show the build's log
        if: failure()
        run: tail -n 200 build/*.log /var/cache/clbootstrap/logs/*/*.log
