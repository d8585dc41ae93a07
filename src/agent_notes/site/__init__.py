"""The notes as static pages, for people who would rather look than read paths."""
