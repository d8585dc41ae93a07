"""Guards: the blocks that make a decision enforceable, and the comments that allow a breach."""
