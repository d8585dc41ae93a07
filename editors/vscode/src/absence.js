// @ts-check
// Tells the user that there is no `an` to run, or none that is new enough, and offers the extension's own copy.
//
// An extension cannot take a notification down, and this one would be untrue as soon as a server starts. So the
// state is in the status bar, and the offer is a dialog, which opens only when the user asks for the server.

const vscode = require('vscode');
const { statusItem, withoutLinks } = require('./messages');

const OFFER = 'The extension can install its own copy, through uv or Python, which downloads some libraries.';

class Absence {
  #item = statusItem('absence');

  constructor() {
    this.#item.name = 'Agent Notes: Server';
    this.#item.text = '$(warning) Set up Agent Notes';
    this.#item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    this.#item.command = 'agentNotes.restart';
  }

  /**
   * @param {string} problem A whole sentence.
   * @param {{asked: boolean, isConfigured: boolean}} how `asked` is whether the user has just tried to use the server.
   */
  async report(problem, { asked, isConfigured }) {
    const { isTrusted } = vscode.workspace;
    this.#item.tooltip = problem;
    this.#item.show();
    if (!asked) return;
    const advice = isConfigured ? 'Correct the setting an.command, or clear it.' : OFFER;
    const restricted = isTrusted ? '' : " A workspace's own program is run only once you trust the workspace.";
    const buttons = [...(isConfigured ? [] : ['Install']), 'Try Again', 'Open Settings'];
    const options = { modal: true, detail: `${advice}${restricted}` };
    const choice = await vscode.window.showWarningMessage(withoutLinks(problem), options, ...buttons);
    if (choice === 'Install') vscode.commands.executeCommand('agentNotes.install');
    if (choice === 'Try Again') vscode.commands.executeCommand('agentNotes.restart');
    if (choice === 'Open Settings') vscode.commands.executeCommand('workbench.action.openSettings', 'an.command');
  }

  clear() {
    this.#item.hide();
  }
}

module.exports = { Absence };
