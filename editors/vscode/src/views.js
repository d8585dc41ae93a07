// The side bar: the project's notes with a search, and the decisions about the open file.

const vscode = require('vscode');
const { tick } = require('./messages');
const { projects } = require('./roots');
const { byStrength, failureRow, groupRow, grouped, noteRow, withClosedGroups } = require('./rows');

const PAUSE_MS = 150;

/** A tree that is loaded whole. VS Code asks for it only while it is on show. */
class Tree {
  #load;
  #timer;
  #turn = 0;
  /** What was last loaded for a change, and its JSON. */
  #ready;
  #changed = new vscode.EventEmitter();
  onDidChangeTreeData = this.#changed.event;

  /** `load` resolves to `{ rows, message, description }`. */
  constructor(id, load) {
    this.#load = load;
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  renew() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#reload(), PAUSE_MS);
  }

  /**
   * From the moment that it is told of a change until it has the new rows, VS Code gives a menu's command no row.
   * So it is told only once they are here, and only if they differ.
   */
  async #reload() {
    const turn = ++this.#turn;
    const content = this.view.visible ? await this.#load() : undefined;
    const json = JSON.stringify(content);
    if (turn !== this.#turn || (content && json === this.#ready?.json)) return;
    this.#ready = content && { content, json };
    this.#changed.fire();
  }

  getTreeItem(row) {
    return row;
  }

  async getChildren(parent) {
    if (parent) return parent.children;
    const { rows = [], message, description } = this.#ready?.content ?? (await this.#load());
    Object.assign(this.view, { message, description });
    return rows;
  }

  dispose() {
    clearTimeout(this.#timer);
    this.#turn++;
    this.view.dispose();
  }
}

class Views {
  #server;
  #query = '';
  #notes = new Tree('agentNotes.notes', () => this.#loadNotes());
  #file = new Tree('agentNotes.file', () => this.#loadFile());

  constructor(server) {
    this.#server = server;
  }

  register() {
    const { executeCommand, registerCommand } = vscode.commands;
    return vscode.Disposable.from(
      this.#notes,
      this.#file,
      this.#server.onDidChange(() => [this.#notes, this.#file].forEach((it) => it.renew())),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.#notes.renew()),
      vscode.window.onDidChangeActiveTextEditor(() => this.#file.renew()),
      registerCommand('agentNotes.search', () => this.#search()),
      registerCommand('agentNotes.clearSearch', () => this.#filter('')),
      registerCommand('agentNotes.why', () => executeCommand('agentNotes.file.focus')),
    );
  }

  /** The view follows each key. */
  async #search() {
    const show = () => vscode.commands.executeCommand('agentNotes.notes.focus');
    if (!this.#notes.view.visible) await show();
    const box = vscode.window.createInputBox();
    Object.assign(box, { prompt: 'Search the titles and the text of the notes', value: this.#query });
    box.onDidChangeValue((text) => this.#filter(text));
    box.onDidAccept(() => {
      this.#filter(box.value);
      box.hide();
      show();
    });
    box.onDidHide(() => box.dispose());
    box.show();
  }

  #filter(text) {
    if (text.trim() === this.#query) return;
    this.#query = text.trim();
    vscode.commands.executeCommand('setContext', 'agentNotes.isSearching', Boolean(this.#query));
    if (this.#query) tick('search');
    this.#notes.renew();
  }

  async #loadNotes() {
    const client = await this.#server.running();
    if (!client) return {};
    const query = this.#query;
    const roots = await projects(client).catch((error) => error);
    if (roots instanceof Error) return { rows: [failureRow(roots)] };
    const listed = [];
    for (const { uri, name } of roots) {
      const arrange = (notes) => (query ? notes.map((it) => noteRow(it, uri)) : grouped(notes, uri));
      const { rows, count } = await ask(client, arrange, 'an.list', uri, query);
      if (rows.length) listed.push(groupRow(uri, uri, name, count, vscode.TreeItemCollapsibleState.Expanded, rows));
    }
    return {
      rows: listed.length === 1 ? listed[0].children : listed.map(withClosedGroups),
      message: query && !listed.length ? 'No note matches.' : undefined,
      description: query && `“${query}”`,
    };
  }

  async #loadFile() {
    const client = await this.#server.running();
    const file = vscode.window.activeTextEditor?.document.uri;
    if (file?.scheme !== 'file') return {};
    if (!client) return { message: 'Agent Notes is not running.' };
    const { rows } = await ask(client, (notes) => byStrength(notes, `${file}`), 'an.why', `${file}`);
    return {
      rows,
      message: rows.length ? undefined : 'No decision is known for this file.',
      description: file.path.split('/').pop(),
    };
  }
}

/** A failure is a row, since a notification would come again at each change. */
async function ask(client, arrange, command, uri, ...values) {
  try {
    const notes = (await client.execute(command, uri, ...values)) ?? [];
    return { rows: arrange(notes), count: notes.length };
  } catch (error) {
    return { rows: [failureRow(error, uri)], count: 0 };
  }
}

module.exports = { Views };
