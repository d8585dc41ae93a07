// A test-only row of the web profile. It does, over a loopback port, what the browser UI would do.
import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

export const name = 'test-driver'
export const inject = ['agentPresets', 'agents', 'commands']

/** dsh 0.1.0 has no `sessionController`, and takes the same requests in an envelope. */
async function request(ctx, verb, payload, subject = 'sessions') {
  if (ctx.get('sessionController')) return ctx.get('sessionController')[verb](payload)
  const { result } = await ctx.get('apiProxy')[subject][verb]({ rpcId: randomUUID(), payload })
  if (!result.ok) throw new Error(result.error.message)
  return result.value
}

export function apply(ctx) {
  const actions = {
    presets: () => ctx.agentPresets.list(),
    open: async options => (await request(ctx, 'create', options)).sessionId,
    fork: async ({ id }) => (await request(ctx, 'fork', { sessionId: id })).sessionId,
    addWorkspace: options => request(ctx, 'create', options, 'workspace'),
    /** Makes the conversation longer by many messages, in one turn. */
    async lengthen({ id, count }) {
      const agent = ctx.agents.get(id)
      const said = text => ({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } })
      for (let n = 1; n < count; n++) agent.inject(said(`Filler ${n}`))
      agent.followup(said('The last filler'))
      await agent.whenIdle()
    },
    /** Sends a message, and does not wait for the turn. */
    send({ id, text }) {
      ctx.agents.get(id).followup({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } })
    },
    stop: ({ id }) => request(ctx, 'cancel', { sessionId: id }),
    idle: ({ id }) => ctx.agents.get(id).whenIdle(),
    async failures({ id }) {
      const query = ctx.get('sessionQuery')
      const { events } = await query.readSession(id)
      return events.filter(event => event.type === 'tool/result').map(event => JSON.stringify(event.data).includes('"isError":true'))
    },
    async command({ id, line }) {
      const run = await ctx.commands.execute(ctx.agents.get(id), line, [], new AbortController().signal)
      return run?.result
    },
    async prompt({ id, text, messageId }) {
      const agent = ctx.agents.get(id)
      agent.followup({ id: messageId ?? randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } })
      await agent.whenIdle()
      return errors.splice(0)
    },
  }
  const errors = []
  ctx.on('agent/error', ({ error }) => void errors.push(String(error?.stack ?? error)))

  const server = createServer(async (asked, response) => {
    try {
      response.end(JSON.stringify({ value: (await actions[asked.url.slice(1)](await json(asked))) ?? null }))
    } catch (error) {
      response.end(JSON.stringify({ error: String(error?.stack ?? error) }))
    }
  })
  ctx.effect(() => {
    server.listen(0, '127.0.0.1', () => console.log(`driver port ${server.address().port}.`))
    return () => server.close()
  })
}
