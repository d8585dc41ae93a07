"""Speed and memory beside the peers'. docs/performance.md has the method and the figures."""
