"""The public functions and classes, which `agent_notes` exports."""
