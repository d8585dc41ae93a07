"""Work items say what is being done. They are kept in `.agentprotocol/`."""
