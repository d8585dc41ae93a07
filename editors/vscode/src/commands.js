// The palette's commands: each asks the user for what the server's command needs, and shows its outcome.

const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');
// Generated from the engine's declarations.
const COMMANDS = require('./commands.json');
const { complain, tick } = require('./messages');
const { showPlaces } = require('./places');
const { activeProject } = require('./roots');
const { asChoice } = require('./rows');
const { offerToSave } = require('./saving');

class Commands {
  #server;
  #changes;
  #advice;
  /** The commands that have been sent and not yet answered. */
  #running = new Set();

  constructor(server, changes, advice) {
    this.#server = server;
    this.#changes = changes;
    this.#advice = advice;
  }

  register() {
    const commands = {
      'agentNotes.install': () => this.#server.install(),
      'agentNotes.restart': async () => void (await this.#server.restart(true)),
      'agentNotes.review': this.#inProject((uri) => this.#places('an.review', uri)),
      'agentNotes.stale': this.#inProject((uri) => this.#places('an.stale', uri)),
      'an.client.ask': ({ command, arguments: values, asks }) =>
        this.#askAndChange(command, values, asks).catch(complain),
      'an.client.places': (...request) => this.#places(...request).catch(complain),
    };
    for (const command of COMMANDS) {
      const run = (uri) => this.#run(command, uri);
      commands[`agentNotes.${command.name}`] = command.needsFile ? onFile(run) : this.#inProject(run);
    }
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
      const earlier = this.#changes.lastApplied;
      const result = await vscode.window.withProgress(progress, () => this.#ask(...request));
      if (!result) return;
      const change = this.#changes.lastApplied === earlier ? undefined : this.#changes.lastApplied;
      tick(nameOf(...request));
      await closeMissing(result.reload);
      if (result.snippet) await startSnippet(result);
      offerToSave(result.edited.map((it) => vscode.Uri.parse(it)));
      const findRoot = async () => (await this.#ask('an.root', result.uri)) ?? result.uri;
      this.#advice.report(result.message, findRoot, change).catch(complain);
    } catch (error) {
      complain(error);
    } finally {
      this.#running.delete(key);
    }
  }

  async #ask(...request) {
    return (await this.#server.client(true))?.execute(...request);
  }

  /** A command that runs `action` on a project. A view's title bar passes its last clicked row, which is ignored. */
  #inProject(action) {
    return async () => {
      try {
        const client = await this.#server.client(true);
        const uri = client && (await activeProject(client));
        if (uri) await action(uri);
      } catch (error) {
        complain(error);
      }
    };
  }

  async #places(...request) {
    const progress = { location: vscode.ProgressLocation.Window, title: 'Comparing the notes with the code' };
    const found = await vscode.window.withProgress(progress, () => this.#ask(...request));
    if (found) await showPlaces(found);
  }

  async #run({ name, asks }, uri) {
    const client = await this.#server.client(true);
    if (!client) return;
    if (asks.length) await client.execute('an.precheck', uri, name);
    await this.#askAndChange(`an.${name}`, [uri], asks);
  }

  async #askAndChange(command, values, asks) {
    const answers = [];
    for (const question of asks) {
      const answer = await this.#answer(question, values[0]);
      if (answer === undefined) return;
      answers.push(answer);
    }
    await this.change(command, ...values, ...answers);
  }

  /** Undefined if the user backs out. */
  async #answer(question, uri) {
    if (question.isNote) return this.#otherNote(question, uri);
    const choices = question.isClass ? await this.#ask('an.classes', uri) : question.choices;
    if (question.isClass && !choices?.length) return choices && '';
    if (choices) return vscode.window.showQuickPick(choices, { placeHolder: question.prompt });
    const value = question.startsAsPath ? await this.#pathInProject(uri) : '';
    const validateInput = (text) => (text.trim() ? undefined : 'This cannot be left empty.');
    const options = { prompt: question.prompt, value, validateInput, ignoreFocusOut: true };
    return (await vscode.window.showInputBox(options))?.trim();
  }

  async #pathInProject(uri) {
    const [root, file] = [(await this.#ask('an.root', uri)) ?? uri, uri].map((it) => vscode.Uri.parse(it).fsPath);
    return path.relative(root, file).replaceAll(path.sep, '/');
  }

  async #otherNote(question, uri) {
    const notes = await this.#ask('an.others', uri);
    if (!notes) return undefined;
    if (!notes.length) throw new Error('there is no other note to choose');
    const options = { placeHolder: question.prompt, matchOnDescription: true, ignoreFocusOut: true };
    return (await vscode.window.showQuickPick(notes.map(asChoice), options))?.path;
  }
}

/** A command that runs `action` on the URI or the view's row that it is given, or else on the active file. */
function onFile(action) {
  return async (...values) => {
    try {
      const [given] = values;
      // A menu whose row has gone passes an empty value, and the active file is then not the one that was meant.
      if (values.length && !given) throw new Error('the list has just changed, so choose the note again');
      const uri = given?.uri ?? given ?? activeFile();
      // Only a note's row has a `contextValue`. Undo goes to the active editor, which may hold other work.
      if (given?.contextValue) await vscode.window.showTextDocument(vscode.Uri.parse(`${uri}`));
      await action(uri.toString());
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

/** The name that a request has in commands.json. A code action for such a command is known by its label. */
function nameOf(command, data) {
  return COMMANDS.find((it) => it.label === data?.id)?.name ?? command.replace(/^an\./, '');
}

/** Replaces the text of a new note with the same text as a snippet, so that Tab goes from section to section. */
async function startSnippet({ uri, snippet }) {
  const editor = await vscode.window.showTextDocument(vscode.Uri.parse(uri), { preview: false });
  if (editor.document.isDirty) return;
  const all = editor.document.validateRange(new vscode.Range(0, 0, editor.document.lineCount, 0));
  const options = { undoStopBefore: true, undoStopAfter: true, keepWhitespace: true };
  await editor.insertSnippet(new vscode.SnippetString(snippet), all, options);
}

/** VS Code reloads a changed file itself, but keeps the tab of one that was moved away. */
async function closeMissing(uris) {
  const gone = uris.map((it) => vscode.Uri.parse(it).fsPath).filter((it) => !fs.existsSync(it));
  const tabs = vscode.window.tabGroups.all.flatMap((it) => it.tabs);
  await vscode.window.tabGroups.close(tabs.filter((it) => !it.isDirty && gone.includes(it.input?.uri?.fsPath)));
}

module.exports = { Commands };
