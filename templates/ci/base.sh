# Seals may only be added, so compare with the commit that this change builds on.
# The first push of a branch names none, and a forced push may name one that is gone.
git cat-file -e "$BASE^{commit}" 2>/dev/null || git fetch --quiet --no-tags origin "$BASE" 2>/dev/null ||
  { git fetch --quiet --no-tags origin "$DEFAULT_BRANCH" 2>/dev/null && BASE=FETCH_HEAD; } || BASE=HEAD~1
BASE=$(git merge-base "$BASE" HEAD 2>/dev/null || git rev-parse HEAD)
