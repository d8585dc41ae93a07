"""A lane holds thoughts that were set aside in a conversation, with the way back to their source."""
