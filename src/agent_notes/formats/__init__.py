"""Each kind of file that we keep: its model, its rules and its changes. No format knows another."""
