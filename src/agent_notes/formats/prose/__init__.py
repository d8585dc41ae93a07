"""The gates for any Markdown in scope: input, links, wrap and pairing."""
