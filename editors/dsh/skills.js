// The bundled skills. One that names a group is offered only where that group's tools are.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { folder } from './bundle.js'

const PROVIDER = 'agent-notes'
// dsh's rank for bundled skills: a project's or a user's skill of the same name wins.
const RANK = 600

/** Reads our own SKILL.md files, whose front matter has one plain or quoted value a line. */
function readSkill(path) {
  const [, head, content] = /^---\n(.*?)\n---\n+(.*)$/s.exec(readFileSync(path, 'utf8').replaceAll('\r\n', '\n'))
  const field = key => {
    const value = new RegExp(`^${key}: *(.+?) *$`, 'm').exec(head)?.[1]
    if (value?.startsWith('"')) return JSON.parse(value)
    return value?.startsWith("'") ? value.slice(1, -1).replaceAll("''", "'") : value
  }
  return {
    group: field(' +group'),
    skill: {
      name: field('name'),
      description: field('description'),
      content,
      path,
      resourceBase: { kind: 'directory', path: dirname(path) },
      invocation: { modelInvocable: true, userInvocable: true },
      source: 'bundled',
      provider: PROVIDER,
    },
  }
}

export function offerSkills(ctx, offers) {
  const bundled = readdirSync(join(folder, 'skills'))
    .map(name => join(folder, 'skills', name, 'SKILL.md'))
    .filter(existsSync)
    .map(readSkill)

  return ctx.skills.registerProvider(({ invalidate }) => {
    offers.onChange = invalidate
    return {
      name: PROVIDER,
      async list({ cwd, signal }) {
        const tools = cwd ? await offers.in(cwd, signal) : []
        return bundled
          .filter(({ group }) => !group || tools.some(tool => tool.group === group))
          .map(({ skill }) => ({ ...skill, ...offers.skills[skill.name] }))
          .map(skill => ({ ...skill, rank: RANK, locator: skill }))
      },
      get: async candidate => candidate.locator,
    }
  })
}
