"""Turns architecture decision records (ADRs) into notes: those of adr-tools, MADR and log4brains."""
