// Asks the engine's hooks at the right moments, and passes on what they say.
import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import { bounded, EngineError, unlessAborted, workspaceOf } from './engine.js'

// A conversation may be reached by the host's row and by its preset's; only one of them acts on an occasion.
const claimed = Object.fromEntries(
  ['start', 'prompt', 'before-edit', 'decisions', 'after-edit', 'stop'].map(hook => [hook, new WeakSet()]),
)

/** By conversation, the messages from the engine that are not yet in its log, and when the last will have come. */
const untold = new Map()

/** The file of a call to one of dsh's own file tools, and whether the call changes it. */
function fileOf({ name, arguments: args }) {
  if (['read', 'write', 'edit'].includes(name)) return { path: args?.file_path, changes: name !== 'read' }
  if (name === 'str_replace_editor') return { path: args?.path, changes: args?.command !== 'view' }
  return {}
}

const message = text => ({
  id: randomUUID(),
  role: 'user',
  content: [{ type: 'text', text }],
  source: { kind: 'agent-notes' },
})

/** Who is listening. A subagent has a context of its own, in its parent's conversation. */
function listener(agent) {
  if (!agent) return []
  const { id, origin, parentSession } = agent.session.header
  return origin === 'subagent' && parentSession ? ['--conversation', parentSession, '--agent', id] : ['--conversation', id]
}

export function connectHooks(ctx) {
  const decisions = new WeakMap()

  /** What a hook says, if anything. It is asked once for each `occasion`. */
  async function ask(hook, occasion, { agent, signal, input }, ...operands) {
    if (claimed[hook].has(occasion)) return undefined
    claimed[hook].add(occasion)
    try {
      const options = { cwd: workspaceOf(agent), input, signal, background: true }
      const answer = await ctx.agentNotes.json(['hook', hook, ...operands, ...listener(agent)], options)
      return typeof answer?.text === 'string' ? bounded(answer.text) : undefined
    } catch (error) {
      // A missing or broken engine must not stop the agent.
      if (error instanceof EngineError) ctx.logger.warn(error.message)
      else if (!signal?.aborted) throw error
      return undefined
    }
  }

  async function askAboutFile(hook, exec) {
    const { path } = fileOf(exec)
    if (typeof path !== 'string' || !path) return undefined
    // From dsh 0.2 the model can change directory, and its relative paths follow.
    const current = (exec.agent && ctx.get('workingDirectory')?.get(exec.agent.session)) ?? workspaceOf(exec.agent)
    return ask(hook, exec, { agent: exec.agent, signal: exec.signal }, resolve(current, path))
  }

  /** Asks in turn, and keeps the answer. The user's Stop does not end that, since their message is kept too. */
  function askAhead(session, asking) {
    const { id } = session.header
    if (!untold.has(id)) untold.set(id, { messages: [] })
    const own = untold.get(id)
    own.ready = Promise.resolve(own.ready)
      .then(asking)
      .then(text => text && own.messages.push(message(text)), error => ctx.logger.warn(error))
  }

  async function start(step, next) {
    const { agent, signal } = step
    const typed = step.messages.filter(one => one.source?.kind === 'user')
    const input = typed.flatMap(one => one.content.map(block => block.text ?? '')).join('\n')
    // A fork or a reopened conversation has heard it already, but the engine notes where each one begins.
    if (step.messages.length) askAhead(agent.session, () => ask('start', agent, { agent }).then(text => step.turn === 1 && text))
    if (typed.length) askAhead(agent.session, () => ask('prompt', typed[0], { agent, input }))
    const decision = await next()
    const own = untold.get(agent.session.header.id)
    await unlessAborted(Promise.resolve(own?.ready), signal)
    // With no message there is no request, and ours must not cause one.
    if (decision.kind !== 'enter' || !decision.messages.length || !own) return decision
    return { ...decision, messages: [...new Set([...decision.messages, ...own.messages])] }
  }

  function logged(session, event) {
    const own = untold.get(session.header.id)
    if (event.type === 'user/message' && own) own.messages = own.messages.filter(one => one.id !== event.data.id)
    if (event.type === 'compaction/summary') askAhead(session, () => ask('start', event, { agent: { session } }, '--compacted'))
  }

  // dsh can say nothing before a write without refusing it. But it lets the model change only a file that
  // it has read, so the read is the last moment before the edit.
  async function before(exec, next) {
    const reason = fileOf(exec).changes && (await askAboutFile('before-edit', exec))
    if (reason) return { kind: 'deny', reason }
    const decision = await next()
    // Asked ahead of the call, since the engine also notes what the file held.
    const text = decision.kind !== 'deny' && (await askAboutFile('decisions', exec))
    if (text) decisions.set(exec, text)
    return decision
  }

  /** Even after a call that failed, since the engine gives them only once. */
  async function tellDecisions(exec, _result, next) {
    const decision = await next()
    if (!decisions.has(exec)) return decision
    // A message of their own, so that they are not taken for a part of the file.
    return { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), message(decisions.get(exec))] }
  }

  async function tellFindings(exec, result, next) {
    const decision = await next()
    if (result.isError || decision.kind !== 'accept' || !fileOf(exec).changes) return decision
    const text = await askAboutFile('after-edit', exec)
    if (!text) return decision
    return { ...decision, content: [...(decision.content ?? result.content), { type: 'text', text: `\n\n${text}` }] }
  }

  async function stop(ending) {
    const text = await ask('stop', ending, ending)
    // The turn goes on for another step.
    if (text) ending.agent.steer(message(text))
  }

  return [
    ctx.on('agent/pre-step', start),
    ctx.on('session/event', logged),
    ctx.on('tools/pre-execute', before),
    ctx.on('tools/post-execute', tellDecisions),
    ctx.on('tools/post-execute', tellFindings),
    ctx.on('agent/turn-stopping', stop),
  ]
}
