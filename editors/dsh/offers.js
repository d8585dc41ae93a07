// Which tools the engine offers in each workspace.
import { readJson } from './bundle.js'
import { unlessAborted } from './engine.js'

const { tools: ALL_TOOLS } = readJson('editors/dsh/tools.json')
const inGroup = group => ALL_TOOLS.filter(tool => tool.group === group)

// Lanes belong to a conversation, so the engine lists them for no workspace.
const LANE_TOOLS = inGroup('lanes')

/** Offered everywhere, even with no engine, so that a call can say how to install one. */
export const STANDING_TOOLS = [...inGroup('notes'), ...LANE_TOOLS]

export class Offers {
  #answers = new Map()
  #groups = new Map()
  /** The engine's wording of each skill, by its name. */
  skills = {}
  /** Called when a workspace has started or stopped using a group of tools, or the skills' wording has changed. */
  onChange = () => {}

  constructor(engine, logger) {
    this.engine = engine
    this.logger = logger
  }

  /** The engine's descriptions of the tools on offer in `cwd`, remembered until `forget`. */
  in(cwd, signal) {
    if (!this.#answers.has(cwd)) this.#answers.set(cwd, this.#ask(cwd))
    return unlessAborted(this.#answers.get(cwd), signal)
  }

  forget(cwd) {
    this.#answers.delete(cwd)
  }

  async #ask(cwd) {
    let tools = STANDING_TOOLS
    const wording = JSON.stringify(this.skills)
    try {
      const listed = await this.engine.json(['tool', 'list'], { cwd, background: true })
      tools = [...listed.tools, ...LANE_TOOLS]
      this.skills = listed.skills ?? this.skills
    } catch (error) {
      this.logger.warn(error.message)
    }
    const groups = [...new Set(tools.map(tool => tool.group))].join()
    const before = this.#groups.get(cwd) ?? groups
    this.#groups.set(cwd, groups)
    if (groups !== before || JSON.stringify(this.skills) !== wording) this.onChange()
    return tools
  }
}
