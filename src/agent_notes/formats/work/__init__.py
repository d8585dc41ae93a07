"""Work items: what is being done, in `.agentprotocol/`."""
