// @ts-check
// Shows what the server advises after a change.
//
// The advice is untrue once the change is undone, and an extension cannot take a notification down. So it waits
// in the status bar, and opens in a dialog, which also keeps its line breaks.

const vscode = require('vscode');
const { say, statusItem, withoutLinks } = require('./messages');
const { showPlaces } = require('./places');

/**
 * @typedef {InstanceType<typeof import('./change').Change>} Change
 * @typedef {{path: string, line: number, message: string}} Remark A place to review. Its line counts from 1.
 *
 * @typedef {object} Report
 * @property {string} summary
 * @property {string[]} sentences
 * @property {Remark[]} remarks
 * @property {vscode.Uri} root The folder that the remarks' paths start from.
 * @property {Change} [change] It is missing if the server wrote the files itself.
 */

const SHOW = '_agentNotes.showAdvice';
const REMARK = /^(\S.*?):(\d+): (.*)$/;
/** A dialog of the operating system does not scroll. The list of places has them all. */
const MOST_REMARKS = 8;

class Advice {
  #item = statusItem('advice');
  #output;
  /** @type {Report | undefined} */
  #report;

  /** @param {vscode.LogOutputChannel} output */
  constructor(output) {
    this.#output = output;
    this.#item.name = 'Agent Notes: Advice';
    this.#item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    this.#item.command = SHOW;
  }

  /** @param {vscode.Event<void>} onDidUndo Fires when a change has been taken back. */
  listen(onDidUndo) {
    return vscode.Disposable.from(
      this.#item,
      vscode.commands.registerCommand(SHOW, () => this.#show()),
      onDidUndo(() => this.#withdrawIfUndone()),
    );
  }

  /**
   * Tells of a finished command. Its advice, if it has any, replaces the earlier advice.
   * @param {string} message A summary, then lines of advice.
   * @param {() => Promise<string>} findRoot Resolves to the URI of the project.
   * @param {Change} [change]
   */
  async report(message, findRoot, change) {
    const [summary, ...lines] = message.split('\n').filter((it) => it.trim());
    say(summary);
    if (!lines.length) return;
    this.#output.info(message);
    const root = vscode.Uri.parse(await findRoot());
    const sentences = lines.filter((it) => !REMARK.test(it));
    const remarks = lines.flatMap(parseRemark);
    this.#report = { summary, sentences, remarks, root, change };
    const places = remarks.length === 1 ? '1 place' : `${remarks.length} places`;
    this.#item.text = `$(checklist) ${remarks.length ? `${places} to review` : 'Advice from Agent Notes'}`;
    this.#item.tooltip = summary;
    this.#item.show();
    // The undo may have come before the server's answer.
    this.#withdrawIfUndone();
  }

  /** The advice stays for as long as the user goes on to its places. */
  async #show() {
    const report = this.#report;
    if (!report) return;
    const { summary, sentences, remarks, root } = report;
    const detail = withoutLinks([sentences.join('\n'), ...byFile(remarks)].filter(Boolean).join('\n\n'));
    const dismiss = { title: 'Dismiss', isCloseAffordance: true };
    const buttons = remarks.length ? [{ title: 'Go to a Place', isCloseAffordance: false }, dismiss] : [dismiss];
    const options = { modal: true, detail };
    const choice = await vscode.window.showInformationMessage(withoutLinks(summary), options, ...buttons);
    if (choice && !choice.isCloseAffordance) {
      await showPlaces({ summary, places: remarks.map((it) => asPlace(it, root)) });
    } else if (this.#report === report) {
      this.#withdraw();
    }
  }

  #withdrawIfUndone() {
    if (this.#report?.change?.isUndone) this.#withdraw();
  }

  #withdraw() {
    this.#report = undefined;
    this.#item.hide();
  }
}

/**
 * Returns the remark that a line of advice is, or none.
 * @param {string} text
 * @returns {Remark[]}
 */
function parseRemark(text) {
  const match = REMARK.exec(text);
  return match ? [{ path: match[1], line: Number(match[2]), message: match[3] }] : [];
}

/**
 * Returns a paragraph for each file, which names it once.
 * @param {Remark[]} remarks
 */
function byFile(remarks) {
  /** @type {Map<string, string>} */
  const paragraphs = new Map();
  for (const { path, line, message } of remarks.slice(0, MOST_REMARKS)) {
    paragraphs.set(path, `${paragraphs.get(path) ?? path.split('/').pop()}\nLine ${line}: ${message}`);
  }
  const more = remarks.length > MOST_REMARKS ? [`And ${remarks.length - MOST_REMARKS} more.`] : [];
  return [...paragraphs.values(), ...more];
}

/**
 * @param {Remark} remark
 * @param {vscode.Uri} root
 * @returns {import('./places').Place}
 */
function asPlace({ path, line, message }, root) {
  return { uri: `${vscode.Uri.joinPath(root, path)}`, line: line - 1, column: 0, message, title: '' };
}

module.exports = { Advice };
