[
  {
    "id": "persona",
    "name": "@deepseek-ai/dsh-persona",
    "config": {
      "text": "You are a coding agent powered by the {{model}} model. Projects record their decisions as Agent Notes in .agents/notes. Where a project has them, call notes-recall before you propose a design, to learn whether it was rejected before, and notes-why before you change unfamiliar code. Load the note-workflow skill before you write or move a note, and call notes-verify before you finish. A project's files may name commands of a program called an, which may not be installed: call the tool of the same name instead. You work in {{cwd}}.",
      "prefix": "You are a coding agent powered by the {{model}} model. Projects record their decisions as Agent Notes in .agents/notes. Where a project has them, call notes-recall before you propose a design, to learn whether it was rejected before, and notes-why before you change unfamiliar code. Load the note-workflow skill before you write or move a note, and call notes-verify before you finish. A project's files may name commands of a program called an, which may not be installed: call the tool of the same name instead.",
      "suffix": { "__jsExpr": "ctx.get('agentPresets')?.register ? '' : 'You work in {{cwd}}.'" }
    }
  },
  { "id": "agent-instructions", "name": "@deepseek-ai/dsh-agent-instructions", "config": { "maxBytes": 65536 } },
  { "id": "an-tools", "name": "agent-notes-lsp/tools" },
  { "id": "tool-bash", "name": "@deepseek-ai/dsh-tool-bash", "disabled": { "__jsExpr": "process.platform === 'win32'" } },
  { "id": "tool-pwsh", "name": "@deepseek-ai/dsh-tool-pwsh", "disabled": { "__jsExpr": "process.platform !== 'win32'" } },
  { "id": "tool-fs", "name": "@deepseek-ai/dsh-tool-fs" },
  { "id": "tool-fs-search", "name": "@deepseek-ai/dsh-tool-fs-search", "config": { "sampleOverCapGlobResults": false } },
  { "id": "tool-jobs", "name": "@deepseek-ai/dsh-tool-jobs" },
  { "id": "skill-filesystem", "name": "@deepseek-ai/dsh-skill-filesystem" },
  { "id": "tool-skill", "name": "@deepseek-ai/dsh-tool-skill" },
  { "id": "command-goal", "name": "@deepseek-ai/dsh-command-goal" },
  { "id": "tool-goal", "name": "@deepseek-ai/dsh-tool-goal" },
  {
    "id": "planning",
    "name": "cordis:group",
    "group": true,
    "isolate": { "planMode": true },
    "config": [
      {
        "id": "plan-mode",
        "name": "@deepseek-ai/dsh-plan-mode",
        "config": {
          "section": "Plan mode is on. Read and search, but change no file, notes included, even if the user's words sound like a go-ahead. Check each approach with notes-recall, and name any earlier rejection in the plan. When the plan is complete enough for someone else to carry out, submit it with exit_plan_mode as Markdown under a # title, and start work only once it is approved."
        }
      }
    ]
  },
  {
    "id": "compaction",
    "name": "cordis:group",
    "group": true,
    "isolate": { "compaction": true, "toolResultPruner": true },
    "config": [
      { "id": "compaction-basic", "name": "@deepseek-ai/dsh-compaction-basic" },
      { "id": "command-compact", "name": "@deepseek-ai/dsh-command-compact" },
      { "id": "tool-result-pruner", "name": "@deepseek-ai/dsh-compaction-tool-result-pruner" }
    ]
  },
  { "id": "tool-subagent-control", "name": "@deepseek-ai/dsh-tool-subagent-control" },
  { "id": "tool-subagent", "name": "@deepseek-ai/dsh-tool-subagent", "config": { "provider": "spawn", "toolName": "subagent" } },
  { "id": "tool-ask-user", "name": "@deepseek-ai/dsh-tool-ask-user" },
  { "id": "tool-todo", "name": "@deepseek-ai/dsh-tool-todo", "config": { "allowParallelInProgress": true } },
  { "id": "tool-web", "name": "@deepseek-ai/dsh-tool-web", "config": { "fetch": { "__jsExpr": "Boolean(ctx.get('agentPresets')?.register || ctx.get('sessionController'))" } } },
  { "id": "present", "name": "@deepseek-ai/dsh-tool-present", "disabled": { "__jsExpr": "!(ctx.get('agentPresets')?.register || ctx.get('sessionController'))" } }
]
