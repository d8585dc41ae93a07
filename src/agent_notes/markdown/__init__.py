"""This package turns Markdown into immutable facts. It knows nothing of files, settings or notes."""
