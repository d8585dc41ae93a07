# The rows that `dsh plugin add` puts into a profile. See docs/dsh.md.
- insert:
    - id: an-engine
      name: agent-notes-lsp
    - id: an-commands
      name: agent-notes-lsp/commands
    - id: an-panel
      name: agent-notes-lsp/panel
    # A host row reaches every preset, so where the profile has presets it leaves the tools to `an`.
    - id: an-tools
      name: agent-notes-lsp/tools
      config:
        unlessPresets: true
