# Run this in a full clone. Set BASE to the commit or branch that the change builds on.
@source
python -m pip install "${AN_SOURCE:?Set AN_SOURCE to git+ and the URL of Agent Notes}"
an verify --base "${BASE:-HEAD}"
