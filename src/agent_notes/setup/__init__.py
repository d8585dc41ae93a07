"""Bringing a project in: adopting its notes, its CI job and its skills."""
