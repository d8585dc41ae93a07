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
const BY_HAND = '"uv tool install <path to a clone of the Agent Notes repository>"';
const OFFER = 'The extension can install its own copy, through uv or Python, which downloads some libraries.';
const MOST_EXITS = 3;
const EXITS_WITHIN_MS = 60_000;

class Server {
  #copy;
  #options;
  #changed = new vscode.EventEmitter();
  /** Fires when a server starts or ends, and when it sees files change on disk. */
  onDidChange = this.#changed.event;
  /** The latest client, or undefined. Each restart waits for the one before. */
  #client = Promise.resolve();
  #exits = [];

  /**
   * @param copy The extension's own copy of `an`.
   * @param options What a `NotesClient` needs from the rest of the extension.
   */
  constructor(copy, options) {
    this.#copy = copy;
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

  /** The client if it is running, once a start that is under way has ended. This starts none. */
  async running() {
    const client = await this.#client;
    return client?.isRunning() ? client : undefined;
  }

  async install() {
    if (this.#copy.isInstalling) return;
    if (await this.#copy.install()) await this.restart(true);
  }

  restart(asked) {
    return (this.#client = this.#client.then((it) => this.#replace(it, asked)));
  }

  async stop() {
    await (await this.#client)?.dispose().catch(() => {});
  }

  async #replace(old, asked) {
    await old?.dispose().catch(() => {});
    const client = await this.#choose(asked);
    this.#announce(client);
    return client;
  }

  #announce(client) {
    vscode.commands.executeCommand('setContext', 'agentNotes.server', client ? 'running' : 'stopped');
    this.#changed.fire();
  }

  /** The user's own `an` comes first, so that the editor agrees with their shell, unless it is too old. */
  async #choose(asked) {
    const configured = [vscode.workspace.getConfiguration('an').get('command') ?? []].flat().filter(Boolean);
    const isWanted = asked || hasNotes();
    const found = locate(configured.map(String), trusted(), vscode.workspace.isTrusted ? [] : folders());
    const client = found && (await this.#start(found));
    if (client && !isTooOld(client, this.#copy.version)) return client;

    const own = configured.length ? undefined : this.#copy.latest();
    if (own) {
      await client?.dispose().catch(() => {});
      // Whoever took the offer once keeps a copy that fits the extension. The older one serves until then.
      if (!own.isCurrent && isWanted) this.install();
      return this.#start([own.program]);
    }
    if (isWanted && !this.#copy.isInstalling) {
      if (client) this.#sayTooOld(found[0], client, configured.length > 0);
      else if (!found) this.#sayMissing(configured[0]);
    }
    return client;
  }

  async #start(command) {
    this.#options.output.info(`Running ${command.join(' ')} lsp`);
    // A launcher such as `uv run` or `python -m` runs code from its working directory.
    const cwd = trusted()[0] ?? os.homedir();
    const client = new NotesClient(command, {
      ...this.#options,
      cwd,
      onChange: () => this.#changed.fire(),
      onExit: () => client.isRunning() && this.#exited(),
    });
    try {
      await client.begin();
      return client;
    } catch (error) {
      const advice = `Run "Agent Notes: Install the Extension's Own Copy of an", or correct an.command.`;
      complain(new Error(`"${command.join(' ')} lsp" did not start (${error.message ?? error}). ${advice}`));
      return undefined;
    }
  }

  async #exited() {
    this.#exits = [...this.#exits.filter((it) => Date.now() - it < EXITS_WITHIN_MS), Date.now()];
    // The client counts as running until its handler of the exit has returned.
    if (this.#exits.length < MOST_EXITS) return void setTimeout(() => this.client(false));
    setTimeout(() => this.#announce(undefined));
    const message =
      'the server keeps stopping, so notes are not being checked. Any Agent Notes command starts it again.';
    const choice = await warn(message, 'Restart Server', 'Show Log');
    if (choice === 'Restart Server') this.client(true);
    if (choice === 'Show Log') this.#options.output.show();
  }

  #sayMissing(configured) {
    const advice = configured ? `Correct an.command, or install it with ${BY_HAND}.` : `${OFFER} Or run ${BY_HAND}.`;
    const restricted = vscode.workspace.isTrusted ? '' : ' A .venv is used only in a trusted workspace.';
    this.#offer(`Agent Notes cannot find "${configured ?? 'an'}". ${advice}${restricted}`, !configured);
  }

  #sayTooOld(program, client, isConfigured) {
    const problem = `"${program}" is version ${versionOf(client)}, too old for this extension (${this.#copy.version})`;
    const advice = isConfigured ? 'Upgrade it, or clear an.command.' : `${OFFER} Or upgrade yours.`;
    this.#offer(`Agent Notes: ${problem}, so the view and some commands will not work. ${advice}`, !isConfigured);
  }

  async #offer(message, canInstall) {
    const buttons = [...(canInstall ? ['Install'] : []), 'Try Again', 'Open Settings'];
    const choice = await vscode.window.showWarningMessage(message, ...buttons);
    if (choice === 'Install') this.install();
    if (choice === 'Try Again') this.restart(true);
    if (choice === 'Open Settings') vscode.commands.executeCommand('workbench.action.openSettings', 'an.command');
  }
}

function versionOf(client) {
  return client.initializeResult?.serverInfo?.version ?? '0.0';
}

/** A patch release adds no command. */
function isTooOld(client, wanted) {
  const [has, needs] = [versionOf(client), wanted].map((it) => it.split('.').map((part) => parseInt(part, 10)));
  return (has[0] - needs[0] || has[1] - needs[1]) < 0;
}

function folders() {
  return (vscode.workspace.workspaceFolders ?? []).map((it) => it.uri.fsPath);
}

function trusted() {
  return vscode.workspace.isTrusted ? folders() : [];
}

function hasNotes() {
  return folders().some((folder) => MARKERS.some((it) => fs.existsSync(path.join(folder, it))));
}

module.exports = { Server };
