// Starts the server and asks the user for what its commands need. Every rule and rewrite is the server's.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const vscode = require('vscode');
const { NotesClient, complain, save } = require('./client');
const { locate } = require('./locate');

const MARKERS = ['.agents/notes', '.agents/an.toml', 'anchors', '.agentprotocol'];
const INSTALL =
  'Install it with "uv tool install <path to a clone of the Agent Notes repository>", or set an.command.';

let output;
/** The running client, or undefined. Each restart waits for the one before. */
let running = Promise.resolve();

function folders() {
  return (vscode.workspace.workspaceFolders ?? []).map((it) => it.uri.fsPath);
}

/** @param {boolean} asked Whether the user wants the server now, and so should hear that it is missing. */
function restart(asked) {
  running = running.then(async (old) => {
    await old?.dispose().catch(() => {});
    return start(asked);
  });
  return running;
}

async function start(asked) {
  const configured = [vscode.workspace.getConfiguration('an').get('command') ?? []].flat().filter(Boolean);
  const trusted = vscode.workspace.isTrusted ? folders() : [];
  const command = locate(configured.map(String), trusted);
  if (!command) {
    const hasNotes = folders().some((folder) => MARKERS.some((it) => fs.existsSync(path.join(folder, it))));
    if (asked || hasNotes) sayMissing(configured[0] ?? 'an');
    return undefined;
  }
  output.info(`Running ${command.join(' ')} lsp`);
  // A launcher such as `uv run` or `python -m` runs code from its working directory.
  const client = new NotesClient(command, trusted[0] ?? os.homedir(), output);
  try {
    await client.start();
    return client;
  } catch (error) {
    complain(new Error(`"${command.join(' ')} lsp" did not start (${error.message ?? error}). ${INSTALL}`));
    return undefined;
  }
}

async function sayMissing(program) {
  const restricted = vscode.workspace.isTrusted ? '' : ' A .venv is used only in a trusted workspace.';
  const message = `Agent Notes cannot find "${program}". ${INSTALL}${restricted}`;
  const choice = await vscode.window.showWarningMessage(message, 'Try Again', 'Open Settings');
  if (choice === 'Try Again') restart(true);
  if (choice === 'Open Settings') vscode.commands.executeCommand('workbench.action.openSettings', 'an.command');
}

async function reject(client, uri) {
  const reason = await askText('Why is this proposal rejected?');
  if (reason) await client.change('an.reject', uri, reason);
}

async function reclassify(client, uri) {
  const classes = await client.ask('an.classes', uri);
  if (classes?.length === 0) throw new Error('this project has no classes');
  const chosen = classes && (await vscode.window.showQuickPick(classes, { placeHolder: 'Class' }));
  if (chosen) await client.change('an.reclassify', uri, chosen);
}

async function create(client, uri) {
  const classes = await client.ask('an.classes', uri);
  const title = classes && (await askText('Title of the new note'));
  if (!title) return;
  const chosen = classes.length ? await vscode.window.showQuickPick(classes, { placeHolder: 'Class' }) : '';
  if (chosen === undefined) return;
  const lifecycle = await vscode.window.showQuickPick(['proposed', 'implemented'], { placeHolder: 'Lifecycle' });
  if (lifecycle) await client.change('an.new', uri, title, chosen, lifecycle);
}

async function askText(prompt) {
  return (await vscode.window.showInputBox({ prompt, ignoreFocusOut: true }))?.trim();
}

function activeFile() {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (uri?.scheme !== 'file') throw new Error('open a note first');
  return uri;
}

async function activeProject() {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const all = vscode.workspace.workspaceFolders ?? [];
  if (uri?.scheme === 'file' && (!all.length || vscode.workspace.getWorkspaceFolder(uri))) return uri;
  if (!all.length) throw new Error('open a project first');
  return (all.length === 1 ? all[0] : await vscode.window.showWorkspaceFolderPick())?.uri;
}

/** A command that runs `action` on the URI that it is given, or else on the one that `choose` finds. */
function command(action, choose = activeFile) {
  return async (given) => {
    try {
      const uri = given ?? (await choose());
      const client = uri && ((await running) ?? (await restart(true)));
      if (client) await action(client, uri.toString());
    } catch (error) {
      complain(error);
    }
  };
}

exports.activate = (context) => {
  output = vscode.window.createOutputChannel('Agent Notes', { log: true });
  const commands = {
    'agentNotes.promote': command((client, uri) => client.change('an.promote', uri)),
    'agentNotes.reject': command(reject),
    'agentNotes.archive': command((client, uri) => client.change('an.archive', uri)),
    'agentNotes.reclassify': command(reclassify),
    'agentNotes.new': command(create, activeProject),
    'agentNotes.restart': async () => void (await restart(true)),
    'an.client.reject': command(reject),
    'an.client.save': save,
  };
  context.subscriptions.push(
    output,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => restart(false)),
    vscode.workspace.onDidChangeConfiguration((it) => it.affectsConfiguration('an.command') && restart(true)),
    vscode.workspace.onDidRenameFiles(async (it) => (await running)?.renamed(it.files)),
  );
  restart(false);
};

exports.deactivate = async () => (await running)?.dispose();
