// The package's own row: shares one engine with the other rows, and registers the `an` preset.
import { readJson } from './bundle.js'
import { Engine } from './engine.js'

export const name = 'agent-notes'
export const inject = ['subprocess']

export function apply(ctx, config) {
  ctx.provide('agentNotes', new Engine(ctx.subprocess, config?.command))

  ctx.inject(['agentPresets', 'agentNotes'], scope => {
    // dsh 0.1 has no `register`: it reads the copy of these files that `an preset-install` makes.
    if (typeof scope.agentPresets.register !== 'function') return
    const preset = {
      id: 'an',
      ...readJson('templates/dsh/preset/preset.yml'),
      plugins: readJson('templates/dsh/preset/agent.cordis.yml'),
    }
    scope.effect(() => scope.agentPresets.register(preset))
  })
}
