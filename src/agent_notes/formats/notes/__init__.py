"""This package holds the Agent Notes format: its tree, its rules, its archive and its lifecycles."""
