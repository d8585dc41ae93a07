"""This package holds a coding agent's tools and hooks. The shells hold the protocols that carry them."""
