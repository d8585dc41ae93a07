// The host's half of the Notes panel: its route.
import { text } from 'node:stream/consumers'
import { Attachments } from './attachments.js'
import { callInConversation } from './conversation.js'

export const name = 'agent-notes-panel'
export const inject = ['agentNotes']

const PATH = '/api/agent-notes'
const REQUESTS = /^(?:panel|lanes)-[a-z]+$/
const NOT_A_REQUEST = { ok: false, text: 'This is not a request of the Notes panel.' }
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

const areKeys = (keys = []) => Array.isArray(keys) && keys.every(key => typeof key === 'string')

export function apply(ctx) {
  const attachments = new Attachments(ctx)

  /** It does not wait for the engine, so that a message sent right after the click has the note. */
  function changeAttached({ session, args }) {
    if (!areKeys(args?.add) || !areKeys(args?.remove)) return NOT_A_REQUEST
    attachments.change(session, args ?? {})
    return { ok: true }
  }

  async function askEngine({ session, request, args }) {
    const before = attachments.of(session)
    const result = await callInConversation(ctx, session, request, args)
    if (!result.ok) return result
    if (request === 'panel-attach') attachments.change(session, { remove: before, add: result.data.found })
    if (request === 'panel-delete') attachments.change(session, { remove: [args.key] })
    if (result.data?.keys) attachments.change(session, { remove: before.filter(key => !result.data.keys.includes(key)) })
    return result
  }

  async function answer(body) {
    const asked = parse(body)
    if (!asked) return NOT_A_REQUEST
    const result = asked.request === 'panel-attached' ? changeAttached(asked) : await askEngine(asked)
    return { ...result, attached: attachments.of(asked.session) }
  }

  // Only the web profile has a connection.
  ctx.inject(['connection', 'sessionQuery'], scope => void scope.effect(() => serve(scope, answer)))
}
