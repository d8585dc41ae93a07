// Finds `an` and runs it. Every process goes through dsh's `subprocess` service, which takes an
// argument list and leaves the host's keys and tokens out of the environment.
import { folder, version } from './bundle.js'

const RUN_TIMEOUT_MS = 120_000
// The first `uvx` run builds the engine and fetches its dependencies.
const PROBE_TIMEOUT_MS = 180_000
const RETRY_AFTER_MS = 300_000
const MAX_STREAM_BYTES = 32 * 1024 * 1024
const MAX_TEXT_CHARS = 12_000

/** The engine is missing or did not answer. The message is written for the user. */
export class EngineError extends Error {}

/** The folder that a conversation was opened in. */
export const workspaceOf = agent => agent?.session.header.cwd ?? process.cwd()

/** Shortens text to whole lines within `limit` characters, and says how much is left out. */
export function bounded(text, limit = MAX_TEXT_CHARS) {
  const whole = text.trimEnd()
  if (whole.length <= limit) return whole
  const lineEnd = whole.lastIndexOf('\n', limit)
  const end = lineEnd > 0 ? lineEnd : limit
  const omitted = whole.slice(end + 1).split('\n').length
  return `${whole.slice(0, end).toWellFormed()}\n… ${omitted} more ${omitted === 1 ? 'line' : 'lines'} not shown`
}

/** Releases are compatible within a major version, or within a minor one before 1.0. */
function series(release) {
  const [major, minor] = release.split('.')
  return major === '0' ? `0.${minor}` : major
}

/** The end of what a failed run printed, which is where a traceback or uv names the cause. */
function failure({ code, stdout, stderr }) {
  const detail = (stderr.trim() || stdout.trim()).slice(-1000).toWellFormed()
  return `exited with ${code ?? 'a signal'}${detail && `: ${detail}`}`
}

/** Settles like `promise`, or rejects once `signal` aborts; the work itself goes on for other callers. */
export function unlessAborted(promise, signal) {
  if (!signal) return promise
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason)
    if (signal.aborted) abort()
    signal.addEventListener('abort', abort, { once: true })
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

export class Engine {
  /** `command` is the user's setting: a program, or a program and its leading arguments. */
  constructor(subprocess, command) {
    this.subprocess = subprocess
    this.setting = command == null ? undefined : [command].flat()
    if (this.setting?.length === 0 || this.setting?.some(part => typeof part !== 'string' || !part)) {
      throw new TypeError('Agent Notes: the `command` setting must be a string or a list of strings')
    }
  }

  /**
   * Runs `an ...args` in `cwd`, with the string `input` on stdin, and gives `{code, stdout, stderr}`.
   * A `background` run, which nobody asked for, does not repeat a search that has just failed.
   */
  async run(args, { cwd, input, signal, background = false }) {
    const command = await unlessAborted(this.locate(background), signal)
    try {
      // The engine then names tools in its messages, and this command for what no tool does.
      const env = { AN_DSH_COMMAND: JSON.stringify(command) }
      return await this.spawn([...command, ...args], { cwd, env, input, signal, timeoutMs: RUN_TIMEOUT_MS })
    } catch (error) {
      if (!(error instanceof EngineError)) throw error
      this.search = undefined // It may have been uninstalled or moved.
      const words = args.join(' ').split(' --')[0]
      throw new EngineError(`\`an ${words}\` failed: ${error.message}`)
    }
  }

  /** Like `run` with `--format json` appended, but gives the parsed answer. */
  async json(args, options) {
    const result = await this.run([...args, '--format', 'json'], options)
    try {
      return JSON.parse(result.stdout)
    } catch {
      throw new EngineError(`\`an ${args.join(' ')}\` gave no answer and ${failure(result)}`)
    }
  }

  /** Calls one of the engine's tools, and gives its `{ok, text, data}`. A missing engine is an answer too. */
  async call(tool, args, options) {
    try {
      return await this.json(['tool', 'call', tool], { ...options, input: JSON.stringify(args ?? {}) })
    } catch (error) {
      if (!(error instanceof EngineError)) throw error
      return { ok: false, text: error.message }
    }
  }

  locate(background) {
    if (this.missedAt !== undefined && (!background || Date.now() - this.missedAt > RETRY_AFTER_MS)) {
      this.search = this.missedAt = undefined
    }
    this.search ??= this.find().catch(error => {
      this.missedAt = Date.now()
      throw error
    })
    return this.search
  }

  async find() {
    // A setting that does not work is reported: falling back would run an engine that nobody chose.
    const candidates = this.setting ? [this.setting] : [['an'], ['uvx', '--quiet', '--from', folder, 'an']]
    const tried = []
    for (const command of candidates) {
      const problem = await this.probe(command)
      if (!problem) return this.setting || command[0] !== 'uvx' ? command : this.offline(command)
      tried.push(`- ${command.join(' ')}: ${problem}`)
    }
    const advice = this.setting
      ? 'Correct or remove the `command` setting of the `an-engine` row.'
      : `Install uv, which then runs it from the bundle, or put \`an\` on PATH with: pipx install "${folder}"`
    throw new EngineError(
      [`The Agent Notes engine (an ${series(version)}.x) was not found. ${advice}`, 'Tried:', ...tried].join('\n'),
    )
  }

  /** uv would ask the package index at every run, though the first has fetched all that the engine needs. */
  async offline([program, ...args]) {
    const command = [program, '--offline', ...args]
    return (await this.probe(command)) ? [program, ...args] : command
  }

  /** Says why `command` cannot serve, or nothing if it can. */
  async probe(command) {
    let result
    try {
      result = await this.spawn([...command, '--version'], { cwd: folder, timeoutMs: PROBE_TIMEOUT_MS })
    } catch (error) {
      return error.message
    }
    if (result.code !== 0) return failure(result)
    const found = /^an (\d+\.\d+\S*)/.exec(result.stdout)?.[1]
    if (!found) return 'this is another program'
    return series(found) === series(version) ? undefined : `version ${found} is not compatible`
  }

  async spawn([program, ...args], { cwd, env, input, signal, timeoutMs }) {
    const timeout = AbortSignal.timeout(timeoutMs)
    let child, outcome
    try {
      child = this.subprocess.spawn({
        // Resolved first, so that a file in the workspace can never stand in for the program.
        argv: [await this.subprocess.resolveExecutable(program), ...args],
        cwd,
        env,
        stdio: {
          stdin: input === undefined ? 'ignore' : { data: input },
          stdout: { maxBytes: MAX_STREAM_BYTES },
          stderr: { maxBytes: MAX_STREAM_BYTES },
        },
        graceMs: 2000,
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      })
      outcome = await child.done
    } catch (error) {
      signal?.throwIfAborted()
      throw new EngineError(error.message.replace(/^subprocess-local: /, ''))
    }
    signal?.throwIfAborted()
    if (timeout.aborted) throw new EngineError(`no answer in ${timeoutMs / 1000} seconds`)
    const read = stream => child.collected[stream].readFrom(0).text
    return { code: outcome.exitCode, stdout: read('stdout'), stderr: read('stderr') }
  }
}
