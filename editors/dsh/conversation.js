// Gives the engine's lane requests what only the host knows: the conversation's log, and its parent.

const SPOKEN = new Set(['user/message', 'assistant/message'])

/** A conversation's header, its messages and how many events it inherited; nothing if it is gone. */
async function read(ctx, id) {
  const query = ctx.get('sessionQuery')
  let log
  try {
    // Only dsh 0.1.0 lacks `observeSession`, and in 0.1.5 `readSession` fails for every fork.
    log = await (query.observeSession?.(id, { projectionMode: 'none' }) ?? query.readSession(id))
    const header = log.header ?? log.session
    const events = log.events.filter(event => SPOKEN.has(event.type))
    return { header, events, inherited: log.inheritedEventCount ?? header.seedLength }
  } catch (error) {
    ctx.logger.warn(error)
    return undefined
  } finally {
    log?.[Symbol.dispose]?.()
  }
}

/** Calls `tool` for the conversation `id`, in that conversation's own workspace. */
export async function callInConversation(ctx, id, tool, args, signal) {
  const own = await read(ctx, id)
  if (!own?.header.cwd) return { ok: false, text: 'This conversation is gone, or has no workspace.' }
  const { cwd, origin, parentSession } = own.header
  const context = {
    session: id,
    events: own.events,
    // A subagent has a parent too, but is no fork.
    parent: origin === 'subagent' ? undefined : parentSession,
    inherited: own.inherited,
  }
  const call = () => ctx.agentNotes.call(tool, { ...args, context }, { cwd, signal })
  const answer = await call()
  if (!answer.data?.needs) return answer
  const other = await read(ctx, answer.data.needs)
  context.other_events = other?.header.cwd === cwd ? other.events : []
  return call()
}
