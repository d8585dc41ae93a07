// @ts-check
// Makes each change whole, and takes it back whole, one at a time.
//
// VS Code's own history cannot do that: it moves files on disk but leaves their text unsaved, and it loses track
// of files that have no tab. So a change stays out of it, and package.json sends Ctrl+Z here in the changed files.

const vscode = require('vscode');
const { isWithin } = require('./change');
const { complain, names, say, warn } = require('./messages');
const { offerToSave, saveVerbatim } = require('./saving');
const { bring, isOwn, reloaded, writeTexts } = require('./writing');

/**
 * @typedef {InstanceType<typeof import('./change').Change>} Change
 * @typedef {import('./change').Move} Move
 * @typedef {import('./change').Side} Side
 *
 * @typedef {object} Entry
 * @property {Change} change
 * @property {Side} side The side that the files were last brought to.
 * @property {Set<string>} typedIn The URIs of the files in which Ctrl+Z has later typing to take back first.
 * @property {Move[]} byUser The renames that are in VS Code's own history, since the user made them.
 */

const MOST_CHANGES = 50;
/** VS Code does not say that a rename has failed. One that has not come after this long counts as failed. */
const RENAME_MS = 10_000;

class Changes {
  /** @type {Entry[]} The newest is first. */
  #entries = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {{change: Change, document: vscode.TextDocument, wasSaved: boolean} | undefined} */
  #offered;
  /** @type {Entry | undefined} The change that waits for the user's rename to take place. */
  #expected;
  /** @type {vscode.EventEmitter<void>} */
  #undone = new vscode.EventEmitter();
  /** Fires when a change has been taken back. */
  onDidUndo = this.#undone.event;
  /** @type {Change | undefined} The change that the server last had applied. */
  lastApplied;

  listen() {
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument((it) => this.#edited(it)),
      vscode.workspace.onDidRenameFiles((it) => this.#renamed(it.files)),
      vscode.commands.registerCommand('agentNotes.undo', () => this.#soon(() => this.#undoLast())),
      vscode.commands.registerCommand('_agentNotes.undoKey', () => {
        const pressedIn = vscode.window.activeTextEditor?.document.uri;
        return this.#soon(async () => this.#isStillActive(pressedIn) && this.#undoKey());
      }),
    );
  }

  /** Resolves once all that has been changed so far is on the disk and in the editor. */
  idle() {
    return this.#queue;
  }

  /**
   * Applies all of a change, or throws.
   * @param {Change} change
   * @param {vscode.WorkspaceEdit} edit The same, for VS Code to apply if it is like typing.
   */
  apply(change, edit) {
    return this.#enqueue(async () => {
      await caughtUp();
      change.check();
      this.lastApplied = change;
      if (!change.isLocal) return this.#make(entryFor(change));
      if (!(await vscode.workspace.applyEdit(edit))) throw new Error('VS Code could not edit the file');
    });
  }

  /**
   * Has the other files follow if VS Code makes the change in `document`, as it does once the user confirms a rename.
   * @param {Change} change
   * @param {vscode.TextDocument} document
   */
  offer(change, document) {
    this.#offered = { change, document, wasSaved: !document.isDirty };
  }

