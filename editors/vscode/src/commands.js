// The palette's commands: each asks the user for what the server's command needs, and shows its outcome.

const fs = require('node:fs');
const vscode = require('vscode');
// Generated from the engine's declarations.
const COMMANDS = require('./commands.json');
const { complain, report } = require('./messages');
const { asChoice } = require('./rows');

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
      'agentNotes.install': () => this.#server.install(),
      'agentNotes.restart': async () => void (await this.#server.restart(true)),
    };
    for (const command of COMMANDS) {
      const run = (uri) => this.#run(command, uri);
      commands[`agentNotes.${command.name}`] = on(command.needsFile ? activeFile : activeProject, run);
    }
    commands['an.client.reject'] = commands['agentNotes.reject'];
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

  async #run(command, uri) {
    const answers = [];
    for (const question of command.asks) {
      const answer = await this.#answer(question, uri);
      if (answer === undefined) return;
      answers.push(answer);
    }
    await this.change(`an.${command.name}`, uri, ...answers);
  }

  /** Undefined if the user backs out. */
  async #answer(question, uri) {
    if (question.isNote) return this.#otherNote(question, uri);
    const choices = question.isClass ? await this.#ask('an.classes', uri) : question.choices;
    if (question.isClass && !choices?.length) return choices && '';
    if (choices) return vscode.window.showQuickPick(choices, { placeHolder: question.prompt });
    const value = question.startsAsPath ? vscode.workspace.asRelativePath(vscode.Uri.parse(uri), false) : '';
    const validateInput = (text) => (text.trim() ? undefined : 'This cannot be left empty.');
    const options = { prompt: question.prompt, value, validateInput, ignoreFocusOut: true };
    return (await vscode.window.showInputBox(options))?.trim();
  }

  async #otherNote(question, uri) {
    const notes = await this.#ask('an.others', uri);
    if (!notes) return undefined;
    if (!notes.length) throw new Error('there is no other note to choose');
    const options = { placeHolder: question.prompt, matchOnDescription: true, ignoreFocusOut: true };
    return (await vscode.window.showQuickPick(notes.map(asChoice), options))?.path;
  }
}

/** A command that runs `action` on the URI or the view's row that it is given, or else on the one that `choose` finds. */
function on(choose, action) {
  return async (given) => {
    try {
      const uri = given?.uri ?? given ?? (await choose());
      // Only a note's row has a `contextValue`. Undo goes to the active editor, which may hold other work.
      if (given?.contextValue) await vscode.window.showTextDocument(vscode.Uri.parse(`${uri}`));
      if (uri) await action(uri.toString());
    } catch (error) {
      complain(error);
    }
  };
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
