# The merge request's pipeline checks this push. Remove this rule if `workflow` turns those pipelines off.
- if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  when: never
