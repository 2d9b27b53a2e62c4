# Builds a recipe for one target, on a runner with no GPU. Include it once for each target; docs/how-to/ci.md shows how.
spec:
  inputs:
    name: {description: Names the jobs and the output folder., regex: '^[A-Za-z0-9][A-Za-z0-9_.-]*$'}
    package: {default: "", description: "What pip installs as mlkiln: a wheel, a folder or a git URL. Empty if the image has it."}
    image: {default: "python:3.12"}
    stage: {default: build}
    timeout: {default: 3h, description: Of the job. GitLab's own default is an hour.}
    script-timeout: {default: 2h40m, description: "Less than `timeout`, so that a stopped build still saves its cache."}
    recipe: {default: "", description: "A recipe's name, a family, or a YAML file of your repository."}
    lock: {default: ""}
    target: {default: ""}
    arch: {default: ""}
    driver: {default: ""}
    glibc: {default: ""}
    cpu: {default: ""}
    python: {default: ""}
    cuda: {default: ""}
    cuda-provider: {default: ""}
    gcc: {default: ""}
    with: {default: ""}
    without: {default: ""}
    accept-licenses: {default: "false", options: ["false", "true"]}
    wheelhouse: {default: "", description: "A folder to take the wheel from and to publish it to, or a URL to take it from."}
    trust: {default: "", description: A public key whose wheels may be taken from there.}
---
# Inputs reach the shell as variables only, so none of their text is run.
".mlkiln-$[[ inputs.name ]]":
  image: $[[ inputs.image ]]
  stage: $[[ inputs.stage ]]
  variables:
    MLKILN_HOME: $CI_PROJECT_DIR/.mlkiln  # GitLab caches only what is in the project's folder
    RUNNER_SCRIPT_TIMEOUT: "$[[ inputs.script-timeout ]]"
    MLKILN_SUMMARY: $CI_PROJECT_DIR/mlkiln-summary.md
    MLKILN_IN_NAME: "$[[ inputs.name ]]"
    MLKILN_IN_PACKAGE: "$[[ inputs.package ]]"
    MLKILN_IN_RECIPE: "$[[ inputs.recipe ]]"
    MLKILN_IN_LOCK: "$[[ inputs.lock ]]"
    MLKILN_IN_TARGET: "$[[ inputs.target ]]"
    MLKILN_IN_ARCH: "$[[ inputs.arch ]]"
    MLKILN_IN_DRIVER: "$[[ inputs.driver ]]"
    MLKILN_IN_GLIBC: "$[[ inputs.glibc ]]"
    MLKILN_IN_CPU: "$[[ inputs.cpu ]]"
    MLKILN_IN_PYTHON: "$[[ inputs.python ]]"
    MLKILN_IN_CUDA: "$[[ inputs.cuda ]]"
    MLKILN_IN_CUDA_PROVIDER: "$[[ inputs.cuda-provider ]]"
    MLKILN_IN_GCC: "$[[ inputs.gcc ]]"
    MLKILN_IN_WITH: "$[[ inputs.with ]]"
    MLKILN_IN_WITHOUT: "$[[ inputs.without ]]"
    MLKILN_IN_ACCEPT_LICENSES: "$[[ inputs.accept-licenses ]]"
    MLKILN_IN_WHEELHOUSE: "$[[ inputs.wheelhouse ]]"
    MLKILN_IN_TRUST: "$[[ inputs.trust ]]"
  before_script:
    - |
      if [ -n "${MLKILN_IN_PACKAGE:-}" ]; then
        python3 -m venv --clear "$MLKILN_HOME/program"
        "$MLKILN_HOME/program/bin/pip" install --quiet --no-input -- "$MLKILN_IN_PACKAGE"
        PATH=$MLKILN_HOME/program/bin:$PATH
      fi
      run_mlkiln() {
        for flag in recipe lock target arch driver glibc cpu python cuda cuda-provider gcc with without; do
          value=$(printenv "MLKILN_IN_$(echo "$flag" | tr a-z- A-Z_)" || :)
          if [ -n "$value" ]; then set -- "$@" "--$flag=$value"; fi
        done
        if [ "$MLKILN_IN_ACCEPT_LICENSES" = true ]; then set -- "$@" --accept-licenses; fi
        mlkiln "$@" </dev/null
      }

# A job's cache is restored before its script runs, so the key comes from a job of its own.
"$[[ inputs.name ]]-key":
  extends: ".mlkiln-$[[ inputs.name ]]"
  script:
    - |
      key=$(run_mlkiln cache-key)
      printf '%s\n' "MLKILN_CACHE_KEY=$key" "MLKILN_CACHE_PREFIX=${key%-*}" >mlkiln-key.env
  artifacts:
    reports:
      dotenv: mlkiln-key.env

"$[[ inputs.name ]]":
  extends: ".mlkiln-$[[ inputs.name ]]"
  needs: ["$[[ inputs.name ]]-key"]
  timeout: $[[ inputs.timeout ]]
  cache:
    - key: $MLKILN_CACHE_KEY
      paths: [.mlkiln/downloads, .mlkiln/indexes/answers]
      when: always
    - key: $MLKILN_CACHE_PREFIX  # outlives an edit of the recipe
      paths: [.mlkiln/ccache, .mlkiln/history]
      when: always
  script:
    - >-
      run_mlkiln build "--out=dist/$MLKILN_IN_NAME"
      ${MLKILN_IN_WHEELHOUSE:+"--wheelhouse=$MLKILN_IN_WHEELHOUSE"} ${MLKILN_IN_TRUST:+"--trust=$MLKILN_IN_TRUST"}
    - |
      # A variable of the type File, which holds a private key.
      if [ -n "${MLKILN_SIGNING_KEY_FILE:-}" ] && [ -d "$MLKILN_IN_WHEELHOUSE" ]; then
        mlkiln sign "--wheelhouse=$MLKILN_IN_WHEELHOUSE" "--key=$MLKILN_SIGNING_KEY_FILE"
      fi
  artifacts:
    when: always
    paths: ["dist/$[[ inputs.name ]]", mlkiln-summary.md]
    reports:
      junit: "dist/$[[ inputs.name ]]/junit.xml"
