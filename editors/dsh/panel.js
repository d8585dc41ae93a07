// The host's half of the Notes panel: its route, and the notes that wait to go with the next message.
import { randomUUID } from 'node:crypto'
import { text } from 'node:stream/consumers'
import { callInConversation } from './conversation.js'

export const name = 'agent-notes-panel'
export const inject = ['agentNotes']

const PATH = '/api/agent-notes'
const REQUESTS = /^(?:panel|lanes)-[a-z]+$/
const MAX_BODY_BYTES = 8 * 1024 * 1024

/** dsh 0.1.0 has no login, so this asks what its own routes ask: the page that it served on loopback. */
function isOwnPage({ headers }) {
  return /^(?:127\.0\.0\.1|localhost|\[::1\]):\d+$/.test(headers.host) && headers.origin === `http://${headers.host}`
}

function serve(ctx, answer) {
  if (ctx.connection.fetch) {
    const fetch = async request => Response.json(await answer(await request.text()))
    return ctx.connection.fetch.register({ path: PATH, methods: ['POST'], requestBody: 'buffered', fetch })
  }
  async function handler(request, response) {
    if (request.method !== 'POST' || !isOwnPage(request)) return void response.writeHead(403).end()
    if (!(request.headers['content-length'] <= MAX_BODY_BYTES)) return void response.writeHead(413).end()
    const body = JSON.stringify(await answer(await text(request)))
    response.writeHead(200, { 'content-type': 'application/json' }).end(body)
  }
  return ctx.get('webServer').register({ kind: 'exact', path: PATH, handler })
}

function parse(body) {
  try {
    const asked = JSON.parse(body)
    return typeof asked.session === 'string' && REQUESTS.test(asked.request) ? asked : undefined
  } catch {
    return undefined
  }
}

export function apply(ctx) {
  /** For each conversation, the keys of the notes that go with its next message. */
  const attached = new Map()

  async function answer(body) {
    const asked = parse(body)
    if (!asked) return { ok: false, text: 'This is not a request of the Notes panel.' }
    const result = await callInConversation(ctx, asked.session, asked.request, asked.args)
    if (asked.request === 'panel-attach' && result.ok) attached.set(asked.session, asked.args.keys)
    return { ...result, attached: attached.get(asked.session) ?? [] }
  }

  // Only the web profile has a connection.
  ctx.inject(['connection', 'sessionQuery'], scope => void scope.effect(() => serve(scope, answer)))

  ctx.on('agent/pre-step', async (step, next) => {
    const decision = await next()
    const session = step.agent.session.header.id
    const keys = attached.get(session)
    const isPrompt = step.messages.some(message => message.source?.kind === 'user')
    if (!keys?.length || !isPrompt || decision.kind !== 'enter') return decision
    attached.delete(session)
    // The notes are read now, so that what is sent is what they say at this moment.
    const { ok, text, data } = await callInConversation(ctx, session, 'panel-attach', { keys }, step.signal)
    const said = ok ? data.attachment : `The user attached notes, but none could be sent. Tell them why: ${text}`
    const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: said }], source: { kind: 'agent-notes' } }
    return { ...decision, messages: [...decision.messages, message] }
  })
}
