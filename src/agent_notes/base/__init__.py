"""Every layer may use these errors, paths and words. Nothing here knows of Markdown or of a project."""
