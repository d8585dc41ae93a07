// Keeps each change whole, in the editor and on disk, as it is made, undone and redone.
//
// VS Code's own undo moves files on disk but leaves their text unsaved, and it passes over the other files
// of an edit if one of them has been typed in since.

const fs = require('node:fs');
const vscode = require('vscode');
const { OTHER } = require('./change');
const { complain, names, warn } = require('./messages');
const { offerToSave, saveVerbatim } = require('./saving');
const { inEditor, onDisk, openDocument, textOf } = require('./texts');

const MOST_CHANGES = 50;
const POLL_MS = 50;
/** VS Code undoes a move step by step, and does not say when it is done. This much quiet counts as done. */
const QUIET_MS = 10_000;
/** The same, once a file is known to have changed since, so that VS Code will not get to the end. */
const HOPELESS_MS = 2000;
/** The same, once VS Code is known to have stopped. */
const BRIEF_MS = 500;

class History {
  /** Newest first. */
  #changes = [];
  #queue = Promise.resolve();
  #lastStep = 0;
  /** Renames that were announced. VS Code announces none that is an undo or a redo. */
  #announced = new Set();
  /** The renames in edits of ours, whose links need no more repair. */
  #own = new Set();
  /** A change that VS Code has been given a part of, and may yet apply. */
  #offered;

