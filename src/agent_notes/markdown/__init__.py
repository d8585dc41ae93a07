"""Text in, immutable facts out. Nothing here knows of files, settings or notes."""
