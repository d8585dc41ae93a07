// The notes that wait to go with a message. They belong to the first one that the user sends after attaching them.
import { randomUUID } from 'node:crypto'
import { callInConversation } from './conversation.js'

export class Attachments {
  /** For each conversation, the keys that go with its next message. */
  #waiting = new Map()
  /** For each message that is sent but not yet read by the model, the keys that it took. */
  #queued = new Map()

  constructor(ctx) {
    this.ctx = ctx
    ctx.on('agent/inbox/inserted', event => this.#sent(event))
    ctx.on('agent/inbox/discarded', event => this.#withdrawn(event))
    ctx.on('agent/pre-step', (step, next) => this.#deliver(step, next))
  }

  of(session) {
    return this.#waiting.get(session) ?? []
  }

  /** The page says what to change, never the whole list, since its own may be out of date. */
  change(session, { add = [], remove = [] }) {
    const keys = [...new Set([...this.of(session).filter(key => !remove.includes(key)), ...add])]
    if (keys.length) this.#waiting.set(session, keys)
    else this.#waiting.delete(session)
  }

  #sent({ agent, message }) {
    if (message.source?.kind !== 'user') return
    const [session, known] = [agent.session.header.id, this.#queued.get(message.id)]
    this.#queued.set(message.id, { keys: known?.keys ?? this.of(session) })
    if (!known) this.#waiting.delete(session)
  }

  /** To edit a queued message, dsh discards it and at once inserts it again. Otherwise its notes wait anew. */
  #withdrawn({ agent, message }) {
    const entry = this.#queued.get(message.id)
    queueMicrotask(() => {
      if (entry && this.#queued.get(message.id) === entry) this.change(agent.session.header.id, { add: this.#take(message) })
    })
  }

  #take({ id }) {
    const keys = this.#queued.get(id)?.keys ?? []
    this.#queued.delete(id)
    return keys
  }

  async #deliver(step, next) {
    const decision = await next()
    const session = step.agent.session.header.id
    const keys = [...new Set(step.messages.flatMap(message => this.#take(message)))]
    if (decision.kind !== 'enter') this.change(session, { add: keys })
    if (decision.kind !== 'enter' || !keys.length) return decision
    // The notes are read now, so that what is sent is what they say at this moment.
    const { ok, text, data } = await callInConversation(this.ctx, session, 'panel-attach', { keys }, step.signal)
    const said = ok ? data.attachment : `The user attached notes, but none could be sent. Tell them why: ${text}`
    const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: said }], source: { kind: 'agent-notes' } }
    return { ...decision, messages: [...decision.messages, message] }
  }
}
