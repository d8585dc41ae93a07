agent-notes:
  stage: @stage
  needs: []
  image: python:3.12
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0"
    @source
  script:
    - |
      python -m pip install "${AN_SOURCE:?Set the CI/CD variable AN_SOURCE to git+ and the URL of Agent Notes}"
    - |
      BASE="${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}"
      DEFAULT_BRANCH="$CI_DEFAULT_BRANCH"
      @base
      an verify --base "$BASE" || true
      an verify --format gitlab --base "$BASE" > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
