// A file's text as the server compares it: no BOM, and every line ending LF.

const fs = require('node:fs');
const vscode = require('vscode');

function plain(text) {
  return text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
}

function textOf(document) {
  return plain(document.getText());
}

/** A missing file reads as empty, which is how a change that creates one starts. */
function onDisk(uri) {
  try {
    return plain(fs.readFileSync(uri.fsPath, 'utf8'));
  } catch {
    return '';
  }
}

function openDocument(uri) {
  return vscode.workspace.textDocuments.find((it) => `${it.uri}` === `${uri}`);
}

function inEditor(uri) {
  const document = openDocument(uri);
  return document ? textOf(document) : onDisk(uri);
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

module.exports = { inEditor, isLeftOver, onDisk, openDocument, plain, textOf, unsavedBuffers };
