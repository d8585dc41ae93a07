// @ts-check
// The server's own messages and questions.

const vscode = require('vscode');
const { MessageType } = require('vscode-languageclient/node');
const { withoutLinks } = require('./messages');

/** @param {import('vscode-languageclient').ShowMessageParams} params */
function showMessage({ type, message }) {
  const text = withoutLinks(message);
  if (type === MessageType.Error) vscode.window.showErrorMessage(text);
  else if (type === MessageType.Warning) vscode.window.showWarningMessage(text);
  else vscode.window.showInformationMessage(text);
}

/**
 * Asks in a dialog that waits, and resolves to the answer, or to null if the user backs out.
 * @param {import('vscode-languageclient').ShowMessageRequestParams} params
 */
async function showQuestion({ message, actions = [] }) {
  // Enter presses the first button, and must not do what cannot be undone. Escape needs a button of its own.
  const safeFirst = [...actions.filter((it) => it.title === 'No'), ...actions.filter((it) => it.title !== 'No')];
  return (await vscode.window.showWarningMessage(withoutLinks(message), { modal: true }, ...safeFirst)) ?? null;
}

module.exports = { showMessage, showQuestion };
