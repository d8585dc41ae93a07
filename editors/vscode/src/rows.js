// How the server's list of notes looks in a tree and in a picker. A note's words are only ever plain text.

const vscode = require('vscode');
const { withoutIcons } = require('./messages');

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
/** In the order of the view. */
const LIFECYCLES = {
  proposed: { label: 'Proposed', icon: 'lightbulb', state: Expanded },
  implemented: { label: 'Implemented', icon: 'pass', state: Expanded },
  rejected: { label: 'Rejected', icon: 'circle-slash', state: Collapsed },
  archived: { label: 'Archived', icon: 'archive', state: Collapsed },
  unknown: { label: 'Of Unknown Standing', icon: 'question', state: Expanded },
};
const MOST_UNFOLDED = 20;

function standing(note) {
  return [note.superseded_by ? 'superseded' : note.lifecycle, note.class].filter(Boolean).join(' · ');
}

/** A row is a `TreeItem` with the `uri` that a command on it gets, and perhaps `children`. */
function noteRow(note, parent, description = standing(note)) {
  const successor = note.superseded_by && `Superseded by ${note.superseded_by}`;
  return {
    id: `${parent} ${note.path}`,
    uri: note.uri,
    label: note.title || note.path,
    description,
    tooltip: [note.title, note.excerpt, note.reason, successor, note.path].filter(Boolean).join('\n\n'),
    iconPath: new vscode.ThemeIcon(note.superseded_by ? 'history' : LIFECYCLES[note.lifecycle].icon),
    contextValue: `,${note.commands.map((it) => `an:${it}`).join(',')},`,
    command: { title: 'Open', command: 'vscode.open', arguments: [vscode.Uri.parse(note.uri)] },
  };
}

function groupRow(id, uri, label, count, collapsibleState, children) {
  return { id, uri, label, description: `${count}`, collapsibleState, children };
}

/**
 * By lifecycle and, where there are many, by class. No group starts open inside another: VS Code asks for
 * the rows of both at once, and on a busy computer then drops some or shows them under the wrong group.
 */
function grouped(notes, uri) {
  return Object.entries(LIFECYCLES).flatMap(([lifecycle, { label, state }]) => {
    const own = notes.filter((it) => it.lifecycle === lifecycle);
    const id = `${uri} ${lifecycle}`;
    const isFolded = own.length > MOST_UNFOLDED && own.some((it) => it.class !== own[0].class);
    const details = (it) => [it.superseded_by && 'superseded', !isFolded && it.class, it.date].filter(Boolean);
    const classes = [...new Set(own.map((it) => it.class))].sort().flatMap((name) => {
      const rows = own.filter((it) => it.class === name).map((it) => noteRow(it, id, details(it).join(' · ')));
      return name && isFolded ? groupRow(`${id}/${name}`, uri, name, rows.length, Collapsed, rows) : rows;
    });
    return own.length ? groupRow(id, uri, label, own.length, state, classes) : [];
  });
}

/** A project's row among several, with its groups closed for the same reason. */
function withClosedGroups(project) {
  const children = project.children.map((it) => (it.children ? { ...it, collapsibleState: Collapsed } : it));
  return { ...project, children };
}

/** As in `an why`, a guess must not look like an answer. */
function byStrength(notes, uri) {
  const [strong, weak] = [true, false].map((it) => notes.filter((note) => note.strong === it));
  const guesses = weak.map((it) => noteRow(it, uri));
  return [
    ...strong.map((it) => noteRow(it, uri)),
    ...(weak.length ? [groupRow(`${uri} weak`, uri, 'Weak guesses', weak.length, Collapsed, guesses)] : []),
  ];
}

function failureRow(error, uri) {
  return { uri, label: error.message, tooltip: error.message, iconPath: new vscode.ThemeIcon('warning') };
}

function asChoice(note) {
  const description = withoutIcons(`${standing(note)} · ${note.path}`);
  return { label: withoutIcons(note.title), description, path: note.path };
}

module.exports = { asChoice, byStrength, failureRow, groupRow, grouped, noteRow, withClosedGroups };
