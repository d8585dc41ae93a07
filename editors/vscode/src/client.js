// The language client. Every edit that the server sends is checked here before VS Code gets it.

const vscode = require('vscode');
const {
  CloseAction,
  ErrorAction,
  ErrorCodes,
  LanguageClient,
  LSPErrorCodes,
  RevealOutputChannelOn,
  ShowMessageNotification,
  ShowMessageRequest,
  State,
} = require('vscode-languageclient/node');
const { Change } = require('./change');
const { showMessage, showQuestion } = require('./dialogs');
const { provideCodeActions } = require('./lasting');
const { Leftovers } = require('./leftovers');
const { complain, warn } = require('./messages');
const { withoutOverlap } = require('./overlap');
const { Notices } = require('./places');
const { MARKDOWN, Sources, areWanted } = require('./sources');
const { unsavedBuffers } = require('./texts');

const STOPPED = [ErrorCodes.ConnectionInactive, ErrorCodes.MessageWriteError, ErrorCodes.PendingResponseRejected];

class NotesClient extends LanguageClient {
  #changes;
  #sources;
  #notices = new Notices();

  /**
   * `run` carries out a code action's command. `onChange` is called when files change on disk, and `onExit` if
   * the server ends unasked.
   */
  constructor([command, ...args], { cwd, output, changes, run, onChange, onExit }) {
    const sourceFiles = areWanted();
    const leftovers = new Leftovers();
    const options = {
      documentSelector: MARKDOWN,
      initializationOptions: {
        clientCommands: ['an.client.ask', 'an.client.places'],
        guardsEdits: true,
        listsNotes: true,
        namesCommands: 'palette',
        showsNotices: true,
        sourceFiles,
      },
      initializationFailedHandler: () => false,
      outputChannel: output,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          onExit();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        ...leftovers.middleware,
        ...withoutOverlap(),
        executeCommand: (name, values) => run(name, ...values),
        prepareRename: (...values) => this.#prepareRename(...values),
        provideCodeActions,
        provideRenameEdits: (...values) => this.#renameHeading(...values),
        resolveCodeAction: (action, token) => this.#resolve(action, token),
        workspace: {
          handleApplyEdit: ({ edit }) => this.#apply(edit),
          willRenameFiles: () => undefined, // See `repairLinks`, which must work with a dead server too.
        },
      },
    };
    super('an', 'Agent Notes', { command, args: [...args, 'lsp'], options: { cwd } }, options);
    this.#changes = changes;
    this.onRequest('an/unsavedBuffers', async () => {
      await changes.idle();
      await leftovers.sweep(this);
      await this.#sources?.flush();
      return unsavedBuffers();
    });
    this.onNotification('an/filesChanged', () => {
      this.#sources?.follow(); // A project's first note makes source files of the files that are open.
      leftovers.sweep(this);
      onChange();
    });
    this.onNotification('an/notice', (notice) => this.#notices.show(notice));
    this.onNotification(ShowMessageNotification.type, showMessage);
    this.onRequest(ShowMessageRequest.type, showQuestion);
    const tabs = vscode.window.tabGroups.onDidChangeTabs(() => leftovers.sweep(this));
    this.onDidChangeState(({ newState }) => {
      if (newState !== State.Stopped) return;
      this.#sources?.dispose();
      this.#notices.clear();
      tabs.dispose();
    });
  }

  /** A start that fails is only logged here, since the caller gives the one message about it. */
  error(message, data, showNotification) {
    super.error(message, data, this.isRunning() && showNotification);
  }

  /** Starts the server, and gives it the source files too if the user wants that. */
  async begin() {
    await this.start();
    if (this.initializeResult?.serverInfo?.name !== 'an') throw new Error('it is another language server');
    if (this.clientOptions.initializationOptions.sourceFiles && this.isRunning()) this.#sources = new Sources(this);
  }

  /** The result of a server command, or undefined if the server asked the user, who said no. */
  async execute(command, ...values) {
    if (!this.initializeResult.capabilities.executeCommandProvider.commands.includes(command)) {
      throw new Error('This needs a newer version of an.');
    }
    try {
      return await this.sendRequest('workspace/executeCommand', { command, arguments: values });
    } catch (error) {
      if (error.code === LSPErrorCodes.RequestCancelled) return undefined;
      throw STOPPED.includes(error.code) ? new Error('the server stopped before it answered; try again') : error;
    }
  }

