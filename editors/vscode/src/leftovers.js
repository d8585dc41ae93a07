// @ts-check
// Keeps from the server the documents that VS Code still holds though their files are gone. The server would take
// each for an unsaved note, and so would see a note that has moved in two places.

const vscode = require('vscode');
const { MARKDOWN } = require('./sources');
const { isLeftOver } = require('./texts');

class Leftovers {
  /** @type {WeakSet<vscode.TextDocument>} The documents that are open in VS Code and closed to the server. */
  #hidden = new WeakSet();

  /** @type {import('vscode-languageclient').Middleware} */
  middleware = {
    didChange: async (event, next) => (this.#hidden.has(event.document) ? undefined : next(event)),
    didClose: async (document, next) => (this.#hidden.delete(document) ? undefined : next(document)),
  };

  /**
   * Closes each document that is left over, and opens it again once it has a file or a tab.
   * @param {import('vscode-languageclient').BaseLanguageClient} client
   */
  async sweep(client) {
    if (!client.isRunning()) return;
    const documents = vscode.workspace.textDocuments.filter((it) => vscode.languages.match(MARKDOWN, it));
    const wrong = documents.filter((it) => isLeftOver(it.uri) !== this.#hidden.has(it));
    const { asCloseTextDocumentParams, asOpenTextDocumentParams } = client.code2ProtocolConverter;
    const notifications = wrong.map((document) => {
      if (this.#hidden.delete(document)) {
        return client.sendNotification('textDocument/didOpen', asOpenTextDocumentParams(document));
      }
      this.#hidden.add(document);
      return client.sendNotification('textDocument/didClose', asCloseTextDocumentParams(document));
    });
    // A server that has ended is reported elsewhere.
    await Promise.allSettled(notifications);
  }
}

module.exports = { Leftovers };
