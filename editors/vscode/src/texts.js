// A file's text as the server compares it: no BOM, and every line ending LF.

const fs = require('node:fs');
const vscode = require('vscode');

function plain(text) {
  return text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
}

function textOf(document) {
  return plain(document.getText());
}

/** The unsaved text of a file, or else that on the disk, with its line endings. Null if there is no such file. */
function contentOf(uri) {
  const document = openDocument(uri);
  if (document?.isDirty) return document.getText();
  try {
    return fs.readFileSync(uri.fsPath, 'utf8').replace(/^\ufeff/, '');
  } catch {
    return null;
  }
}

function openDocument(uri) {
  return vscode.workspace.textDocuments.find((it) => `${it.uri}` === `${uri}`);
}

function isShown(uri) {
  return vscode.window.visibleTextEditors.some((it) => `${it.document.uri}` === `${uri}`);
}

/** VS Code keeps a document that an extension has read open for minutes, even with no tab and no file. */
function isLeftOver(uri) {
  const hasTab = () =>
    vscode.window.tabGroups.all.some(({ tabs }) => tabs.some((it) => `${it.input?.uri}` === `${uri}`));
  return !fs.existsSync(uri.fsPath) && openDocument(uri)?.isDirty === false && !hasTab();
}

function unsavedBuffers() {
  return vscode.workspace.textDocuments
    .filter((it) => it.isDirty && it.uri.scheme === 'file')
    .map((it) => ({ uri: `${it.uri}`, text: it.getText() }));
}

module.exports = { contentOf, isLeftOver, isShown, openDocument, plain, textOf, unsavedBuffers };
