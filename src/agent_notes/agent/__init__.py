"""What a coding agent is told: its tools and its hooks. The protocols are the shells' business."""
