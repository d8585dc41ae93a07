// @ts-check
// Lists of places from the server, and the notice in the status bar that leads to one.

const vscode = require('vscode');
const { statusItem, withoutIcons, withoutLinks } = require('./messages');

/**
 * @typedef {{uri: string, line: number, column: number, message: string, title: string}} Place
 * @typedef {{summary: string, places: Place[]}} Places
 * @typedef {{uri: string, message: string, command: string}} Notice
 */

/**
 * Lets the user choose one of the places, and opens it.
 * @param {Places} found
 */
async function showPlaces({ summary, places }) {
  if (!places.length) return void vscode.window.showInformationMessage(withoutLinks(summary));
  const options = { title: summary, placeHolder: 'Open a place', matchOnDescription: true, matchOnDetail: true };
  const chosen = await vscode.window.showQuickPick(places.map(asChoice), options);
  if (!chosen) return;
  const { uri, line, column } = chosen.place;
  const selection = new vscode.Range(line, column, line, column);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection });
}

/** @param {Place} place */
function asChoice(place) {
  const where = `${vscode.workspace.asRelativePath(vscode.Uri.parse(place.uri))}:${place.line + 1}`;
  return {
    label: withoutIcons(place.title || where),
    description: place.title ? withoutIcons(where) : undefined,
    detail: withoutIcons(place.message),
    place,
  };
}

/** Shows each project's notice in the status bar. A notification would fade, and could not be taken down. */
class Notices {
  /** @type {Map<string, vscode.StatusBarItem>} By the project's URI. */
  #items = new Map();

  /** @param {Notice} notice */
  show({ uri, message, command }) {
    // An item is kept and not made again, since that would lose a click that is on its way.
    const item = this.#items.get(uri) ?? this.#add(uri, command);
    item.text = `$(note) ${withoutIcons(message)}`;
    if (message) item.show();
    else item.hide();
  }

  /**
   * @param {string} uri
   * @param {string} command
   */
  #add(uri, command) {
    const item = statusItem(`notice ${uri}`);
    item.name = 'Agent Notes: Notice';
    item.tooltip = `Show them, in ${vscode.Uri.parse(uri).fsPath}`;
    item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    item.command = { title: 'Show', command: 'an.client.places', arguments: [command, uri] };
    this.#items.set(uri, item);
    return item;
  }

  clear() {
    for (const item of this.#items.values()) item.dispose();
    this.#items.clear();
  }
}

module.exports = { Notices, showPlaces };
