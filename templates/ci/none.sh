# Set BASE to the commit or branch that the change builds on. Without it, that is the default branch.
@source
python -m pip install "${AN_SOURCE:?Set AN_SOURCE to git+ and the URL of Agent Notes}"
@base
@review --base "$BASE" || true
@verify --base "$BASE"
