name: mlkiln
description: Builds a recipe into a verified wheel for one target, on a runner with no GPU.

inputs:
  recipe:
    description: A recipe's name, a family, or a YAML file of your repository.
  lock:
    description: Build exactly what this lock pins.
  target:
    description: A profile saved by `mlkiln detect --save`.
  arch:
    description: SMs, cards or generations, such as "6.0 7.5" or P100.
  driver:
    description: The target's NVIDIA driver.
  glibc:
    description: The target's glibc. Without it, the oldest that a fitting toolkit allows.
  cpu:
    description: The target's CPU, by its archspec name.
  python:
    description: The wheel's Python. Quote it, or YAML reads 3.10 as 3.1.
  cuda:
    description: Pin the toolkit.
  cuda-provider:
    description: local, conda, apt or runfile.
  gcc:
    description: Pin the compiler.
  with:
    description: Features to turn on, separated by commas.
  without:
    description: Features to turn off.
  accept-licenses:
    description: true accepts NVIDIA's licence for its installers.
    default: "false"
  out:
    description: The output folder.
    default: dist/mlkiln
  cache:
    description: false leaves GitHub's cache alone, for a runner that keeps its own MLKILN_HOME.
    default: "true"
  wheelhouse:
    description: A folder to take the wheel from and to publish it to, or a URL to take it from.
  trust:
    description: A public key whose wheels may be taken from there.
  signing-key:
    description: The text of a private key, from a secret. It signs what is published, after the build has ended.
  timeout:
    description: When to stop the build, such as 5h, so that its cache is still saved. On GitHub's runners, 330m.
  program:
    description: An installed mlkiln to run. By default the action sets up its own.

outputs:
  wheel:
    description: The path of the verified wheel.
    value: ${{ steps.build.outputs.wheel }}
  cache-key:
    description: What `mlkiln cache-key` printed.
    value: ${{ steps.key.outputs.key }}

# Inputs reach the shell as variables only, so none of their text is run.
runs:
  using: composite
  steps:
    - id: key
      name: Plan, and work out the cache key
      shell: bash
      env:
        IN_RECIPE: ${{ inputs.recipe }}
        IN_LOCK: ${{ inputs.lock }}
        IN_TARGET: ${{ inputs.target }}
        IN_ARCH: ${{ inputs.arch }}
        IN_DRIVER: ${{ inputs.driver }}
        IN_GLIBC: ${{ inputs.glibc }}
        IN_CPU: ${{ inputs.cpu }}
        IN_PYTHON: ${{ inputs.python }}
        IN_CUDA: ${{ inputs.cuda }}
        IN_CUDA_PROVIDER: ${{ inputs.cuda-provider }}
        IN_GCC: ${{ inputs.gcc }}
        IN_WITH: ${{ inputs.with }}
        IN_WITHOUT: ${{ inputs.without }}
        ACCEPT_LICENSES: ${{ inputs.accept-licenses }}
        PROGRAM: ${{ inputs.program }}
      run: |
        flags=()
        for flag in recipe lock target arch driver glibc cpu python cuda cuda-provider gcc with without; do
          name=IN_${flag//-/_}
          name=${name^^}
          if [ -n "${!name}" ]; then flags+=("--$flag=${!name}"); fi
        done
        if [ "$ACCEPT_LICENSES" = true ]; then flags+=(--accept-licenses); fi
        export MLKILN_HOME=${MLKILN_HOME:-$RUNNER_TEMP/mlkiln-home}
        key=$("${PROGRAM:-$GITHUB_ACTION_PATH/invoke}" cache-key "${flags[@]}" </dev/null)
        saved=$(mktemp "$RUNNER_TEMP/mlkiln-flags.XXXXXX")
        printf '%s\0' "${flags[@]}" >"$saved"
        {
          printf '%s\n' "key=$key" "prefix=${key%-*}-" "home=$MLKILN_HOME" "flags=$saved" 'paths<<END'
          printf '%s\n' "$MLKILN_HOME"/{downloads,indexes/answers,ccache,history} END
        } >>"$GITHUB_OUTPUT"

    - id: restore
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.key.outputs.paths }}
        key: ${{ steps.key.outputs.key }}
        restore-keys: ${{ steps.key.outputs.prefix }}

    - id: build
      name: Build
      shell: bash
      env:
        MLKILN_HOME: ${{ steps.key.outputs.home }}
        FLAGS: ${{ steps.key.outputs.flags }}
        OUT: ${{ inputs.out }}
        WHEELHOUSE: ${{ inputs.wheelhouse }}
        TRUST: ${{ inputs.trust }}
        TIMEOUT: ${{ inputs.timeout }}
        PROGRAM: ${{ inputs.program }}
      run: |
        flags=()
        while IFS= read -r -d '' flag; do flags+=("$flag"); done <"$FLAGS"
        flags+=(${WHEELHOUSE:+"--wheelhouse=$WHEELHOUSE"} ${TRUST:+"--trust=$TRUST"})
        # GitHub ends a job on its own runners after six hours, and leaves it five minutes.
        if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then TIMEOUT=${TIMEOUT:-330m}; fi
        timeout --foreground -- "${TIMEOUT:-0}" "${PROGRAM:-$GITHUB_ACTION_PATH/invoke}" build "${flags[@]}" "--out=$OUT" </dev/null
        for wheel in "$OUT"/*.whl; do echo "wheel=${wheel//$'\n'/}"; done >>"$GITHUB_OUTPUT"

    # A step of its own, so that the key is nowhere while the project's code runs.
    - id: sign
      name: Sign
      shell: bash
      env:
        MLKILN_HOME: ${{ steps.key.outputs.home }}
        WHEELHOUSE: ${{ inputs.wheelhouse }}
        SIGNING_KEY: ${{ inputs.signing-key }}
        PROGRAM: ${{ inputs.program }}
      run: |
        if [ -n "$SIGNING_KEY" ]; then
          printf '%s\n' "$SIGNING_KEY" |
            "${PROGRAM:-$GITHUB_ACTION_PATH/invoke}" sign "--wheelhouse=$WHEELHOUSE" --key=/dev/stdin
        fi

    # An entry can never be replaced, so what an unfinished build compiled is kept under a longer key.
    - if: always() && inputs.cache == 'true' && steps.key.outcome == 'success' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.key.outputs.paths }}
        key: ${{ steps.key.outputs.key }}${{ steps.build.outcome != 'success' && format('-unfinished-{0}-{1}', github.run_id, github.run_attempt) || '' }}
