// The package's own row: shares one engine with the other rows, and offers the `an` preset.
import { join } from 'node:path'
import { folder, readJson } from './bundle.js'
import { Engine } from './engine.js'

export const name = 'agent-notes'
export const inject = ['subprocess']

// One composition serves every release. dsh 0.1.0 reads the persona's `text` and not its `prefix`, has
// no `present` tool and cannot fetch a page; the rows know it by its lack of a `sessionController`.
const PRESETS = 'templates/dsh/presets'

/** Offers the preset, and gives a function that withdraws it. */
function offerPreset(presets) {
  if (typeof presets.register === 'function') {
    const plugins = readJson(`${PRESETS}/an/agent.cordis.yml`)
    return presets.register({ id: 'an', ...readJson(`${PRESETS}/an/preset.yml`), plugins })
  }
  // dsh 0.1 scans a list of folders, which a patch could only replace whole, and 0.1.0 not at all.
  // Ours goes last, so that the user's copy from `an preset-install` wins.
  const { roots } = presets
  const root = { path: join(folder, PRESETS), trust: 'system' }
  roots.push(root)
  return () => void roots.splice(roots.indexOf(root), 1)
}

export function apply(ctx, config) {
  ctx.provide('agentNotes', new Engine(ctx.subprocess, config?.command))
  ctx.inject(['agentPresets', 'agentNotes'], scope => void scope.effect(() => offerPreset(scope.agentPresets)))
}
