// @ts-check
// One change from the server, as the text and the name of each file before and after it.

const crypto = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');
const { names } = require('./messages');
const { contentOf, isShown, openDocument, plain, textOf } = require('./texts');

/**
 * @typedef {'before' | 'after'} Side
 * @typedef {Record<Side, vscode.Uri>} Move
 * @typedef {{uri: Move, text: Record<Side, string | null>}} File The text is null where the file does not exist.
 * @typedef {import('vscode-languageclient').WorkspaceEdit & {plannedOn?: Record<string, string>}} GuardedEdit
 */

/** @type {Record<Side, Side>} */
const OTHER = { before: 'after', after: 'before' };

class Change {
  /** @type {File[]} The files whose text changes. */
  files = [];
  /** @type {Move[]} */
  moves = [];
  /** @type {Map<string, string>} By URI, the digest of the text that the server saw. */
  #plannedOn;
  /** @type {Map<string, string | null>} By new URI, the text of each file that is moved or edited. */
  #results;

  /**
   * @param {GuardedEdit} edit
   * @param {Move[]} byUser Renames that the edit goes with, and that VS Code makes itself.
   */
  constructor(edit, byUser = []) {
    const steps = edit.documentChanges ?? [];
    this.#plannedOn = new Map(Object.entries(edit.plannedOn ?? {}).map(([uri, it]) => [`${parse(uri)}`, it]));
    for (const step of steps) {
      if ('newUri' in step) this.moves.push({ before: parse(step.oldUri), after: parse(step.newUri) });
    }
    this.moves.push(...byUser);
    for (const step of steps) {
      if ('edits' in step) {
        const file = this.#file(step.textDocument.uri);
        file.text.after = edited(file.text.after ?? '', step.edits);
      } else if (step.kind !== 'rename') {
        this.#file(step.uri).text.after = step.kind === 'create' ? '' : null;
      }
    }
    this.#results = new Map(this.moves.map((it) => [`${it.after}`, contentOf(it.before)]));
    for (const { uri, text } of this.files) this.#results.set(`${uri.after}`, text.after);
  }

