// A test-only row of the web profile. It does, over a loopback port, what the browser UI would do.
import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

export const name = 'test-driver'
export const inject = ['agentPresets', 'agents', 'commands', 'sessionController']

export function apply(ctx) {
  const actions = {
    presets: () => ctx.agentPresets.list(),
    open: async options => (await ctx.sessionController.create(options)).sessionId,
    fork: async ({ id }) => (await ctx.sessionController.fork({ sessionId: id })).sessionId,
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

  const server = createServer(async (request, response) => {
    try {
      response.end(JSON.stringify({ value: (await actions[request.url.slice(1)](await json(request))) ?? null }))
    } catch (error) {
      response.end(JSON.stringify({ error: String(error?.stack ?? error) }))
    }
  })
  ctx.effect(() => {
    server.listen(0, '127.0.0.1', () => console.log(`driver port ${server.address().port}.`))
    return () => server.close()
  })
}
