"""Every operation is declared here, and is carried out by `asking.py` or `commit.py`."""
