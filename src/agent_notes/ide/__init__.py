"""This package answers what an editor asks, in the engine's own terms. `lsp` handles the protocol."""
