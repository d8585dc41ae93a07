{
  "name": "Agent Notes",
  "description": "A coding agent that looks up earlier decisions and records its own as Agent Notes.",
  "order": 50
}