  /**
   * Has a change follow renames that VS Code is about to make.
   * @param {Change} change
   * @param {Move[]} byUser
   */
  async expect(change, byUser) {
    const entry = entryFor(change, byUser);
    // VS Code refuses to undo the rename of a file that has changed since, so these files get their text first.
    const renamed = change.files.filter(({ uri }) => byUser.some((it) => isWithin(uri.before, it.before)));
    await writeTexts(change, renamed, 'after');
    this.#expected = entry;
    const restore = async () => {
      if (!this.#entries.includes(entry)) await writeTexts(change, renamed, 'before');
    };
    setTimeout(() => this.#soon(restore), RENAME_MS);
  }

  /** @param {vscode.TextDocumentChangeEvent} event */
  #edited({ document, reason, contentChanges }) {
    if (!contentChanges.length) return;
    for (const { change, typedIn } of this.#entries.filter((it) => it.change.reaches(document))) {
      if (!change.isMadeIn(document)) typedIn.add(`${document.uri}`);
      else if (reason === vscode.TextDocumentChangeReason.Undo) typedIn.delete(`${document.uri}`);
    }
    if (this.#offered?.document !== document) return;
    const { change, wasSaved } = this.#offered;
    this.#offered = undefined;
    const save = () => saveVerbatim(document, () => wasSaved && change.isMadeIn(document));
    if (change.isMadeIn(document)) this.#soon(() => this.#follow(entryFor(change), save));
  }

  /**
   * Has the other files follow the user's rename, and VS Code's own undo or redo of one.
   * @param {vscode.FileRenameEvent['files']} renames
   */
  #renamed(renames) {
    if (renames.some(isOwn)) return;
    const expected = this.#expected;
    this.#expected = undefined;
    this.#soon(async () => {
      if (expected && sideReached(expected.byUser, renames) === 'after') return this.#follow(expected);
      const entry = this.#entries.find((it) => sideReached(it.change.moves, renames));
      const side = entry && sideReached(entry.change.moves, renames);
      if (side && side !== entry.side) await this.#turn(entry, side, entry.byUser);
    });
  }

  async #undoLast() {
    const entry = this.#entries.find((it) => it.side === 'after');
    if (!entry) throw new Error('there is no change to undo');
    await this.#undo(entry);
  }

  /**
   * Returns whether a file is still the active one, under any name that a change has given it. A key that has
   * waited for a change must not undo anything in a file that the user has gone on to.
   * @param {vscode.Uri | undefined} uri
   */
  #isStillActive(uri) {
    const both = [`${uri}`, `${vscode.window.activeTextEditor?.document.uri}`];
    if (both[0] === both[1]) return true;
    const moves = this.#entries.flatMap((it) => it.change.moves);
    return moves.some(({ before, after }) => both.includes(`${before}`) && both.includes(`${after}`));
  }

  /** Takes back the newest change to the active file, unless typing in that file is newer still. */
  async #undoKey() {
    const { executeCommand } = vscode.commands;
    const document = vscode.window.activeTextEditor?.document;
    if (!document) return executeCommand('undo');
    const entry = this.#entries.find((it) => it.side === 'after' && it.change.reaches(document));
    const isNewest = entry && entry.change.isMadeIn(document) && !entry.typedIn.has(`${document.uri}`);
    // VS Code undoes the user's own rename, so that its history stays true. The other files then follow.
    if (isNewest && entry.byUser.some((it) => isWithin(document.uri, it.after))) return executeCommand('undo');
    if (isNewest) return this.#undo(entry);
    // To VS Code, a change that was taken back is two edits. Stopping between them would redo it in this file alone.
    // The same change may have been made again since, and then that text is the right one.
    const isBetween = () => this.#entries.find((it) => it.change.isMadeIn(document))?.side === 'before';
    if (!(await this.#undoTyping(document)) || !isBetween() || !(await this.#undoTyping(document))) return;
    await (isBetween() ? executeCommand('redo') : this.#undoTyping(document));
  }

  /**
   * Has VS Code undo a step in a document, and returns whether that is still the active one. VS Code's command
   * takes no file, and the user may have gone on to another before it arrives. What it undid there is redone.
   * @param {vscode.TextDocument} document
   */
  async #undoTyping(document) {
    const typedIn = this.#entries.map((it) => new Set(it.typedIn));
    const undone = new Set();
    const listener = vscode.workspace.onDidChangeTextDocument((it) => {
      if (it.reason === vscode.TextDocumentChangeReason.Undo) undone.add(it.document);
    });
    try {
      await vscode.commands.executeCommand('undo');
    } finally {
      listener.dispose();
    }
    const active = vscode.window.activeTextEditor?.document;
    if (undone.has(active) && !undone.has(document)) {
      await vscode.commands.executeCommand('redo');
      this.#entries.forEach((entry, index) => (entry.typedIn = typedIn[index]));
    }
    return active === document;
  }

  /** @param {Entry} entry */
  async #undo(entry) {
    await caughtUp();
    const undo = async () => {
      entry.change.checkAccess('before');
      await this.#turn(entry, 'before', []);
    };
    const strays = entry.change.strays('before');
    if (!strays.length) return undo();
    const refusal = warn(`${names(strays)} changed since, so nothing was undone.`, 'Undo in the Other Files');
    refusal.then((/** @type {unknown} */ choice) => choice && this.#soon(undo));
  }

  /**
   * Makes the rest of a change that VS Code has begun. A command reports its own change, but nothing reports this one.
   * @param {Entry} entry
   * @param {() => Promise<void>} [save]
   */
  async #follow(entry, save) {
    await this.#make(entry, save);
    const uris = entry.change.files.filter((it) => entry.change.holds(it, 'after')).map((it) => it.uri.after);
    if (uris.length) say(`Updated ${names(uris)}.`);
    offerToSave(uris);
  }

  /**
   * @param {Entry} entry
   * @param {() => Promise<void>} [save] Saves a file that VS Code has edited itself.
   */
  async #make(entry, save) {
    this.#entries = [entry, ...this.#entries].slice(0, MOST_CHANGES);
    // Ctrl+Z must come here from the first moment, so that it waits until the change is whole.
    this.#claimKey();
    await save?.();
    await this.#turn(entry, 'after', entry.byUser);
  }

  /**
   * @param {Entry} entry
   * @param {Side} side
   * @param {Move[]} byEditor The moves that are left to VS Code.
   */
  async #turn(entry, side, byEditor) {
    const { change } = entry;
    const strays = change.strays(side);
    await bring(change, side, byEditor);
    entry.side = side;
    if (side === 'before') this.#undone.fire();
    await reloaded(change, side);
    const uris = change.files.map((it) => it.uri[side]);
    for (const { typedIn } of this.#entries) uris.forEach((it) => typedIn.delete(`${it}`));
    if (strays.length) warn(`${names(strays)} changed in the meantime, and did not follow the other files.`);
    else if (side === 'before') say('The change was undone.');
  }

  /** The key's `when` clause goes by a file's name, which is spelled alike on every system. */
  #claimKey() {
    const moves = this.#entries.flatMap(({ change }) => [...change.moves, ...change.files.map((it) => it.uri)]);
    const claimed = moves.flatMap((it) => [it.before, it.after]).map((it) => it.path.split('/').pop());
    vscode.commands.executeCommand('setContext', 'agentNotes.changedFiles', [...new Set(claimed)]);
  }

  /** @param {() => Promise<unknown>} work */
  #enqueue(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /**
   * Enqueues work that no caller waits for, and so shows its failure.
   * @param {() => Promise<unknown>} work
   */
  #soon(work) {
    return this.#enqueue(work).catch(complain);
  }
}

/** Resolves once all typing so far has reached the extension. The window sends its events and its answers in order. */
function caughtUp() {
  return vscode.commands.getCommands();
}

/**
 * @param {Change} change
 * @param {Move[]} byUser
 * @returns {Entry}
 */
function entryFor(change, byUser = []) {
  return { change, side: 'before', typedIn: new Set(), byUser };
}

/**
 * Returns the side that renames lead to, if one of them is among `moves` or is the reverse of one.
 * @param {Move[]} moves
 * @param {vscode.FileRenameEvent['files']} renames
 * @returns {Side | undefined}
 */
function sideReached(moves, renames) {
  const made = renames.map(({ oldUri, newUri }) => `${oldUri} ${newUri}`);
  if (moves.some(({ before, after }) => made.includes(`${before} ${after}`))) return 'after';
  if (moves.some(({ before, after }) => made.includes(`${after} ${before}`))) return 'before';
  return undefined;
}

module.exports = { Changes };
