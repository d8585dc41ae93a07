// The notes that wait to go with a message. They belong to the first one that the user sends after attaching them.
import { randomUUID } from 'node:crypto'
import { callInConversation } from './conversation.js'

export class Attachments {
  /** For each conversation, the keys that go with its next message. */
  #waiting = new Map()
  /** For each message that is sent but not yet read by the model, the keys that it took. */
  #queued = new Map()
  /** For each conversation, the messages that have left the queue and are not yet in its log, with their keys. */
  #underWay = new Map()

  constructor(ctx) {
    this.ctx = ctx
    ctx.on('agent/inbox/inserted', event => this.#sent(event))
    ctx.on('agent/inbox/discarded', event => this.#withdrawn(event))
    ctx.on('agent/inbox/claimed', event => this.#claimed(event))
    ctx.on('agent/pre-step', (step, next) => this.#deliver(step, next))
    ctx.on('session/event', (session, event) => this.#logged(session, event))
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

  #claimed({ agent, message }) {
    if (message.source?.kind !== 'user') return
    const session = agent.session.header.id
    const { messages = [], keys = [] } = this.#underWay.get(session) ?? {}
    this.#underWay.set(session, { agent, messages: [...messages, message], keys: [...new Set([...keys, ...this.#take(message)])] })
  }

  async #deliver(step, next) {
    const decision = await next()
    const session = step.agent.session.header.id
    const underWay = this.#underWay.get(session)
    if (decision.kind !== 'enter' || !underWay?.keys.length) return decision
    // The notes are read now, so that what is sent is what they say at this moment.
    const { ok, text, data } = await callInConversation(this.ctx, session, 'panel-attach', { keys: underWay.keys }, step.signal)
    if (!ok) this.change(session, { add: underWay.keys.splice(0) })
    const said = ok ? data.attachment : `The user attached notes, but none could be sent. They stay attached. Tell the user why: ${text}`
    const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text: said }], source: { kind: 'agent-notes' } }
    underWay.carrierId = message.id
    return { ...decision, messages: [...decision.messages, message] }
  }

  #logged(session, { type, data }) {
    const underWay = this.#underWay.get(session.header.id)
    if (!underWay) return
    if (type === 'user/message') {
      underWay.messages = underWay.messages.filter(message => message.id !== data.id)
      if (data.id === underWay.carrierId) underWay.keys = []
    }
    if (type !== 'turn/end') return
    this.#underWay.delete(session.header.id)
    this.change(session.header.id, { add: underWay.keys })
    // dsh logs a message only once every plugin has prepared the step, and forgets one that is stopped sooner.
    // Our waits for the engine make that likely. Nothing can be logged while an event is being announced.
    if (data.reason?.kind !== 'aborted' || data.reason.reason?.kind !== 'user') return
    queueMicrotask(() => {
      try {
        this.#keep(underWay)
      } catch (error) {
        this.ctx.logger.warn(error)
      }
    })
  }

  /**
   * After 0.1.0, which alone has `session.events`, the system prompt must be the first message in the log.
   * So until the model has been asked once, a message goes back to the queue instead.
   */
  #keep({ agent: { session, inbox }, messages }) {
    if (session.events || session.requestHeader()) {
      for (const message of messages) session.append('user/message', message, { surfaceOp: 'append' })
    } else {
      for (const message of messages.toReversed()) inbox.prepend('next-turn', message)
    }
  }
}
