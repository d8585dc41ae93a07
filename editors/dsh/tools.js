// What the model gets: the engine's tools, the skills, and what the hooks say.
import { callInConversation } from './conversation.js'
import { bounded, workspaceOf } from './engine.js'
import { connectHooks } from './hooks.js'
import { Offers, STANDING_TOOLS } from './offers.js'
import { offerSkills } from './skills.js'

export const name = 'agent-notes-tools'
export const inject = ['agentNotes', 'skills', 'systemPrompt', 'tools']

// The engine bounds its own answers; this only catches one that does not.
const MAX_ANSWER_CHARS = 40_000

const OUTPUT = {
  schema: {
    type: 'object',
    properties: { ok: { type: 'boolean' }, text: { type: 'string' } },
    required: ['ok', 'text'],
  },
  render: (_args, { text }) => [{ type: 'text', text }],
}

/** A dsh tool from one entry of `an tool list`. The engine validates the arguments. */
function define(ctx, tool) {
  return {
    name: tool.name,
    description: tool.description,
    parameters: tool.input_schema,
    output: OUTPUT,
    isConcurrencySafe: () => tool.read_only,
    async execute(args, { agent, signal }) {
      // The engine runs outside dsh's file sandbox, so the conversation's mode is honoured here.
      if (!tool.read_only && ctx.get('sandboxPolicy')?.resolve({ session: agent?.session }).mode === 'read-only') {
        throw new Error(`${tool.name} changes files, and this conversation is read-only.`)
      }
      const { ok, text } = await (tool.group === 'lanes'
        ? callInConversation(ctx, agent?.session.header.id, tool.name, args, signal)
        : ctx.agentNotes.call(tool.name, args, { cwd: workspaceOf(agent), signal }))
      const answer = bounded(text, MAX_ANSWER_CHARS)
      // dsh shows every returned value as a success, to the user and to the model.
      if (!ok) throw new Error(answer)
      return { ok, text: answer }
    },
  }
}

/**
 * Registers each tool once for the whole row, and hides from each agent those that its workspace
 * does not use. Tools registered on the agent itself would escape the filter that a parent sets
 * on a subagent.
 */
function offerTools(ctx, offers) {
  const registered = new Map()
  const masks = new Map()
  const register = tool => registered.set(tool.name, ctx.tools.register(define(ctx, tool)))
  STANDING_TOOLS.forEach(register)

  /** Brings the agent's tools up to date, and says whether they changed. */
  async function update(agent, signal) {
    const offered = await offers.in(workspaceOf(agent), signal)
    offered.filter(tool => !registered.has(tool.name)).forEach(register)
    const deny = [...registered.keys()].filter(name => !offered.some(tool => tool.name === name))
    const key = `${registered.size} ${deny}`
    const mask = masks.get(agent) ?? { key: `${STANDING_TOOLS.length} ` }
    if (mask.key === key) return false
    mask.lift?.()
    masks.set(agent, { key, lift: deny.length ? agent.ctx.get('tools').restrict({ deny }) : undefined })
    return true
  }

  return [
    // dsh collects the tools before any hook that can wait, so a change needs a second assembly.
    ctx.on('system-prompt/assemble', async (_assembly, context, next) =>
      context.agent && (await update(context.agent, context.signal)) ? ctx.systemPrompt.assemble(context) : next(),
    ),
    // The engine is asked again at each turn, since a workspace can take up a format at any time.
    ctx.on('agent/status', ({ agent }) => offers.forget(workspaceOf(agent))),
    ctx.on('agent/disposed', ({ agent }) => void masks.delete(agent)),
    ctx.effect(() => () => {
      masks.forEach(mask => mask.lift?.())
      registered.forEach(unregister => unregister())
    }),
  ]
}

export function apply(ctx, config) {
  const offers = new Offers(ctx.agentNotes, ctx.logger)
  const disposers = [...offerTools(ctx, offers), offerSkills(ctx, offers), ...connectHooks(ctx)]
  if (config?.unlessPresets) {
    // The preset service may start before or after this row.
    ctx.inject(['agentPresets'], () => disposers.splice(0).forEach(dispose => dispose()))
  }
}
