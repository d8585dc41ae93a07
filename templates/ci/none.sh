# Set BASE to the commit or branch that the change builds on. Without it, that is the default branch.
@source
python -P -m pip install "${AN_SOURCE:?Set AN_SOURCE to git+ and the URL of Agent Notes}"
@review --ci --base "${BASE:-}" || true
@verify --ci --base "${BASE:-}"
