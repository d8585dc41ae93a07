// @ts-check
// The projects in a window. Several workspace folders may lie in one.

const vscode = require('vscode');
const { withoutIcons } = require('./messages');

/**
 * @typedef {{execute: (command: string, ...values: unknown[]) => Promise<string | null>}} Client
 * @typedef {{uri: string, name: string}} Project
 */

/**
 * Resolves to each project of the workspace folders, once.
 * @param {Client} client
 * @returns {Promise<Project[]>}
 */
async function projects(client) {
  /** @type {Map<string, Project>} */
  const found = new Map();
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    const root = vscode.Uri.parse((await client.execute('an.root', `${folder.uri}`)) ?? `${folder.uri}`);
    const name = `${root}` === `${folder.uri}` ? folder.name : (root.path.split('/').pop() ?? '');
    if (!found.has(`${root}`)) found.set(`${root}`, { uri: `${root}`, name });
  }
  return [...found.values()];
}

/**
 * Resolves to the URI of the active file's project, or else of the only one, or else of the one that the user picks.
 * @param {Client} client
 */
async function activeProject(client) {
  const all = await projects(client);
  const file = vscode.window.activeTextEditor?.document.uri;
  const root = file?.scheme === 'file' && (await client.execute('an.root', `${file}`));
  // A file from elsewhere, such as a library's README, must not draw a new note to its own repository.
  const isOurs = root && (!all.length || all.some((it) => it.uri === `${vscode.Uri.parse(root)}`));
  if (isOurs) return root;
  if (file && vscode.workspace.getWorkspaceFolder(file)) return `${file}`;
  if (!all.length) throw new Error('open a project first');
  if (all.length === 1) return all[0].uri;
  const choices = all.map(({ uri, name }) => ({
    label: withoutIcons(name),
    description: withoutIcons(vscode.Uri.parse(uri).fsPath),
    uri,
  }));
  return (await vscode.window.showQuickPick(choices, { placeHolder: 'Which project?' }))?.uri;
}

module.exports = { activeProject, projects };
