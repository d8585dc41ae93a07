"""The language server: protocol in, the engine asked, protocol out."""
