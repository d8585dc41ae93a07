"""The code that notes speak of, in any language: its files, its names, and how both have changed."""
