"""This package reads architecture decision records (ADRs), as people really write them."""
