// What the user is told.

const vscode = require('vscode');

const MOST_NAMES = 5;

function complain(error) {
  vscode.window.showErrorMessage(`Agent Notes: ${error.message}`);
}

/** Resolves to the button that was pressed, if any. */
function warn(message, ...buttons) {
  return vscode.window.showWarningMessage(`Agent Notes: ${message}`, ...buttons);
}

function names(uris) {
  const shown = uris.slice(0, MOST_NAMES).map((it) => vscode.workspace.asRelativePath(it));
  return shown.join(', ') + (uris.length > MOST_NAMES ? ` and ${uris.length - MOST_NAMES} more` : '');
}

/** A summary, then lines of advice. A notification joins lines and cuts them short, so the log has them too. */
async function report(message, output) {
  const [summary, ...advice] = message.split('\n').filter((it) => it.trim());
  if (!advice.length) return void vscode.window.setStatusBarMessage(summary, 5000);
  output.info(message);
  const text = [summary, ...advice].map((it) => it.trim().replace(/(?<![.:?])$/, '.')).join(' ');
  if (await vscode.window.showInformationMessage(text, 'Show All')) output.show(true);
}

module.exports = { complain, names, report, warn };
