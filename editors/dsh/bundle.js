// The files that are installed with this package.
import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

export const folder = resolve(fileURLToPath(import.meta.url), '..', '..', '..')

export const readJson = path => JSON.parse(readFileSync(join(folder, path), 'utf8'))

export const { version } = readJson('package.json')
