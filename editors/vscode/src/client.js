// The language client, and what it does to the editor once the server has made a change.

const fs = require('node:fs');
const vscode = require('vscode');
const { LanguageClient, LSPErrorCodes, RevealOutputChannelOn } = require('vscode-languageclient/node');

class NotesClient extends LanguageClient {
  /** By the old URI of a pending rename: the files that its link repair edits, under their new names. */
  #repairs = new Map();

  constructor([command, ...args], cwd, outputChannel) {
    const options = {
      documentSelector: [{ scheme: 'file', language: 'markdown' }],
      initializationOptions: { clientCommands: ['an.client.reject', 'an.client.save'] },
      outputChannel,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        executeCommand: (name, values) => this.change(name, ...values),
        sendRequest: async (type, params, token, next) => {
          const result = await next(type, params, token);
          if (type.method === 'workspace/willRenameFiles') {
            this.#repairs.set(params.files[0].oldUri, editedFiles(result?.documentChanges ?? [], params.files));
          }
          return result;
        },
      },
    };
    super('an', 'Agent Notes', { command, args: [...args, 'lsp'], options: { cwd } }, options);
  }

  /** VS Code says nothing when a code action cannot be resolved, so the reason is shown here. */
  handleFailedRequest(type, token, error, ...rest) {
    if (type.method === 'codeAction/resolve' && error?.code === LSPErrorCodes.RequestFailed) {
      complain(error);
      return rest[0];
    }
    return super.handleFailedRequest(type, token, error, ...rest);
  }

  /** The result of a server command, or undefined once its refusal has been shown. */
  ask(command, ...values) {
    return this.sendRequest('workspace/executeCommand', { command, arguments: values }).catch(complain);
  }

  async change(command, ...values) {
    const result = await this.ask(command, ...values);
    if (!result) return;
    await save(result.edited);
    await closeMissing(result.reload);
    const [title, ...advice] = result.message.split('\n');
    if (advice.length) vscode.window.showInformationMessage([`${title}.`, ...advice].join(' '));
    else vscode.window.setStatusBarMessage(title, 5000);
  }

  /** VS Code leaves the edits that come with a rename unsaved, and so the links broken on disk. */
  async renamed(files) {
    for (const { oldUri } of files) {
      const edited = this.#repairs.get(oldUri.toString()) ?? [];
      this.#repairs.delete(oldUri.toString());
      await save(edited);
    }
  }
}

function editedFiles(operations, renames) {
  const moves = [...operations.filter((it) => it.kind === 'rename'), ...renames];
  const edited = operations.flatMap((it) => it.textDocument?.uri ?? []);
  return edited.map((uri) => {
    const file = vscode.Uri.parse(uri);
    for (const move of moves) {
      const [from, to] = [move.oldUri, move.newUri].map((it) => vscode.Uri.parse(it));
      if (`${file}/`.startsWith(`${from}/`)) return `${to}${`${file}`.slice(`${from}`.length)}`;
    }
    return uri;
  });
}

async function save(uris) {
  for (const uri of uris) {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    if (document.isDirty) await document.save();
  }
}

/** VS Code reloads a changed file itself, but keeps the tab of one that was moved away. */
async function closeMissing(uris) {
  const gone = uris.map((it) => vscode.Uri.parse(it).fsPath).filter((it) => !fs.existsSync(it));
  const tabs = vscode.window.tabGroups.all.flatMap((it) => it.tabs);
  await vscode.window.tabGroups.close(tabs.filter((it) => !it.isDirty && gone.includes(it.input?.uri?.fsPath)));
}

function complain(error) {
  vscode.window.showErrorMessage(`Agent Notes: ${error.message}`);
}

module.exports = { NotesClient, complain, save };
