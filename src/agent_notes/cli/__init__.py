"""The `an` command: arguments in, the engine asked, text or JSON out."""
