"""This package defines rules and findings, and the baseline that excuses a project's old findings."""
