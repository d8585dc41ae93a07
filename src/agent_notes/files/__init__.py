"""This package reads the disk, git and the cache, and gives rules and plans an unchanging view of them."""