  listen() {
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument((it) => this.#edited(it)),
      vscode.workspace.onWillRenameFiles((it) => it.files.forEach((file) => this.#announced.add(key(file)))),
      vscode.workspace.onDidRenameFiles((it) => this.#renamed(it.files)),
    );
  }

  /** Resolves once all that has been changed so far is saved. */
  idle() {
    return this.#queue;
  }

  isOwn(rename) {
    return this.#own.has(key(rename));
  }

  /** Applies all of an edit, or throws. */
  async apply(change, edit) {
    change.check();
    this.#record(change); // First, since the user can undo it before VS Code has told us that it is done.
    const applied = this.#applyEdit(edit, change.moves);
    if (!change.isLocal) {
      await this.#enqueue(async () => {
        if (!(await applied)) await this.#complete(change, (change.side = 'before'));
        await this.#save(change, (await applied) ? 'after' : 'before');
      });
    }
    if (await applied) return;
    throw new Error(`VS Code could not edit or move ${names(change.files.map((it) => it.uri.before))}`);
  }

  /** For an edit that VS Code applies to one of its files, if the user goes on. The other files follow it. */
  offer(change) {
    this.#offered = { change };
  }

  /** For an edit that VS Code applies just before it makes these renames, unless the user skips it. */
  offerWithRenames(change, renames) {
    const keys = renames.map(key);
    this.#own = new Set(change.moves.map(forward).filter((it) => !keys.includes(it)));
    this.#offered = { change, rename: keys[0] };
  }

  #edited({ document, reason, contentChanges }) {
    if (!contentChanges.length) return;
    const holds = ({ uri, text }, side) =>
      [`${uri.before}`, `${uri.after}`].includes(`${document.uri}`) && text[side] === textOf(document);
    if (reason) {
      this.#lastStep = Date.now();
      const change = this.#changes.find(({ files, side }) => files.some((it) => holds(it, OTHER[side])));
      if (change) this.#turned(change);
    } else if (this.#offered?.change.files.some((it) => holds(it, 'after'))) {
      this.#offered.isTaken = true;
      if (this.#offered.rename) return;
      const { change } = this.#offered;
      this.#offered = undefined;
      this.#record(change);
      this.#enqueue(() => this.#complete(change, 'after').then(() => this.#save(change, 'after')));
    }
  }

  #renamed(renames) {
    for (const rename of renames.map(key)) {
      this.#lastStep = Date.now();
      if (!this.#announced.delete(rename)) {
        const change = this.#changes.find(({ moves, side }) =>
          moves.map(side === 'before' ? forward : backward).includes(rename),
        );
        if (change) this.#turned(change);
      } else if (this.#offered?.rename === rename) {
        const { change, isTaken } = this.#offered;
        this.#offered = undefined;
        this.#own.clear();
        if (!isTaken) {
          sayIfOutdated(change);
          continue;
        }
        this.#record(change);
        this.#enqueue(() => this.#arrival(change, 'after').then(() => this.#save(change, 'after')));
      }
    }
    this.#enqueue(() => release(renames.map((it) => it.newUri)));
  }

  #record(change) {
    change.side = 'after';
    if (!change.isLocal) this.#changes = [change, ...this.#changes].slice(0, MOST_CHANGES);
  }

  #turned(change) {
    const side = (change.side = OTHER[change.side]);
    this.#enqueue(async () => {
      await this.#arrival(change, side);
      await this.#complete(change, side);
      await this.#save(change, side);
    });
  }

  /** Waits until VS Code has brought to a side all that it is going to. */
  async #arrival(change, side) {
    const quiet = () => {
      if (!change.moves.length) return POLL_MS;
      const left = change.movesLeft(side).length;
      // An undo starts with the moves, so one that starts with a text is of that file alone.
      if (side === 'before' && left === change.moves.length) return BRIEF_MS;
      // A file that moved with unsaved typing has lost its place in the history, and no text will follow.
      const isLost = ({ uri, wasSaved }) => !wasSaved && `${uri.before}` !== `${uri.after}`;
      if (side === 'before' && !left && change.files.some(isLost)) return BRIEF_MS;
      const unchanged = change.filesAt('before').length + change.filesAt('after').length;
      return unchanged < change.files.length && !left ? HOPELESS_MS : QUIET_MS;
    };
    while (change.side === side && !change.isWhollyAt(side) && Date.now() - this.#lastStep < quiet()) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  #enqueue(work) {
    return (this.#queue = this.#queue.then(work).catch(complain));
  }

  /** Brings to a side the files that are exactly as the other side left them, and names those at neither. */
  async #complete(change, side) {
    const behind = () => change.filesAt(OTHER[side]).filter((it) => it.text[side]);
    for (const file of behind()) await vscode.workspace.openTextDocument(change.locate(file, side));
    if (change.side !== side) return;
    const edit = new vscode.WorkspaceEdit();
    for (const file of behind()) {
      const document = openDocument(change.locate(file, side));
      if (document) edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), file.text[side]);
    }
    const moves = change.movesLeft(side).map((it) => ({ before: it[OTHER[side]], after: it[side] }));
    for (const move of moves) edit.renameFile(move.before, move.after);
    if (edit.size || moves.length) await this.#applyEdit(edit, moves);
    const done = change.filesAt(side);
    // A file that a later undo or redo has taken further is not left behind.
    const left = change.files
      .filter((it) => !done.includes(it))
      .map((it) => change.locate(it, side))
      .filter((it) => fs.existsSync(it.fsPath) && !this.#isKnown(inEditor(it)));
    if (left.length && change.side === side) {
      warn(`${names(left)} changed in the meantime, and did not follow the other files.`);
    }
  }

  async #applyEdit(edit, moves) {
    this.#own = new Set(moves.map(forward));
    try {
      return await vscode.workspace.applyEdit(edit);
    } finally {
      this.#own.clear();
    }
  }

  /** A file is saved only if that adds nothing to the disk but changes of ours. */
  async #save(change, side) {
    const saves = change.files.map(async ({ uri, text, wasSaved }) => {
      const [document, saved] = [openDocument(uri[side]), onDisk(uri[side])];
      const isOurs = saved === text[OTHER[side]] || (wasSaved && this.#isKnown(saved));
      // A save would bring back a file that a further undo has just moved away.
      const isDue = () =>
        change.side === side && fs.existsSync(uri[side].fsPath) && textOf(document) === text[side];
      if (document && isOurs && saved !== text[side] && isDue()) await saveVerbatim(document, isDue);
    });
    await Promise.all(saves);
    this.#queue.then(() => change.side === side && offerToSave(change.files.map((it) => it.uri[side])));
  }

  #isKnown(text) {
    return this.#changes.some(({ files }) => files.some((it) => Object.values(it.text).includes(text)));
  }
}

/** VS Code drops a rename's edits in silence if a file changes while its dialog is open. */
function sayIfOutdated(change) {
  const same = change.filesAt('before');
  const changed = change.files.filter((it) => !same.includes(it)).map((it) => change.locate(it, 'before'));
  if (changed.length) warn(`the links were not repaired: ${names(changed)} changed in the meantime.`);
}

/**
 * When a file moves, VS Code loads it under its new name and may never close it. Left behind by the next move,
 * that copy would be checked as a note, and would spoil the undo. Setting a language takes hold of a document
 * and lets go, which closes it unless it is unsaved or in use.
 */
async function release(uris) {
  const isMoved = (document) => uris.some((uri) => `${document.uri}/`.startsWith(`${uri}/`));
  const documents = vscode.workspace.textDocuments.filter(isMoved);
  await Promise.allSettled(documents.map((it) => vscode.languages.setTextDocumentLanguage(it, it.languageId)));
}

const key = ({ oldUri, newUri }) => `${oldUri} ${newUri}`;
const forward = ({ before, after }) => `${before} ${after}`;
const backward = ({ before, after }) => `${after} ${before}`;

module.exports = { History };
