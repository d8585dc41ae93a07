"""This module is `an verify`: it runs the gates, and writes nothing in the repository."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.paths import StrPath
from agent_notes.base.spelling import command, is_for_dsh
from agent_notes.base.steps import Progress
from agent_notes.base.wording import count, printable
from agent_notes.check.runner import Checker, overlaps_any
from agent_notes.config import settings
from agent_notes.documents import companions, decision_records, packages, past, record_advice, seals
from agent_notes.files import git, trunk
from agent_notes.files.snapshot import Snapshot, committed_files
from agent_notes.formats import registry
from agent_notes.formats.notes import refs
from agent_notes.guards import guard
from agent_notes.guards.files import guardable_files
from agent_notes.lint import baseline
from agent_notes.lint.rules import Finding
from agent_notes.lint.violation import Violation, to_violations


class Report(Struct, frozen=True):
    files: int
    """How many Markdown files were checked."""
    violations: list[Violation]
    excused: int = 0
    """How many more findings the baseline hides."""
    advice: list[str] = []
    prefix: str = ""
    """The root's path from the repository's top, with a final slash. Empty where the root is the top."""

    @property
    def ok(self) -> bool:
        return all(violation.severity != "error" for violation in self.violations)


def check(
    snapshot: Snapshot,
    wanted: Iterable[StrPath] = (),
    select: Collection[str] = (),
    base: str | None = None,
    *,
    workers: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Run the `select`ed rules, or all, on the `wanted` paths. Seals are compared with the git ref `base`."""
    require_format_in_use(snapshot)
    advice = _advice_on_base(snapshot, base)
    checker, within = Checker(snapshot, select, base or None), resolve_wanted_paths(snapshot, wanted)
    found = checker.check_all(within, workers=workers, progress=progress)
    shown = checker.unexcused(found)
    files = [path for path in checker.files(within) if paths.is_markdown(path)]
    advice += _advice_on_unchecked(checker, within, found)
    advice += _advice_on_rules_off(snapshot, select) + _advice_on_git_failure(snapshot)
    if any(overlaps_any(folder, within) for folder in packages.with_notes(snapshot)):
        advice += packages.advice(snapshot)
    advice += [*record_advice.missing_folders(snapshot), *_advice_on_unread_records(snapshot, within)]
    if loose := baseline.count_loosely_excused(found, baseline.read(snapshot)):
        advice.append(
            f"For {count(loose, 'finding')} the baseline does not say just what was wrong, and so would "
            f"excuse a later fault in the same place. {command('baseline prune')} records that."
        )
    return Report(len(files), to_violations(shown), len(found) - len(shown), advice, snapshot.checkout.prefix)


def _advice_on_unread_records(snapshot: Snapshot, within: list[str]) -> list[str]:
    """Return a sentence for each file in a folder of ADRs that is not read as one, unless it is checked."""
    return [
        printable(f"{path} {why}, so it is not read as a record.")
        for path, why in decision_records.in_place(snapshot).unread.items()
        if path not in registry.checked_files(snapshot) and any(paths.within(path, top) for top in within)
    ]


def format_summary(report: Report) -> str:
    errors = sum(violation.severity == "error" for violation in report.violations)
    numbers = {"error": errors, "warning": len(report.violations) - errors}
    tally = " and ".join(count(number, noun) for noun, number in numbers.items() if number) or "no problems"
    excused = f" ({report.excused:,} more in the baseline)" if report.excused else ""
    return f"Checked {count(report.files, 'file')}: {tally}{excused}."


def _advice_on_base(snapshot: Snapshot, base: str | None) -> list[str]:
    """Return a sentence, if one is needed, on the commit that seals are compared with."""
    cost = "so a committed change to a seal or a log is not seen."
    if base:
        committed_files(snapshot, base)  # An unknown ref is an error, whichever rules are selected.
        is_head = git.commit_id(snapshot.root, base) == git.commit_id(snapshot.root, "HEAD")
        return [f"The base is HEAD itself, {cost}"] if is_head else []
    default = past.default_base(snapshot)
    if base is not None and (not default or default.is_head):
        return [f"The base is empty, and HEAD is used instead, {cost}"]
    if not seals.seals(snapshot).digests or not snapshot.checkout.tracked or (default and default.is_head):
        return []
    if not default:
        is_on_trunk = git.branch(snapshot.root) in trunk.USUAL_NAMES
        how = command("verify --base BRANCH") if is_for_dsh() else "--base"
        return [] if is_on_trunk else [f"No default branch was found, {cost} Name one with {how}."]
    fork = f"where this branch left {printable(default.name)}"
    if not default.commit or not past.is_readable(snapshot, default.commit):
        return [f"This clone does not reach back to {fork}, {cost}"]
    return [f"Seals are compared with {default.commit[:10]}, {fork}."]


