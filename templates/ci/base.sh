# Seals may only be added, so set BASE to the commit that this change builds on.
warn() { echo "${GITHUB_ACTIONS:+::warning::}$*"; }
commit() { git rev-parse --quiet --verify "$1^{commit}" 2>/dev/null; }
fetch() { GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags "$@"; }
fetched() { fetch -- origin "$1" 2>/dev/null && commit FETCH_HEAD; }
fork_point() { git merge-base "$1" HEAD 2>/dev/null; }
earlier() { [ -n "$1" ] && [ "$1" != "$(commit HEAD)" ] && echo "$1"; }
named() {
  case $1 in *[!0]*) ;; *) return 1 ;; esac # An event with no commit gives zeros, or nothing.
  commit "$1" || fetched "${1#origin/}" || commit "origin/$1" ||
    { warn "$1 cannot be fetched, so seals are not compared with it." >&2; return 1; }
}
if [ "$(git rev-parse --is-shallow-repository)" = true ] && ! fetch --unshallow origin; then
  warn "The history cannot be fetched, so a seal changed before this shallow clone begins will pass. Clone in full."
fi
trunk=${DEFAULT_BRANCH:-HEAD}
if [ -n "${PULL_HEAD:-}" ] && [ "$(commit HEAD^2)" = "$PULL_HEAD" ]; then
  BASE=$(commit HEAD^1) # HEAD merges a pull request into its target's tip, which is later than the event says.
fi
if tip=$(named "${BASE:-}"); then
  BASE=$(fork_point "$tip") || BASE=$tip
  echo "Seals are compared with $BASE, which this change builds on."
elif [ "${REF:-}" = "refs/heads/$trunk" ] && BASE=$(earlier "$(named "${BEFORE:-}")"); then
  # Not the merge base, since a forced push may replace the very commit that made a seal.
  echo "Seals are compared with $BASE, where $trunk was before this push."
elif tip=$(fetched "${DEFAULT_BRANCH:+refs/heads/}$trunk" || commit "refs/remotes/origin/$trunk") &&
  BASE=$(earlier "$(fork_point "$tip")"); then
  echo "Seals are compared with $BASE, the merge base with the default branch."
elif BASE=$(commit HEAD~1); then
  warn "No other base is known, so seals are compared with $BASE, and only the last commit's changes to them are checked."
else
  BASE=HEAD
  warn "The base can only be HEAD itself, so a note that was edited along with its seal will pass."
fi
