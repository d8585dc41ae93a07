// The slash commands. Their result is shown to the user and not to the model.
import { bounded, EngineError, workspaceOf } from './engine.js'

export const name = 'agent-notes-commands'
export const inject = ['agentNotes', 'commands']

/** The CLI sums up on stderr. The two are bounded apart, so that neither pushes out the other. */
const fromCli = verb => async (engine, args, options) => {
  const { code, stdout, stderr } = await engine.run([verb, ...args], options)
  const text = [bounded(stderr, 2000), bounded(stdout)].filter(Boolean).join('\n')
  return { ok: code === 0, text: text || `an ${verb} exited with ${code}.` }
}

const fromTool = tool => (engine, _args, options) => engine.call(tool, {}, options)

// Each answer starts with its verdict. client.js names these commands too, to show their answers whole.
// `flags` maps each flag that may be typed to the values it takes; a switch takes none.
const COMMANDS = [
  {
    name: 'notes-init',
    run: fromCli('init'),
    description: 'Set up Agent Notes in this workspace',
    flags: { '--force': [] },
  },
  {
    name: 'notes-verify',
    run: fromTool('notes-verify'),
    description: 'Check the Agent Notes of this workspace',
    flags: {},
  },
  {
    name: 'ci-setup',
    run: fromCli('ci-setup'),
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
  for (const { name, run, description, flags } of COMMANDS) {
    const hint = hintFor(flags)
    ctx.commands.register({
      name,
      description,
      ...(hint && { input: { hint } }),
      async handler({ agent, rawInput, signal }) {
        const args = parse(rawInput, flags)
        if (!args) return { kind: 'error', text: `Usage: /${name} ${hint}`.trimEnd() }
        try {
          const { ok, text } = await run(ctx.agentNotes, args, { cwd: workspaceOf(agent), signal })
          return { kind: ok ? 'success' : 'error', text }
        } catch (error) {
          if (!(error instanceof EngineError)) throw error
          return { kind: 'error', text: error.message }
        }
      },
    })
  }
}
