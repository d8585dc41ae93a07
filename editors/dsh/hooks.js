// Asks the engine before and after the agent changes a file with one of dsh's own tools.
import { resolve } from 'node:path'
import { bounded, EngineError, workspaceOf } from './engine.js'

// A conversation may be reached by the host's row and by its preset's; only one of them acts on a call.
const claimed = { 'before-edit': new WeakSet(), 'after-edit': new WeakSet() }

function editedPath({ name, arguments: args }) {
  if (name === 'write' || name === 'edit') return args?.file_path
  if (name === 'str_replace_editor' && args?.command !== 'view') return args?.path
  return undefined
}

export function watchEdits(ctx) {
  async function ask(hook, exec) {
    const path = editedPath(exec)
    if (typeof path !== 'string' || !path || claimed[hook].has(exec)) return undefined
    claimed[hook].add(exec)
    const cwd = workspaceOf(exec.agent)
    // From dsh 0.2 the model can change directory, and its relative paths follow.
    const current = (exec.agent && ctx.get('workingDirectory')?.get(exec.agent.session)) ?? cwd
    const args = ['hook', hook, '--', resolve(current, path)]
    try {
      return await ctx.agentNotes.run(args, { cwd, signal: exec.signal, background: true })
    } catch (error) {
      // A missing or broken engine must not stop the agent from editing.
      if (error instanceof EngineError) ctx.logger.warn(error.message)
      else if (!exec.signal?.aborted) throw error
      return undefined
    }
  }

  async function before(exec, next) {
    const answer = await ask('before-edit', exec)
    // Python also exits with 1 when it crashes, but then prints no reason.
    const reason = answer?.code === 1 && bounded(answer.stdout)
    return reason ? { kind: 'deny', reason } : next()
  }

  async function after(exec, result, next) {
    const decision = await next()
    if (result.isError || decision.kind !== 'accept') return decision
    const answer = await ask('after-edit', exec)
    const text = answer?.code === 0 && bounded(answer.stdout)
    if (!text) return decision
    return { ...decision, content: [...(decision.content ?? result.content), { type: 'text', text: `\n\n${text}` }] }
  }

  return [ctx.on('tools/pre-execute', before), ctx.on('tools/post-execute', after)]
}
