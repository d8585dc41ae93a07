// One change from the server, as the text and the name of each file before and after it.

const crypto = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');
const { names } = require('./messages');
const { inEditor, onDisk, openDocument, plain, textOf } = require('./texts');

/**
 * @typedef {'before' | 'after'} Side
 * @typedef {{before: vscode.Uri, after: vscode.Uri}} Move
 * @typedef {{uri: Move, text: {before: string, after: string}, wasSaved: boolean}} File
 */

const OTHER = { before: 'after', after: 'before' };

class Change {
  /** @type {File[]} The files whose text changes. */
  files = [];
  /** @type {Move[]} */
  moves;
  /** @type {Side} Where the editor was last seen to be. */
  side = 'before';
  /** @type {Map<vscode.TextDocument, string | undefined>} The digest of the text that the server saw. */
  #plannedOn = new Map();

  /**
   * @param edit A WorkspaceEdit of the protocol.
   * @param {Move[]} byUser Renames that the edit goes with, and that VS Code makes itself.
   */
  static async of(edit, byUser = []) {
    const change = new Change();
    const operations = edit.documentChanges ?? [];
    const digests = new Map(Object.entries(edit.plannedOn ?? {}).map(([uri, it]) => [`${parse(uri)}`, it]));
    const renames = operations.filter((it) => it.kind === 'rename');
    change.moves = [...renames.map((it) => ({ before: parse(it.oldUri), after: parse(it.newUri) })), ...byUser];
    for (const { textDocument, edits } of operations.filter((it) => it.edits)) {
      const uri = parse(textDocument.uri);
      const isNew = operations.some((it) => it.kind === 'create' && it.uri === textDocument.uri);
      // VS Code checks the version of an edit's file only if the file is open when the edit is handed over.
      const document = isNew ? undefined : await vscode.workspace.openTextDocument(uri);
      const before = document ? textOf(document) : '';
      if (document) change.#plannedOn.set(document, digests.get(`${uri}`));
      change.files.push({
        uri: { before: uri, after: moved(uri, change.moves) },
        text: { before, after: edited(before, edits) },
        wasSaved: !document?.isDirty,
      });
    }
    return change;
  }

  /** An edit to one file alone is like typing: whole as it is, and the user's to save. */
  get isLocal() {
    return this.files.length <= 1 && !this.moves.length;
  }

  /** Throws unless all of it can be applied. Nothing may be awaited between this and handing the edit over. */
  check() {
    for (const [document, planned] of this.#plannedOn) {
      const text = textOf(document);
      const isSame = this.files.some((it) => it.uri.before.path === document.uri.path && it.text.before === text);
      const isStale = document.isClosed || (!document.isDirty && onDisk(document.uri) !== text);
      if (!isSame || isStale || digest(text) !== planned) {
        throw new Error(`${names([document.uri])} changed while this was planned, so nothing was done; try again`);
      }
      if (isReadOnly(document)) throw new Error(`${names([document.uri])} is read-only, so nothing was done`);
    }
    for (const uri of this.moves.flatMap((it) => [it.before, it.after])) {
      let folder = path.dirname(uri.fsPath);
      while (!fs.existsSync(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
      if (!isWritable(folder)) throw new Error(`${names([folder])} is read-only, so nothing was done`);
    }
  }

  /** The moves that are yet to be made to reach a side. */
  movesLeft(side) {
    return this.moves.filter((it) => exists(it[OTHER[side]]) && !exists(it[side]));
  }

  /** Where a file is now, which is under either name while the editor is on its way to a side. */
  locate(file, side) {
    return exists(file.uri[side]) ? file.uri[side] : file.uri[OTHER[side]];
  }

  /** The files whose text in the editor is exactly that of a side. */
  filesAt(side) {
    return this.files.filter((it) => inEditor(this.locate(it, side)) === it.text[side]);
  }

  isWhollyAt(side) {
    // A file that has just moved gets its unsaved text a moment before it counts as unsaved.
    const isReady = ({ uri, text }) => openDocument(uri[side])?.isDirty || onDisk(uri[side]) === text[side];
    return !this.movesLeft(side).length && this.filesAt(side).filter(isReady).length === this.files.length;
  }
}

function parse(uri) {
  return vscode.Uri.parse(uri);
}

function exists(uri) {
  return fs.existsSync(uri.fsPath);
}

function digest(text) {
  return crypto.createHash('sha256').update(text).digest('hex');
}

function moved(uri, moves) {
  const move = moves.find((it) => `${uri}/`.startsWith(`${it.before}/`));
  return move ? parse(`${move.after}${`${uri}`.slice(`${move.before}`.length)}`) : uri;
}

function edited(text, edits) {
  const starts = [0, ...[...text.matchAll(/\n/g)].map((it) => it.index + 1)];
  const offset = ({ line, character }) => (starts[line] ?? text.length) + character;
  let [result, done] = ['', 0];
  for (const { range, newText } of [...edits].sort((a, b) => offset(a.range.start) - offset(b.range.start))) {
    result += text.slice(done, offset(range.start)) + plain(newText);
    done = offset(range.end);
  }
  return result + text.slice(done);
}

function isWritable(file) {
  try {
    fs.accessSync(file, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** VS Code passes over a read-only editor in silence, and applies the rest of the edit. */
function isReadOnly(document) {
  const folder = vscode.workspace.getWorkspaceFolder(document.uri);
  const matches = (setting) =>
    Object.entries(vscode.workspace.getConfiguration('files', document.uri).get(setting) ?? {})
      .flatMap(([glob, isOn]) =>
        isOn ? [glob, ...(folder ? [new vscode.RelativePattern(folder, glob)] : [])] : [],
      )
      .some((pattern) => vscode.languages.match({ pattern }, document));
  return !isWritable(document.uri.fsPath) || (matches('readonlyInclude') && !matches('readonlyExclude'));
}

module.exports = { Change, OTHER };
