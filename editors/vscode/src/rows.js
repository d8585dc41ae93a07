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

/** By lifecycle, and then by class. */
function grouped(notes, uri) {
  return Object.entries(LIFECYCLES).flatMap(([lifecycle, { label, state }]) => {
    const own = notes.filter((it) => it.lifecycle === lifecycle);
    const id = `${uri} ${lifecycle}`;
    const classes = [...new Set(own.map((it) => it.class))].sort().flatMap((name) => {
      const rows = own
        .filter((it) => it.class === name)
        .map((it) => noteRow(it, id, [it.superseded_by && 'superseded', it.date].filter(Boolean).join(' · ')));
      const folding = own.length > MOST_UNFOLDED ? Collapsed : Expanded;
      return name ? groupRow(`${id}/${name}`, uri, name, rows.length, folding, rows) : rows;
    });
    return own.length ? groupRow(id, uri, label, own.length, state, classes) : [];
  });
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

module.exports = { asChoice, byStrength, failureRow, groupRow, grouped, noteRow };
