"""This package relates files: which are in scope, travel together or are sealed, and where links lead."""
