// The extension's own copy of `an`: the wheel that it carries, installed in its storage.
//
// Each attempt has a new folder, named for the wheel, which counts only once it is marked ready. So an attempt
// that was cut short is never run, and two windows need no lock.

const crypto = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');
const installers = require('./installers');
const { inEnvironment } = require('./locate');

const READY = 'ready';
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

class OwnCopy {
  #dist;
  #storage;
  #output;
  isInstalling = false;

  constructor(context, output) {
    this.version = context.extension.packageJSON.version;
    this.#dist = context.asAbsolutePath('dist');
    this.#storage = path.join(context.globalStorageUri.fsPath, 'engines');
    this.#output = output;
  }

  /** `{ program, isCurrent }` of the best copy that can run, or undefined. It may be an earlier extension's. */
  latest() {
    // An environment is dead once the Python that made it is gone.
    const usable = this.#ready().filter((it) => fs.existsSync(inEnvironment(it, 'python')));
    if (!usable.length) return undefined;
    const { prefix } = this.#wheel();
    const current = usable.find((it) => path.basename(it).startsWith(prefix));
    return { program: inEnvironment(current ?? usable[0], 'an'), isCurrent: Boolean(current) };
  }

  /** Resolves to whether there is a new copy. After a failure, the user may try again. */
  async install(uv = installers.find('uv')) {
    const options = { location: vscode.ProgressLocation.Notification, title: 'Installing Agent Notes', cancellable: true };
    this.isInstalling = true;
    const outcome = await vscode.window
      .withProgress(options, (progress, token) => this.#attempt(uv, progress, token))
      .then(undefined, (error) => error);
    this.isInstalling = false;
    if (!(outcome instanceof Error)) return outcome;

    const buttons = ['Try Again', ...(uv ? ['Use Python'] : []), 'Show Log'];
    const message = `Agent Notes could not be installed: ${outcome.message}`;
    const choice = await vscode.window.showErrorMessage(message, ...buttons);
    if (choice === 'Show Log') this.#output.show();
    if (this.isInstalling || !choice || choice === 'Show Log') return false;
    return this.install(choice === 'Use Python' ? null : undefined);
  }

  async #attempt(uv, progress, token) {
    const { wheel, prefix } = this.#wheel();
    fs.mkdirSync(this.#storage, { recursive: true });
    const folder = fs.mkdtempSync(path.join(this.#storage, prefix));
    const stopper = new AbortController();
    token.onCancellationRequested(() => stopper.abort());
    const say = (message) => progress.report({ message });
    const log = (text) => this.#output.info(text);
    try {
      await installers.install({ wheel, folder, signal: stopper.signal, say, log }, uv);
      fs.writeFileSync(path.join(folder, READY), '');
    } catch (error) {
      await remove(folder);
      if (token.isCancellationRequested) return false;
      throw error;
    }
    await this.#sweep();
    return true;
  }

  /** The copy before the new one stays, since another window may be running it. */
  async #sweep() {
    const ready = this.#ready();
    const abandoned = this.#folders().filter((it) => !ready.includes(it) && age(it) > ABANDONED_AFTER_MS);
    await Promise.all([...ready.slice(2), ...abandoned].map(remove));
  }

  #wheel() {
    const name = fs.readdirSync(this.#dist).find((it) => it.endsWith('.whl'));
    if (!name) throw new Error('this build of the extension carries no wheel.');
    const wheel = path.join(this.#dist, name);
    return { wheel, prefix: `${crypto.createHash('sha256').update(fs.readFileSync(wheel)).digest('hex').slice(0, 10)}-` };
  }

  #folders() {
    const names = fs.existsSync(this.#storage) ? fs.readdirSync(this.#storage) : [];
    return names.map((it) => path.join(this.#storage, it));
  }

  /** The newest first. */
  #ready() {
    const ready = this.#folders().filter((it) => fs.existsSync(path.join(it, READY)));
    return ready.sort((one, other) => age(path.join(one, READY)) - age(path.join(other, READY)));
  }
}

function age(file) {
  return Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

/** What cannot be removed now is swept later. */
function remove(folder) {
  return fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}

module.exports = { OwnCopy };
