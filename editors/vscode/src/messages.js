// What the user is told.

const vscode = require('vscode');

const MOST_NAMES = 5;
/** A taller notification would hide the others. */
const MOST_ADVICE = 2;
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

/** A summary, then lines of advice. A notification joins lines and cuts them short, so the log has them too. */
async function report(message, output) {
  const [summary, ...advice] = message.split('\n').filter((it) => it.trim());
  if (!advice.length) return say(summary);
  output.info(message);
  const more = advice.length > MOST_ADVICE ? [`And ${advice.length - MOST_ADVICE} more`] : [];
  const lines = [summary, ...advice.slice(0, MOST_ADVICE), ...more];
  const text = lines.map((it) => it.trim().replace(/(?<![.:?])$/, '.')).join(' ');
  if (await vscode.window.showInformationMessage(withoutLinks(text), 'Show All')) output.show(true);
}

module.exports = { complain, names, report, say, tick, warn, withoutIcons, withoutLinks };
