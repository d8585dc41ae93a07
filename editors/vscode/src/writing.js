// @ts-check
// Brings the files of a change to one of its sides.
//
// A file without unsaved typing is written straight to the disk, and VS Code reloads it. Editing and then saving it
// would open a tab for it, run the user's save hooks, and leave a moment in which an undo can overtake the save.

const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');
const { OTHER, isWithin } = require('./change');
const { names } = require('./messages');
const { contentOf, openDocument, plain, textOf } = require('./texts');

/**
 * @typedef {InstanceType<typeof import('./change').Change>} Change
 * @typedef {import('./change').File} File
 * @typedef {import('./change').Move} Move
 * @typedef {import('./change').Side} Side
 */

const BOM = '\ufeff';
const POLL_MS = 25;
const MOST_RELOAD_MS = 3000;

/** @type {string | undefined} The file that a workspace edit of ours is moving. */
let moving;

/**
 * Edits and moves each file that is as the other side left it. If one fails, puts the rest back and throws.
 * @param {Change} change
 * @param {Side} side
 * @param {Move[]} byEditor The moves that are left to VS Code.
 */
async function bring(change, side, byEditor) {
  const files = change.files.filter((it) => change.holds(it, OTHER[side]));
  const moves = change.movesLeft(side).filter((it) => !byEditor.includes(it));
  const active = moves.find((it) => `${it[OTHER[side]]}` === `${vscode.window.activeTextEditor?.document.uri}`);
  try {
    // The texts go first, so that a moved file opens with its final text.
    await writeTexts(change, files, side);
    for (const move of moves) await rename(move[OTHER[side]], move[side]);
  } catch (error) {
    await writeTexts(change, files, OTHER[side]);
    for (const move of change.movesLeft(OTHER[side]).filter((it) => moves.includes(it))) {
      await rename(move[side], move[OTHER[side]]);
    }
    throw error;
  }
  // The tab of a moved file loses the keyboard.
  if (active) await vscode.commands.executeCommand('vscode.open', active[side]);
}

/**
 * Gives the text of a side to those of `files` that have the text of the other side. The disk is written before
 * anything is awaited, so no file can change between the comparison and the write.
 * @param {Change} change
 * @param {File[]} files
 * @param {Side} side
 */
async function writeTexts(change, files, side) {
  const edit = new vscode.WorkspaceEdit();
  for (const file of files.filter((it) => change.holds(it, OTHER[side]))) {
    const [uri, text] = [change.locate(file.uri, side), file.text[side]];
    const document = openDocument(uri);
    if (document?.isDirty && text !== null) edit.set(uri, [difference(document, plain(text))]);
    else write(uri.fsPath, text);
  }
  if (edit.size && !(await vscode.workspace.applyEdit(edit))) {
    throw new Error(`VS Code could not edit ${names(edit.entries().map(([uri]) => uri))}`);
  }
}

/**
 * Writes a file in place, which keeps its mode and its links, or deletes it if `text` is null.
 * @param {string} file
 * @param {string | null} text
 */
function write(file, text) {
  if (text === null) return fs.rmSync(file);
  const old = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.writeFileSync(file, (old?.toString('utf8', 0, 3) === BOM ? BOM : '') + text);
  } catch (error) {
    // A write that fails on a full disk has already emptied the file.
    if (old) fs.writeFileSync(file, old);
    throw error;
  }
}

/**
 * Returns an edit of only the lines that differ, so that the cursor stays where it is.
 * @param {vscode.TextDocument} document
 * @param {string} text
 */
function difference(document, text) {
  const [has, wants] = [textOf(document), text].map((it) => it.split(/(?<=\n)/));
  const most = Math.min(has.length, wants.length);
  let [head, tail] = [0, 0];
  while (head < most && has[head] === wants[head]) head++;
  while (head + tail < most && has.at(-1 - tail) === wants.at(-1 - tail)) tail++;
  const range = document.validateRange(new vscode.Range(head, 0, has.length - tail, 0));
  return vscode.TextEdit.replace(range, wants.slice(head, wants.length - tail).join(''));
}

/**
 * Moves a file or a folder, with its tabs. Only a workspace edit carries unsaved typing along, but it also
 * enters VS Code's own history, so it is used for nothing else.
 * @param {vscode.Uri} from
 * @param {vscode.Uri} to
 */
async function rename(from, to) {
  if (!vscode.workspace.textDocuments.some((it) => it.isDirty && isWithin(it.uri, from))) {
    return vscode.workspace.fs.rename(from, to);
  }
  const edit = new vscode.WorkspaceEdit();
  edit.renameFile(from, to);
  moving = `${from}`;
  try {
    if (!(await vscode.workspace.applyEdit(edit))) throw new Error(`VS Code could not move ${names([from])}`);
  } finally {
    moving = undefined;
  }
}

/**
 * Returns whether VS Code tells of a rename only because it was asked here to make it.
 * @param {{oldUri: vscode.Uri}} rename
 */
function isOwn({ oldUri }) {
  return `${oldUri}` === moving;
}

/**
 * Resolves once the editor shows what was written, or has had long enough to.
 * @param {Change} change
 * @param {Side} side
 */
async function reloaded(change, side) {
  /** @param {File} file */
  const isBehind = ({ uri }) => {
    const document = openDocument(uri[side]);
    const text = document && contentOf(document.uri);
    return typeof text === 'string' && textOf(document) !== plain(text);
  };
  const deadline = Date.now() + MOST_RELOAD_MS;
  while (change.files.some(isBehind) && Date.now() < deadline) await sleep(POLL_MS);
}

module.exports = { bring, isOwn, reloaded, writeTexts };
