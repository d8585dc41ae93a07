"""The disk, git and the cache, and the unchanging view of them that rules and plans work on."""
