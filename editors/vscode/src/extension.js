// Joins the parts. Every rule and rewrite is the server's.

const vscode = require('vscode');
const { Advice } = require('./advice');
const { Changes } = require('./changes');
const { Commands } = require('./commands');
const { OwnCopy } = require('./copy');
const { Server, hasNotes } = require('./server');
const { Views } = require('./views');
const { whenNeeded } = require('./waking');
const { isOwn } = require('./writing');

let server;

exports.activate = (context) => {
  const output = vscode.window.createOutputChannel('Agent Notes', { log: true });
  const changes = new Changes();
  const copy = new OwnCopy(context, output);
  server = new Server(copy, { output, changes, run: (...request) => commands.change(...request) });
  const advice = new Advice(output);
  const commands = new Commands(server, changes, advice);

  function willRename(event) {
    const renames = event.files.filter((it) => it.oldUri.scheme === 'file' && !isOwn(it));
    if (renames.length) event.waitUntil(server.client(false).then((it) => it?.repairLinks(renames)));
  }

  context.subscriptions.push(
    output,
    changes.listen(),
    advice.listen(changes.onDidUndo),
    commands.register(),
    new Views(server).register(),
    vscode.workspace.onWillRenameFiles(willRename),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.renew()),
    vscode.workspace.onDidChangeConfiguration((it) => {
      if (it.affectsConfiguration('an.command') || it.affectsConfiguration('an.sourceFiles')) server.renew();
    }),
    whenNeeded(() => server.wake()),
  );
  if (hasNotes()) server.wake();
};

exports.deactivate = () => server?.stop();
