"""This package reads the code, in any language: its files, its names, and how both have changed."""