  /** @param {string} address */
  #file(address) {
    const uri = parse(address);
    const known = this.files.find((it) => `${it.uri.before}` === `${uri}`);
    if (known) return known;
    const text = contentOf(uri);
    const file = { uri: { before: uri, after: moved(uri, this.moves) }, text: { before: text, after: text } };
    this.files.push(file);
    return file;
  }

  /** An edit to one file that is on show is like typing: whole as it is, and the user's to save. */
  get isLocal() {
    return this.files.length <= 1 && !this.moves.length && this.files.every((it) => isShown(it.uri.before));
  }

  /** A change that was made counts as undone once any of its files is back as it was. */
  get isUndone() {
    const edited = this.files.filter((it) => it.text.before !== it.text.after);
    return this.movesLeft('after').length > 0 || edited.some((it) => this.holds(it, 'before'));
  }

  /**
   * Returns whether the change edits a document, or moves it to where it is.
   * @param {vscode.TextDocument} document
   */
  reaches(document) {
    return this.#results.has(`${document.uri}`);
  }

  /**
   * Returns whether a document has the name and the text that the change leaves it with.
   * @param {vscode.TextDocument} document
   */
  isMadeIn(document) {
    const text = this.#results.get(`${document.uri}`);
    return typeof text === 'string' && plain(text) === textOf(document);
  }

  /** Throws unless all of it can be applied. Nothing may be awaited between this and applying it. */
  check() {
    for (const file of this.files) {
      const [uri, text] = [file.uri.before, file.text.before];
      const planned = this.#plannedOn.get(`${uri}`);
      const document = openDocument(uri);
      const isPlanned = planned ? digest(text ?? '') === planned : text === null || file.text.after === null;
      // A document gets its first typing a moment before it counts as unsaved.
      const isBehind = isShown(uri) && document && textOf(document) !== plain(text ?? '');
      if (!isPlanned || isBehind || !this.holds(file, 'before')) {
        throw new Error(`${names([uri])} changed while this was planned, so nothing was done; try again`);
      }
    }
    this.checkAccess('after');
  }

  /**
   * Throws if a file cannot be written or moved on the way to a side.
   * @param {Side} side
   */
  checkAccess(side) {
    for (const uri of this.files.map((it) => this.locate(it.uri, side))) {
      if (exists(uri) && isReadOnly(uri)) throw new Error(`${names([uri])} is read-only, so nothing was done`);
    }
    for (const uri of this.moves.flatMap((it) => [it.before, it.after])) {
      let folder = path.dirname(uri.fsPath);
      while (!fs.existsSync(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
      if (!isWritable(folder)) throw new Error(`${names([folder])} is read-only, so nothing was done`);
    }
  }

  /**
   * Returns the moves that can still be made toward a side.
   * @param {Side} side
   */
  movesLeft(side) {
    return this.moves.filter((it) => exists(it[OTHER[side]]) && !exists(it[side]));
  }

  /**
   * Returns where a file is now, which is under either name while it is on its way to a side.
   * @param {Move} uri
   * @param {Side} side
   */
  locate(uri, side) {
    return exists(uri[OTHER[side]]) ? uri[OTHER[side]] : uri[side];
  }

  /**
   * Returns whether a file has exactly the text of a side, under whichever name it has now.
   * @param {File} file
   * @param {Side} side
   */
  holds(file, side) {
    const [found, wanted] = [contentOf(this.locate(file.uri, OTHER[side])), file.text[side]];
    return found === null || wanted === null ? found === wanted : plain(found) === plain(wanted);
  }

  /**
   * Returns the files that something else has changed or moved, so that they cannot be brought to a side.
   * @param {Side} side
   */
  strays(side) {
    const edited = this.files.filter((it) => !this.holds(it, 'before') && !this.holds(it, 'after'));
    const blocked = this.moves.filter((it) => exists(it.before) === exists(it.after));
    const uris = [...edited.map((it) => it.uri), ...blocked].map((it) => this.locate(it, side));
    return [...new Map(uris.map((it) => [`${it}`, it])).values()];
  }
}

/** @param {string} uri */
function parse(uri) {
  return vscode.Uri.parse(uri);
}

/** @param {vscode.Uri} uri */
function exists(uri) {
  return fs.existsSync(uri.fsPath);
}

/** @param {string} text */
function digest(text) {
  return crypto.createHash('sha256').update(plain(text)).digest('hex');
}

/**
 * Returns whether `uri` is the file or folder `top`, or lies in it.
 * @param {vscode.Uri} uri
 * @param {vscode.Uri} top
 */
function isWithin(uri, top) {
  return `${uri}/`.startsWith(`${top}/`);
}

/**
 * @param {vscode.Uri} uri
 * @param {Move[]} moves
 */
function moved(uri, moves) {
  const move = moves.find((it) => isWithin(uri, it.before));
  return move ? parse(`${move.after}${`${uri}`.slice(`${move.before}`.length)}`) : uri;
}

/**
 * Returns the text with the edits made. Every line keeps the ending that it has.
 * @param {string} text
 * @param {import('vscode-languageclient').TextDocumentEdit['edits']} edits
 */
function edited(text, edits) {
  const starts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((it) => it.index + it[0].length)];
  /** @param {{line: number, character: number}} position */
  const offset = ({ line, character }) => (starts[line] ?? text.length) + character;
  let [result, done] = ['', 0];
  for (const edit of [...edits].sort((a, b) => offset(a.range.start) - offset(b.range.start))) {
    if (!('newText' in edit)) throw new Error('the server sent a snippet as an edit');
    result += text.slice(done, offset(edit.range.start)) + edit.newText;
    done = offset(edit.range.end);
  }
  return result + text.slice(done);
}

/** @param {string} file */
function isWritable(file) {
  try {
    fs.accessSync(file, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Returns whether the disk, or the user's settings, forbid writing to a file.
 * @param {vscode.Uri} uri
 */
function isReadOnly(uri) {
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  // A pattern is matched against the URI alone, so the file need not be opened.
  const document = /** @type {vscode.TextDocument} */ ({ uri, languageId: '' });
  /** @param {string} setting */
  const matches = (setting) =>
    Object.entries(vscode.workspace.getConfiguration('files', uri).get(setting) ?? {})
      .flatMap(([glob, isOn]) =>
        isOn ? [glob, ...(folder ? [new vscode.RelativePattern(folder, glob)] : [])] : [],
      )
      .some((pattern) => vscode.languages.match({ pattern }, document));
  return !isWritable(uri.fsPath) || (matches('readonlyInclude') && !matches('readonlyExclude'));
}

module.exports = { Change, OTHER, isWithin };
