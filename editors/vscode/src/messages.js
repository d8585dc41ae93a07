// What the user is told.

const vscode = require('vscode');

const MOST_NAMES = 5;
const SAID_MS = 5000;

/** A notification would make a link of `[label](command:…)`, which a note's title can hold. */
function withoutLinks(text) {
  return text.replaceAll('](', ']\u200b(');
}

/** A picker and the status bar would draw `$(name)` as an icon. */
function withoutIcons(text) {
  return text.replace(/\$\([\w~-]+\)/g, '\\$&');
}

function say(message) {
  vscode.window.setStatusBarMessage(withoutIcons(message), SAID_MS);
}

/** Ticks the walkthrough's step for something that is done. VS Code never ticks for a key that it finds already set. */
async function tick(name) {
  const key = `agentNotes.did.${name}`;
  for (const value of [true, false]) await vscode.commands.executeCommand('setContext', key, value);
}

/** An item to click. Its priority keeps it left of what `say` shows, which would move it from under the pointer. */
function statusItem(id) {
  return vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, 1);
}

function complain(error) {
  vscode.window.showErrorMessage(withoutLinks(`Agent Notes: ${error.message}`));
}

/** Resolves to the button that was pressed, if any. */
function warn(message, ...buttons) {
  return vscode.window.showWarningMessage(withoutLinks(`Agent Notes: ${message}`), ...buttons);
}

function names(uris) {
  const shown = uris.slice(0, MOST_NAMES).map((it) => vscode.workspace.asRelativePath(it));
  return shown.join(', ') + (uris.length > MOST_NAMES ? ` and ${uris.length - MOST_NAMES} more` : '');
}

module.exports = { complain, names, say, statusItem, tick, warn, withoutIcons, withoutLinks };
