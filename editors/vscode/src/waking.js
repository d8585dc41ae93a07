// @ts-check
// Decides when a window first needs the server. The extension is active in every window, but most have no notes.

const vscode = require('vscode');
const { MARKDOWN, projectOf } = require('./sources');

/**
 * Calls `wake` whenever a Markdown file or a file of a project with notes is open, and when notes may have appeared.
 * @param {() => void} wake
 */
function whenNeeded(wake) {
  /** @param {vscode.TextDocument} document */
  const opened = (document) => {
    const { scheme, fsPath } = document.uri;
    if (vscode.languages.match(MARKDOWN, document) || (scheme === 'file' && projectOf(fsPath))) wake();
  };
  vscode.workspace.textDocuments.forEach(opened);
  // A new folder is reported alone, without the files in it.
  const markers = '**/{.agents,.agents/notes,.agents/an.toml}';
  const watcher = vscode.workspace.createFileSystemWatcher(markers, false, true, true);
  return vscode.Disposable.from(watcher, watcher.onDidCreate(wake), vscode.workspace.onDidOpenTextDocument(opened));
}

module.exports = { whenNeeded };
