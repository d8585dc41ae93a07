// Starts the server, and starts it again when it ends.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const vscode = require('vscode');
const { Absence } = require('./absence');
const { NotesClient } = require('./client');
const { locate } = require('./locate');
const { tick, warn } = require('./messages');
const { NOTES } = require('./sources');

const MARKERS = [...NOTES, 'anchors', '.agentprotocol'];
/** Another program of the same name may never answer. */
const MOST_START_MS = 60_000;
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
  #absence = new Absence();
  #isAwake = false;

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
    this.#isAwake ||= asked;
    return (this.#client = this.#client.then((it) =>
      it?.isRunning() || !(it || asked) ? it : this.#replace(it, asked),
    ));
  }

  /** Makes the first start, if there has been none. */
  wake() {
    if (!this.#isAwake) this.restart(false);
  }

  /** Starts again, if there has been a start. */
  renew() {
    if (this.#isAwake) this.restart(false);
  }

  /** The client if it is running, once a start that is under way has ended. This makes no start but the first. */
  async running() {
    this.wake();
    const client = await this.#client;
    return client?.isRunning() ? client : undefined;
  }

  async install() {
    if (this.#copy.isInstalling) return;
    if (await this.#copy.install()) await this.restart(true);
  }

  restart(asked) {
    this.#isAwake = true;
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
    if (client && !isTooOld(client, this.#copy.version)) tick('run');
    this.#changed.fire();
  }

  /** The user's own `an` comes first, so that the editor agrees with their shell, unless it is too old. */
  async #choose(asked) {
    const configured = [vscode.workspace.getConfiguration('an').get('command') ?? []].flat().filter(Boolean);
    const isWanted = asked || hasNotes();
    const { found, client, failed } = await this.#startTheirs(configured.map(String));
    this.#absence.clear();
    if (client && !isTooOld(client, this.#copy.version)) return client;

    const own = configured.length ? undefined : this.#copy.latest();
    if (own) {
      await client?.dispose().catch(() => {});
      // Whoever took the offer once keeps a copy that fits the extension. The older one serves until then.
      if (!own.isCurrent && isWanted) this.install();
      const started = await this.#start([own.program]);
      const problem = "The extension's own copy of an did not start.";
      if (!started) this.#absence.report(problem, { asked, isConfigured: false });
      return started;
    }
    if (isWanted && !this.#copy.isInstalling) {
      let problem = `Agent Notes cannot find "${configured[0] ?? 'an'}".`;
      if (client) {
        problem = `"${found[0]}" is version ${versionOf(client)}, too old for Agent Notes ${this.#copy.version}.`;
      } else if (failed.length) {
        problem = `"${failed[0]}" did not start as the Agent Notes server. It may be another program of that name.`;
      }
      this.#absence.report(problem, { asked, isConfigured: configured.length > 0 });
    }
    return client;
  }

  /** Passes over each program called `an` that turns out not to be the server. */
  async #startTheirs(configured) {
    const failed = [];
    for (;;) {
      const found = locate(configured, trusted(), vscode.workspace.isTrusted ? [] : folders(), failed);
      const client = found && (await this.#start(found));
      if (client || !found) return { found, client, failed };
      failed.push(found[0]);
      if (configured.length) return { failed };
    }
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
    let timer;
    const tooLate = new Promise((_, reject) => (timer = setTimeout(reject, MOST_START_MS, 'it did not answer')));
    try {
      await Promise.race([client.begin(), tooLate]);
      return client;
    } catch (error) {
      this.#options.output.error(`"${command.join(' ')} lsp" did not start: ${error.message ?? error}`);
      client.dispose().catch(() => {});
      return undefined;
    } finally {
      clearTimeout(timer);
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

module.exports = { Server, hasNotes };
