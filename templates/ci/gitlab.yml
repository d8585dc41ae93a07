@name:
  stage: @stage
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    @once
    - if: $CI_COMMIT_BRANCH
    - if: $CI_COMMIT_TAG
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
      BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}"
      BEFORE="${CI_COMMIT_BEFORE_SHA:-}"
      REF="refs/heads/${CI_COMMIT_BRANCH:-}"
      DEFAULT_BRANCH="$CI_DEFAULT_BRANCH"
      @base
      @review --format markdown --base "$BASE" | tee agent-notes-review.md || true
      @verify --base "$BASE" || true
      @review --format gitlab --base "$BASE" > agent-notes-review.json || echo "[]" > agent-notes-review.json
      status=0
      @verify --format gitlab --base "$BASE" > agent-notes-verify.json || status=$?
      python -I -c 'import json, sys; json.dump([one for name in sys.argv[1:] for one in json.load(open(name, "rb"))], sys.stdout)' agent-notes-verify.json agent-notes-review.json > gl-code-quality-report.json
      [ "$status" = 0 ]
  artifacts:
    when: always
    expose_as: Agent Notes review
    paths: [agent-notes-review.md]
    reports:
      codequality: gl-code-quality-report.json
