name: Set up OpenCL on the CPU
description: Installs PoCL with clbootstrap, and proves it by running a kernel. For ubuntu-24.04.

inputs:
  version:
    description: The release of PoCL, such as 6.0 or latest. The default is the newest tested one.
    default: ''
  sdk:
    description: Whether to install the headers, loader and C++ bindings too, for jobs that compile; true or false.
    default: 'false'
  cache:
    description: Whether to keep the builds and clbootstrap itself in the Actions cache; true or false.
    default: 'true'

outputs:
  cache-hit:
    description: Whether PoCL came from the cache.
    value: ${{ steps.bundle.outputs.cache-hit == 'true' }}

# Restoring and saving are separate steps, so that a job whose own tests fail still keeps the build.
runs:
  using: composite
  steps:
    - id: sources
      shell: bash
      env:
        CACHE: ${{ inputs.cache }}
        SDK: ${{ inputs.sdk }}
      run: |
        for name in CACHE SDK; do
          value=${!name}
          case ${value,,} in
            true | false) ;;
            *) echo "::error::${name,,} must be true or false, not '$value'" && exit 1 ;;
          esac
        done
        echo "sdk=$([ "${SDK,,}" = false ] || echo sdk)" >>"$GITHUB_OUTPUT"
        cd "$GITHUB_ACTION_PATH"
        digest=$(find CMakeLists.txt bootstrap cmake compiler kernels packaging recipes runtime src templates -type f -print0 |
          LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
        # shellcheck source=/dev/null
        . /etc/os-release
        echo "key=clbootstrap-tool-$ID-$VERSION_ID-$(uname -m)-${digest%% *}" >>"$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/clbootstrap/tool/bin" >>"$GITHUB_PATH"

    - id: tool
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/clbootstrap/tool
        key: ${{ steps.sources.outputs.key }}

    - if: steps.tool.outputs.cache-hit != 'true'
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/bootstrap" --yes --version
        command -v patchelf || { sudo apt-get update -qq && sudo apt-get install -qq --yes patchelf; }
        "$GITHUB_ACTION_PATH/packaging/make-standalone" "$GITHUB_ACTION_PATH/build" "$RUNNER_TEMP/clbootstrap/tool"

    - if: inputs.cache == 'true' && steps.tool.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/clbootstrap/tool
        key: ${{ steps.sources.outputs.key }}

    - id: plan
      if: inputs.cache == 'true'
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        SDK: ${{ steps.sources.outputs.sdk }}
      run: |
        key=$(clbootstrap install "pocl${VERSION:+@$VERSION}" ${SDK:+"$SDK"} --system --dry-run --json |
          jq --exit-status --raw-output '[.components[].cache_key] | join("-")')
        echo "key=clbootstrap-pocl-$key" >>"$GITHUB_OUTPUT"

    - id: bundle
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/clbootstrap/cache/bundles
        key: ${{ steps.plan.outputs.key }}

    - shell: bash
      env:
        VERSION: ${{ inputs.version }}
        SDK: ${{ steps.sources.outputs.sdk }}
      run: |
        # On GitHub's runners anyone can write to /opt, and the job's user can become root anyway.
        clbootstrap install "pocl${VERSION:+@$VERSION}" ${SDK:+"$SDK"} --system --yes --trust /opt --cache-dir "$RUNNER_TEMP/clbootstrap/cache"
        clbootstrap env --system --shell github --with-system >>"$GITHUB_ENV"

    - if: inputs.cache == 'true' && steps.bundle.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/clbootstrap/cache/bundles
        key: ${{ steps.plan.outputs.key }}
