# Deleting or renaming one file can break a link in any other, so both hooks look at the whole project.
# Untracked files are no part of the commit, and git could not restore one that was rewritten.
- id: an-verify
  name: an verify
  description: Check Agent Notes and the docs around them.
  entry: an verify --tracked
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false
  always_run: true
- id: an-fix
  name: an fix
  description: Apply the fixes that change no meaning.
  entry: an fix --tracked
  language: python
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false
  always_run: true