  /** Plans the change that follows renames in the explorer. VS Code renames whatever comes of this. */
  async repairLinks(renames) {
    try {
      const byUser = renames.map((it) => ({ before: it.oldUri, after: it.newUri }));
      const edit = await this.sendRequest('workspace/willRenameFiles', { files: byUser.map(asRename) });
      if (!edit) return;
      const change = new Change(edit, byUser);
      change.check();
      await this.#changes.expect(change, byUser);
      this.#tellOfMoves(change.moves.filter((it) => !byUser.includes(it)));
    } catch (error) {
      warn(`the links were not repaired: ${error.message}`);
    }
  }

  async #apply(edit) {
    try {
      const change = new Change(edit);
      await this.#changes.apply(change, await this.protocol2CodeConverter.asWorkspaceEdit(edit));
      this.#tellOfMoves(change.moves);
      return { applied: true };
    } catch (error) {
      return { applied: false, failureReason: error.message };
    }
  }

  /** The server repairs no links for a rename that it has asked for, until it hears that the rename is done. */
  #tellOfMoves(moves) {
    if (moves.length) this.sendNotification('workspace/didRenameFiles', { files: moves.map(asRename) }).catch(() => {});
  }

  /**
   * After a refusal VS Code would ask its own Markdown extension, which renames anything. So the rename is accepted,
   * and then called off by a move of the cursor.
   */
  async #prepareRename(document, position, token) {
    try {
      const params = this.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
      const found = await this.sendRequest('textDocument/prepareRename', params, token);
      return found && { range: this.protocol2CodeConverter.asRange(found.range), placeholder: found.placeholder };
    } catch (error) {
      if (error.code !== LSPErrorCodes.RequestFailed) throw error;
      complain(error);
      const editor = vscode.window.activeTextEditor;
      if (editor?.document === document) {
        const { selections } = editor;
        const elsewhere = document.positionAt(document.offsetAt(position) ? 0 : Infinity);
        editor.selection = new vscode.Selection(elsewhere, elsewhere);
        editor.selections = selections;
      }
      return new vscode.Range(position, position);
    }
  }

  async #renameHeading(document, position, newName, token) {
    try {
      const params = { ...this.code2ProtocolConverter.asTextDocumentPositionParams(document, position), newName };
      const edit = await this.sendRequest('textDocument/rename', params, token);
      return edit && (await this.#firstPart(edit, document.uri));
    } catch (error) {
      if (!token.isCancellationRequested) complain(error);
      return new vscode.WorkspaceEdit(); // After an error, VS Code would let its own Markdown rename go ahead.
    }
  }

  /** VS Code says nothing when a code action cannot be resolved, so the reason is shown here. */
  async #resolve(action, token) {
    if (!action.data) return action;
    try {
      const params = this.code2ProtocolConverter.asCodeActionSync(action);
      const { edit } = await this.sendRequest('codeAction/resolve', params, token);
      action.edit = edit && (await this.#firstPart(edit, vscode.Uri.parse(action.data.uri)));
    } catch (error) {
      if (!token.isCancellationRequested) complain(error);
    }
    return action;
  }

  /** Given an edit to several files, VS Code saves them all, typing included. So it gets one, and the rest follow. */
  async #firstPart(edit, uri) {
    const whole = await this.protocol2CodeConverter.asWorkspaceEdit(edit);
    const change = new Change(edit);
    change.check();
    const isOnlyThis = change.files.every((it) => `${it.uri.before}` === `${uri}`) && !change.moves.length;
    if (isOnlyThis) return whole;
    const first = whole.has(uri) ? uri : change.files[0].uri.before;
    const part = new vscode.WorkspaceEdit();
    part.set(first, whole.get(first));
    this.#changes.offer(change, await vscode.workspace.openTextDocument(first));
    return part;
  }
}

function asRename({ before, after }) {
  return { oldUri: `${before}`, newUri: `${after}` };
}

module.exports = { NotesClient };
