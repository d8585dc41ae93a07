"""This package sets up the hosts of coding agents in a project, and takes that set-up out again."""
