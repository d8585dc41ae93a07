"""What every layer may use: errors, paths and wording. Nothing here knows of Markdown or of a project."""
