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
  cache:
    # Any job can write its cache, so a branch does not get the cache of another.
    key: @name-$CI_COMMIT_REF_SLUG
    # GitLab keeps only paths in the checkout. No commit can put a file in .git, and nothing there is checked.
    paths: [.git/an-cache/agent-notes]
    when: always
  script:
    - |
      python -P -m pip install "${AN_SOURCE:?Set the CI/CD variable AN_SOURCE to git+ and the URL of Agent Notes}"
    - |
      export XDG_CACHE_HOME="$PWD/.git/an-cache"
      @review --ci --format markdown | tee .git/agent-notes-review.md || true
      @review --ci --format gitlab > .git/agent-notes-review.json || true
      @verify --ci || true
      @verify --ci --format gitlab --merge .git/agent-notes-review.json > gl-code-quality-report.json
  after_script:
    - rm -f .git/an-cache/agent-notes/*.verdicts # A judge's answers stay out of the shared cache.
    - mv .git/agent-notes-review.md .
  artifacts:
    when: always
    expose_as: Agent Notes review
    paths: [agent-notes-review.md]
    reports:
      codequality: gl-code-quality-report.json
