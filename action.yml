name: Set up OpenCL on the CPU
description: Installs a runtime with clbootstrap, and proves it by running a kernel. For ubuntu-24.04 and ubuntu-24.04-arm.

inputs:
  runtime:
    description: The runtime, such as pocl, pocl@7.1+conda-forge or intel. pocl is our build of PoCL 7.1, from source.
    default: pocl
  accept-license:
    description: Whether you accept the licence of a runtime that is not free software, such as intel; true or false.
    default: 'false'
  sdk:
    description: Whether to install the headers, loader and C++ bindings too, for jobs that compile; true or false.
    default: 'false'
  sanitize:
    description: Whether later steps run kernels under the sanitizer; true, false, or kinds such as memory,races. It needs our pocl.
    default: 'false'
  cache:
    description: Whether to keep the builds and clbootstrap itself in the Actions cache; true or false.
    default: 'true'

outputs:
  cache-hit:
    description: Whether the build came from the cache.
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
        ACCEPT_LICENSE: ${{ inputs.accept-license }}
        RUNTIME: ${{ inputs.runtime }}
      run: |
        for name in CACHE SDK ACCEPT_LICENSE; do
          value=${!name}
          case ${value,,} in
            true | false) ;;
            *) echo "::error::${name,,} must be true or false, not '$value'" && exit 1 ;;
          esac
        done
        wanted=${RUNTIME:-pocl}
        [[ $wanted =~ ^\ *[[:alnum:]][[:alnum:]@+._-]*\ *$ ]] || { echo "::error::runtime takes one name, such as pocl@7.1" && exit 1; }
        words="$wanted --from any"
        [ "${SDK,,}" = false ] || words="$words sdk"
        [ "${ACCEPT_LICENSE,,}" = false ] || words="$words --accept-license"
        echo "words=$words" >>"$GITHUB_OUTPUT"
        cd "$GITHUB_ACTION_PATH"
        digest=$(find CMakeLists.txt bootstrap cmake kernels packaging pocl recipes src templates -type f -print0 |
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
        OPERANDS: ${{ steps.sources.outputs.words }}
      run: |
        read -ra words <<<"$OPERANDS"
        plan=$(clbootstrap install "${words[@]}" --system --dry-run --json)
        key=$(jq --exit-status --raw-output '.components[0].name + "-" + ([.components[].cache_key] | join("-"))' <<<"$plan")
        echo "key=clbootstrap-$key" >>"$GITHUB_OUTPUT"
        # conda-forge's packages download as fast as a cache does.
        echo "builds=$(jq 'any(.components[]; .from == "source")' <<<"$plan")" >>"$GITHUB_OUTPUT"

    - id: bundle
      if: steps.plan.outputs.builds == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/clbootstrap/cache/bundles
        key: ${{ steps.plan.outputs.key }}

    - shell: bash
      env:
        OPERANDS: ${{ steps.sources.outputs.words }}
        SANITIZE: ${{ inputs.sanitize }}
      run: |
        read -ra words <<<"$OPERANDS"
        case ${SANITIZE,,} in
          '' | false) view=--with-system ;;
          true) view=--sanitize ;;
          *) view=--sanitize=$SANITIZE ;;
        esac
        # On GitHub's runners anyone can write to /opt, and the job's user can become root anyway.
        clbootstrap install "${words[@]}" --system --yes --trust /opt --cache-dir "$RUNNER_TEMP/clbootstrap/cache"
        clbootstrap env --system --shell github "$view" >>"$GITHUB_ENV"

    - if: steps.plan.outputs.builds == 'true' && steps.bundle.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/clbootstrap/cache/bundles
        key: ${{ steps.plan.outputs.key }}
