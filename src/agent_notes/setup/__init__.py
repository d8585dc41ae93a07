"""This package sets a project up: it adopts notes, imports ADRs, and adds CI jobs, skills and hooks."""
