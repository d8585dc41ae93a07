"""The operations that every shell calls. The public API is the part that `agent_notes` exports."""
