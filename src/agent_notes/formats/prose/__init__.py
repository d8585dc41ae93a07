"""These gates check any Markdown in scope: `input`, `links`, `wrap` and `pairing`."""
