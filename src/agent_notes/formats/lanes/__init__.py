"""Conversation lanes: thoughts set aside beside a conversation, with the way back to their source."""