def require_format_in_use(snapshot: Snapshot) -> None:
    """Raise `CannotRun` if the project uses none of the formats, and so has nothing to check."""
    if registry.in_use(snapshot):
        return
    elsewhere = "start a conversation in another folder" if is_for_dsh() else "name another root with --root"
    lacking = f"nothing to check: {snapshot.root} has no {snapshot.dialect.folder} folder"
    ways = f"Start one with {command('init')}, describe existing notes with {command('adopt')}"
    advice = [*packages.advice(snapshot), *record_advice.describe_unread_folders(snapshot)]
    raise CannotRun("\n  ".join([f"{lacking}. {ways}, or {elsewhere}", *advice]))


def resolve_wanted_paths(snapshot: Snapshot, wanted: Iterable[StrPath]) -> list[str]:
    """Return the root-relative paths to check. A sidecar adds its documents, and a symlink its target."""
    resolved = []
    for given in paths.as_list(wanted):
        path = paths.from_root(snapshot.root, given)
        if paths.leaves_root(path):
            raise CannotRun(f"{given} is outside the project at {snapshot.root}")
        if path and not snapshot.layout.entry(path) and not seals.is_sealed(snapshot, path):
            raise CannotRun(f"{path} does not exist")
        resolved += [path, snapshot.layout.real(path)]
        if path.endswith(companions.SIDECARS):
            resolved += companions.family(snapshot, companions.main_file(snapshot, path))
    return list(dict.fromkeys(resolved)) or [""]


def _advice_on_unchecked(checker: Checker, within: list[str], findings: list[Finding]) -> list[str]:
    """Return a sentence for each path in `within` that no rule reads. Raise `CannotRun` if none is read."""
    snapshot = checker.snapshot

    def is_checked(path: str) -> bool:
        if not path:
            return True
        real = snapshot.layout.real(path)
        if not registry.is_checked(snapshot, real):
            return False
        is_in_our_folders = paths.within(real, snapshot.dialect.folder) or paths.within(real, paths.WORK)
        if is_in_our_folders or path.endswith(companions.SIDECARS):
            return True
        others = [*refs.source_files(snapshot), *(finding.path for finding in findings)]
        if guard.in_force(snapshot):
            others += guardable_files(snapshot)
        return bool(checker.files([path, real])) or any(paths.within(file, path) for file in others)

    unchecked = [path for path in within if not is_checked(path)]
    why = f"it is git-ignored, excluded, or not under `include` in {settings.PATH}"
    if len(unchecked) == len(within):
        lacking = f"nothing to check at {unchecked[0]}: {why}"
        raise CannotRun("\n  ".join([lacking, *packages.advice(snapshot)]))
    return [f"{printable(path)} was not checked: {why}." for path in unchecked]


def _advice_on_rules_off(snapshot: Snapshot, select: Collection[str]) -> list[str]:
    """Return a sentence for each selected rule or gate that the settings turn off."""
    levels = snapshot.settings.rules
    off = [name for name in select if (levels.get(name) or levels.get(name.partition("/")[0])) == "off"]
    off += [name for name in select if name.startswith("refs") and not snapshot.settings.refs.include]
    return [f"`{name}` is off; {settings.PATH} can turn it on." for name in off]


def _advice_on_git_failure(snapshot: Snapshot) -> list[str]:
    """Return a sentence on why git cannot open the project's repository, if it has one and git cannot."""
    if snapshot.checkout.has_git or not paths.repository_top(snapshot.root):
        return []
    why = printable(git.why_no_repository(snapshot.root))
    return [f"git cannot open this repository, so its ignore rules and its history were not used: {why}"]
