// The slash commands. Their result is shown to the user and not to the model.
import { bounded, EngineError, workspaceOf } from './engine.js'

export const name = 'agent-notes-commands'
export const inject = ['agentNotes', 'commands']

// `flags` maps each flag that may be typed to the values it takes; a switch takes none.
const COMMANDS = [
  { name: 'notes-init', verb: 'init', description: 'Set up Agent Notes in this workspace', flags: { '--force': [] } },
  { name: 'notes-verify', verb: 'verify', description: 'Check the Agent Notes of this workspace', flags: {} },
  {
    name: 'ci-setup',
    verb: 'ci-setup',
    description: 'Add the Agent Notes check to CI',
    flags: { '--ci': ['github', 'gitlab', 'none'], '--confirm': [] },
  },
]

const hintFor = flags =>
  Object.entries(flags)
    .map(([flag, values]) => (values.length ? `[${flag} ${values.join('|')}]` : `[${flag}]`))
    .join(' ')

/** The typed words as arguments, or nothing if any of them is not allowed. */
function parse(input, flags) {
  const words = input.replace(/(--[a-z]+)=/g, '$1 ').match(/\S+/g) ?? []
  for (let at = 0; at < words.length; at++) {
    if (!Object.hasOwn(flags, words[at])) return undefined
    const values = flags[words[at]]
    if (values.length && !values.includes(words[++at])) return undefined
  }
  return words
}

export function apply(ctx) {
  for (const { name, verb, description, flags } of COMMANDS) {
    const hint = hintFor(flags)
    ctx.commands.register({
      name,
      description,
      ...(hint && { input: { hint } }),
      async handler({ agent, rawInput, signal }) {
        const args = parse(rawInput, flags)
        if (!args) return { kind: 'error', text: `Usage: /${name} ${hint}`.trimEnd() }
        try {
          const { code, stdout, stderr } = await ctx.agentNotes.run([verb, ...args], { cwd: workspaceOf(agent), signal })
          // Bounded apart, so that a long report never pushes out the summary on stderr.
          const text = [bounded(stdout), bounded(stderr, 2000)].filter(Boolean).join('\n')
          return { kind: code === 0 ? 'success' : 'error', text: text || `an ${verb} exited with ${code}.` }
        } catch (error) {
          if (!(error instanceof EngineError)) throw error
          return { kind: 'error', text: error.message }
        }
      },
    })
  }
}
