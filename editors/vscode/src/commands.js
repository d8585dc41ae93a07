// The palette's commands: each asks the user for what the server's command needs, and shows its outcome.

const fs = require('node:fs');
const vscode = require('vscode');
const { complain, report } = require('./messages');

class Commands {
  #server;
  #output;
  /** The commands that have been sent and not yet answered. */
  #running = new Set();

  constructor(server, output) {
    this.#server = server;
    this.#output = output;
  }

  register() {
    const commands = {
      'agentNotes.promote': on(activeFile, (uri) => this.change('an.promote', uri)),
      'agentNotes.reject': on(activeFile, (uri) => this.#reject(uri)),
      'agentNotes.archive': on(activeFile, (uri) => this.change('an.archive', uri)),
      'agentNotes.reclassify': on(activeFile, (uri) => this.#reclassify(uri)),
      'agentNotes.new': on(activeProject, (uri) => this.#create(uri)),
      'agentNotes.restart': async () => void (await this.#server.restart(true)),
      'an.client.reject': on(activeFile, (uri) => this.#reject(uri)),
    };
    const registered = Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run));
    return vscode.Disposable.from(...registered);
  }

  /** Runs a server command that changes files, unless the very same is still running. */
  async change(...request) {
    const key = JSON.stringify(request);
    if (this.#running.has(key)) return;
    this.#running.add(key);
    try {
      const progress = { location: vscode.ProgressLocation.Window, title: 'Agent Notes' };
      const result = await vscode.window.withProgress(progress, () => this.#ask(...request));
      if (!result) return;
      await closeMissing(result.reload);
      report(result.message, this.#output);
    } catch (error) {
      complain(error);
    } finally {
      this.#running.delete(key);
    }
  }

  async #ask(...request) {
    return (await this.#server.client(true))?.execute(...request);
  }

  async #reject(uri) {
    const reason = await askText('Why is this proposal rejected?', 'A rejection needs a reason.');
    if (reason) await this.change('an.reject', uri, reason);
  }

  async #reclassify(uri) {
    const classes = await this.#ask('an.classes', uri);
    if (classes?.length === 0) throw new Error('this project has no classes');
    const chosen = classes && (await vscode.window.showQuickPick(classes, { placeHolder: 'Class' }));
    if (chosen) await this.change('an.reclassify', uri, chosen);
  }

  async #create(uri) {
    const classes = await this.#ask('an.classes', uri);
    const title = classes && (await askText('Title of the new note', 'A note needs a title.'));
    if (!title) return;
    const chosen = classes.length ? await vscode.window.showQuickPick(classes, { placeHolder: 'Class' }) : '';
    if (chosen === undefined) return;
    const lifecycle = await vscode.window.showQuickPick(['proposed', 'implemented'], { placeHolder: 'Lifecycle' });
    if (lifecycle) await this.change('an.new', uri, title, chosen, lifecycle);
  }
}

/** A command that runs `action` on the URI that it is given, or else on the one that `choose` finds. */
function on(choose, action) {
  return async (given) => {
    try {
      const uri = given ?? (await choose());
      if (uri) await action(uri.toString());
    } catch (error) {
      complain(error);
    }
  };
}

async function askText(prompt, ifEmpty) {
  const validateInput = (text) => (text.trim() ? undefined : ifEmpty);
  return (await vscode.window.showInputBox({ prompt, validateInput, ignoreFocusOut: true }))?.trim();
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

/** VS Code reloads a changed file itself, but keeps the tab of one that was moved away. */
async function closeMissing(uris) {
  const gone = uris.map((it) => vscode.Uri.parse(it).fsPath).filter((it) => !fs.existsSync(it));
  const tabs = vscode.window.tabGroups.all.flatMap((it) => it.tabs);
  await vscode.window.tabGroups.close(tabs.filter((it) => !it.isDirty && gone.includes(it.input?.uri?.fsPath)));
}

module.exports = { Commands };
