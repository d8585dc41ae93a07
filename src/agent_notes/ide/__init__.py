"""What an editor asks of the engine, in the engine's own terms. The protocol is the server's business."""
