// Starts the server, and starts it again when it ends.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const vscode = require('vscode');
const { NotesClient } = require('./client');
const { locate } = require('./locate');
const { complain, warn } = require('./messages');
const { NOTES } = require('./sources');

const MARKERS = [...NOTES, 'anchors', '.agentprotocol'];
const INSTALL =
  'Install it with "uv tool install <path to a clone of the Agent Notes repository>", or set an.command.';
const MOST_EXITS = 3;
const EXITS_WITHIN_MS = 60_000;

class Server {
  #options;
  /** The latest client, or undefined. Each restart waits for the one before. */
  #client = Promise.resolve();
  #exits = [];

  /** @param options What a `NotesClient` needs from the rest of the extension. */
  constructor(options) {
    this.#options = options;
  }

  /**
   * A running client, or undefined.
   * @param {boolean} asked Whether the user wants the server now, and so should hear that it is missing.
   */
  client(asked) {
    return (this.#client = this.#client.then((it) =>
      it?.isRunning() || !(it || asked) ? it : this.#replace(it, asked),
    ));
  }

  restart(asked) {
    return (this.#client = this.#client.then((it) => this.#replace(it, asked)));
  }

  async stop() {
    await (await this.#client)?.dispose().catch(() => {});
  }

  async #replace(old, asked) {
    await old?.dispose().catch(() => {});
    const configured = [vscode.workspace.getConfiguration('an').get('command') ?? []].flat().filter(Boolean);
    const trusted = vscode.workspace.isTrusted ? folders() : [];
    const command = locate(configured.map(String), trusted);
    if (!command) {
      const hasNotes = folders().some((folder) => MARKERS.some((it) => fs.existsSync(path.join(folder, it))));
      if (asked || hasNotes) this.#sayMissing(configured[0] ?? 'an');
      return undefined;
    }
    this.#options.output.info(`Running ${command.join(' ')} lsp`);
    // A launcher such as `uv run` or `python -m` runs code from its working directory.
    const cwd = trusted[0] ?? os.homedir();
    const client = new NotesClient(command, {
      ...this.#options,
      cwd,
      onExit: () => client.isRunning() && this.#exited(),
    });
    try {
      await client.begin();
      return client;
    } catch (error) {
      complain(new Error(`"${command.join(' ')} lsp" did not start (${error.message ?? error}). ${INSTALL}`));
      return undefined;
    }
  }

  async #exited() {
    this.#exits = [...this.#exits.filter((it) => Date.now() - it < EXITS_WITHIN_MS), Date.now()];
    // The client counts as running until its handler of the exit has returned.
    if (this.#exits.length < MOST_EXITS) return void setTimeout(() => this.client(false));
    const message =
      'the server keeps stopping, so notes are not being checked. Any Agent Notes command starts it again.';
    const choice = await warn(message, 'Restart Server', 'Show Log');
    if (choice === 'Restart Server') this.client(true);
    if (choice === 'Show Log') this.#options.output.show();
  }

  async #sayMissing(program) {
    const restricted = vscode.workspace.isTrusted ? '' : ' A .venv is used only in a trusted workspace.';
    const message = `Agent Notes cannot find "${program}". ${INSTALL}${restricted}`;
    const choice = await vscode.window.showWarningMessage(message, 'Try Again', 'Open Settings');
    if (choice === 'Try Again') this.restart(true);
    if (choice === 'Open Settings') vscode.commands.executeCommand('workbench.action.openSettings', 'an.command');
  }
}

function folders() {
  return (vscode.workspace.workspaceFolders ?? []).map((it) => it.uri.fsPath);
}

module.exports = { Server };
