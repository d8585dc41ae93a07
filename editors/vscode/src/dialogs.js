// @ts-check
// The server's own messages and questions.

const vscode = require('vscode');
const { MessageType } = require('vscode-languageclient/node');
const { withoutIcons, withoutLinks } = require('./messages');

/** @param {import('vscode-languageclient').ShowMessageParams} params */
function showMessage({ type, message }) {
  const text = withoutLinks(message);
  if (type === MessageType.Error) vscode.window.showErrorMessage(text);
  else if (type === MessageType.Warning) vscode.window.showWarningMessage(text);
  else vscode.window.showInformationMessage(text);
}

/**
 * Asks in a list that waits, and resolves to the answer, or to null if the user backs out.
 *
 * Neither Enter nor Escape may do what cannot be undone. A modal dialog gives each of those keys a button of its
 * own, so it would need both No and Cancel beside Yes.
 * @param {import('vscode-languageclient').ShowMessageRequestParams} params
 */
async function showQuestion({ message, actions = [] }) {
  const safeFirst = [...actions.filter((it) => it.title === 'No'), ...actions.filter((it) => it.title !== 'No')];
  const choices = safeFirst.map((action) => ({ label: withoutIcons(action.title), action }));
  const options = { title: message, placeHolder: 'Choose an answer', ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(choices, options))?.action ?? null;
}

module.exports = { showMessage, showQuestion };
