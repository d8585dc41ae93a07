"""This package turns the architecture decision records of adr-tools, MADR and log4brains into notes."""
