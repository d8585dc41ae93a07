"""This module answers `why`: it finds the notes behind a file, its lines, a folder, a note or a name."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.spelling import command
from agent_notes.base.steps import Steps
from agent_notes.base.wording import Style, count, nearest, unstyled
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, packages, tails
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.markdown.text import decode_for_search
from agent_notes.retrieval import excerpts, logged, nearness, profiles, queries, renamed, results, subjects
from agent_notes.retrieval.nearness import NearbyNote
from agent_notes.retrieval.results import Result, Results, build_result
from agent_notes.source import files, names, usage

_LINES = lazy_regex(r"(?P<path>.+?)(?::|#L)(?P<first>\d+)(?:-L?(?P<last>\d+)|:\d+)?:?")
_NAME = lazy_regex(r"(?P<name>[^\W\d][\w-]*(?:(?:\.|::)\w+)*)(?:\(\))?")
_USUAL_RESULTS = 5
"""Without a limit, all strong results are given, and guesses only up to this many in all."""
_MAX_DECLARERS = 5
_UNDECIDED = (Lifecycle.PROPOSED, Lifecycle.UNKNOWN)

NONE_KNOWN = "No decision is known for this."
_NOT_LINKED = "No other note links to it."


class Unknown(CannotRun):
    """What `why` was asked about is neither a file nor a name in the code."""


def find_reasons(
    snapshot: Snapshot, targets: list[str], limit: int | None, *, archived: bool = False, fork: bool = False
) -> Steps[Results]:
    """Return the notes and logged decisions behind these files, folders or names, strong ones first."""
    queries.validate_query(snapshot, limit)
    if not targets:
        raise CannotRun("name a file, a folder, or a name in the code")
    lifecycles = queries.parse_lifecycles((), archived)
    best: dict[str, NearbyNote] = {}
    for target in targets:
        for near in (yield from _find_nearby_notes(snapshot, target, lifecycles, fork)):
            other = best.get(near.place.path, near)
            best[near.place.path] = max(other, near, key=lambda near: (near.is_strong, near.score))
    ordered = sorted(best.values(), key=lambda near: (-near.score, near.path))
    if limit is None:
        ordered.sort(key=lambda near: not near.is_strong)
        ordered = ordered[: max(_USUAL_RESULTS, sum(near.is_strong for near in ordered))]
    spellings = [name for target in targets for name in _list_log_spellings(snapshot, target)]
    in_logs = logged.find_mentions(snapshot, spellings)
    found = islice(chain(in_logs, as_results(snapshot, ordered)), limit)
    searched = (path for path, place in places.notes(snapshot).items() if place.lifecycle in lifecycles)
    # The sort follows the cut, so that a limit keeps the best by score, and answers still precede guesses.
    strong_first = sorted(found, key=lambda result: not result.strong)
    answer = Results(strong_first, results.describe_unreadable(snapshot, searched))
    from_root = [paths.from_root(snapshot.root, target) for target in targets]
    if any(packages.owner(snapshot, path) for path in from_root):
        answer.unread += packages.advice(snapshot)
    main_files = (companions.main_file(snapshot, path) for path in from_root)
    if not answer and all(main in places.notes(snapshot) for main in main_files):
        answer.advice.append(_NOT_LINKED)
    return answer


def format_reasons(found: Results, style: Style = unstyled) -> Iterator[str]:
    """Yield each strong result in full, then a line for each guess, under a heading that sets them apart."""
    yield from (results.format_result(result, style) for result in found if result.strong)
    if guesses := [result for result in found if not result.strong]:
        yield "Weak guesses:" if len(guesses) < len(found) else f"{NONE_KNOWN} These are only weak guesses:"
        yield from (f"  {results.format_result(result, style, excerpt=False)}" for result in guesses)


def summarize(found: Results) -> str:
    """Return a sentence that counts the strong results. If there are none, say so, with any advice."""
    if strong := sum(result.strong for result in found):
        return f"{count(strong, 'note')} with strong evidence."
    return _NOT_LINKED if _NOT_LINKED in found.advice else " ".join([NONE_KNOWN, *found.advice])


def find_strong_results(
    snapshot: Snapshot, path: str, most: int, *, proposals: bool = True
) -> Steps[list[Result]]:
    """Return up to `most` strong results for a file, none superseded, to show someone who did not ask."""
    lifecycles = queries.parse_lifecycles((), False)
    subject = subjects.build_for_file(snapshot, path)
    subject = yield from renamed.with_former_paths(snapshot, subject, lifecycles)
    ranked = yield from nearness.rank_notes(snapshot, subject, lifecycles)
    wanted = (near for near in ranked if proposals or near.place.lifecycle not in _UNDECIDED)
    strong = _take_unsuperseded_results(snapshot, (near for near in wanted if near.is_strong), most)
    return [*strong, *logged.find_mentions(snapshot, _list_log_spellings(snapshot, path))][:most]


def find_by_citation_or_path(snapshot: Snapshot, path: str, most: int) -> list[Result]:
    """Return up to `most` decided notes that a file cites, or that spell its path. This needs no index."""
    cited = subjects.find_cited_notes(snapshot, path, files.leading_text(files.read(snapshot, path)))
    spelled = re.compile(rb"(?:(?<![\w./-])|(?<=\.\./))%b(?![\w/-]|\.\w)" % re.escape(os.fsencode(path)))
    found: list[NearbyNote] = []
    for main, place in places.notes(snapshot).items():
        is_decided = place.lifecycle in (Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)
        data = (snapshot.data(main) or b"") if is_decided else b""
        if data and main in cited:
            found.insert(0, NearbyNote(1, main, place, True, f"`{paths.name(path)}` cites it"))
        elif os.fsencode(path) in data and spelled.search(data):
            found.append(NearbyNote(1, main, place, True, f"names `{path}`", path))
    return _take_unsuperseded_results(snapshot, found, most)


def _take_unsuperseded_results(snapshot: Snapshot, found: Iterable[NearbyNote], most: int) -> list[Result]:
    return list(islice((result for result in as_results(snapshot, found) if not result.superseded_by), most))


def as_results(snapshot: Snapshot, found: Iterable[NearbyNote]) -> Iterator[Result]:
    """Yield a result with an excerpt for each note, after the results for any notes that supersede it."""

    def build_results() -> Iterator[Result]:
        for near in found:
            if note := notes.read(snapshot, near.path):
                needle = near.needle
                quoted = excerpts.quote_mention(note, needle) if needle else excerpts.quote_decision(note)
                yield build_result(note, quoted, near.score, reason=near.reason, strong=near.is_strong)

    return results.successors_first(snapshot, build_results())


def _find_nearby_notes(
    snapshot: Snapshot, asked: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[NearbyNote]]:
    """Return the notes near `asked`, which is a file, `path:line`, a folder, a note or a name in the code."""
    path, lines = _resolve_inside_project(snapshot, asked), _LINES.fullmatch(asked)
    if lines and not snapshot.exists(path):
        path = _resolve_inside_project(snapshot, lines["path"])
    else:
        lines = None
    if (main := companions.main_file(snapshot, path)) in places.notes(snapshot) and snapshot.exists(path):
        return (yield from _find_notes_linking_to(snapshot, main, lifecycles, fork))
    if snapshot.is_folder(path):
        return (yield from _find_for_folder(snapshot, path, lifecycles, fork))
    if not snapshot.exists(path):
        return (yield from _find_for_missing_path(snapshot, asked, path, lifecycles, fork))
    subject = _build_for_lines(snapshot, path, lines) if lines else subjects.build_for_file(snapshot, path)
    subject = yield from renamed.with_former_paths(snapshot, subject, lifecycles, fork=fork)
    return (yield from nearness.rank_notes(snapshot, subject, lifecycles, fork=fork))


def _list_log_spellings(snapshot: Snapshot, asked: str) -> list[str]:
    """Return the path and declared names by which a log may name a file, or [] if there are no anchors."""
    line_range = _LINES.fullmatch(asked)
    path = paths.from_root(snapshot.root, line_range["path"] if line_range else asked)
    if not logged.has_anchors(snapshot):
        return []
    return [path, *sorted(names.declared_compounds(files.leading_text(files.read(snapshot, path))))]


def _resolve_inside_project(snapshot: Snapshot, asked: str) -> str:
    """Return the real path of `asked` from the root. Raise `CannotRun` for the root or a path outside it."""
    path = snapshot.layout.real(paths.from_root(snapshot.root, asked))
    if not path:
        advice = f"{command('list')} gives the notes of the whole"
        raise CannotRun(f"name a file or folder inside the project; {advice}")
    if paths.leaves_root(path):
        raise CannotRun(f"name a file or folder inside the project at {snapshot.root}")
    return path


def _build_for_lines(snapshot: Snapshot, path: str, line_range: re.Match[str]) -> subjects.Subject:
    """Return the subject for these lines of a file, or raise `CannotRun` if it lacks the first of them."""
    text = decode_for_search(files.read(snapshot, path))
    first, last = sorted((int(line_range["first"]), int(line_range["last"] or line_range["first"])))
    length = text.removesuffix("\n").count("\n") + 1
    if not 1 <= first <= length:
        raise CannotRun(f"{path} has {count(length, 'line')}, so there is no line {first}")
    return subjects.build_for_lines(snapshot, path, text, first - 1, last - 1)


def _find_notes_linking_to(
    snapshot: Snapshot, main: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[NearbyNote]]:
    family = set(companions.family(snapshot, main))
    return [
        NearbyNote(1, path, place, True, "links to it", paths.name(main).removesuffix(".md"))
        for path, place, profile in (yield from profiles.load_profiles(snapshot, lifecycles, fork=fork))
        if place.path != main and not (family.isdisjoint(profile.linked) and family.isdisjoint(profile.named))
    ]


def _find_for_folder(
    snapshot: Snapshot, folder: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[NearbyNote]]:
    """Return the notes that share words with a folder's path. Those that name a path in it are strong."""
    subject = subjects.Subject([], subjects.build_path_signals(snapshot, [f"{folder}/"], 3, 3))
    ranked = yield from nearness.rank_notes(snapshot, subject, lifecycles, fork=fork)
    by_words = {near.path: near for near in ranked}
    for path, place, profile in (yield from profiles.load_profiles(snapshot, lifecycles, fork=fork)):
        if inside := [name for name in (*profile.named, *profile.linked) if paths.within(name, folder)]:
            name = min(inside, key=lambda name: (len(name), name))
            score = (1 + (by_words[path].score if path in by_words else 0)) / 2
            by_words[path] = NearbyNote(score, path, place, True, f"names `{name}`", name)
    return list(by_words.values())


def _find_for_missing_path(
    snapshot: Snapshot, asked: str, path: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[NearbyNote]]:
    """Return the notes on a name in the code or on a deleted file, or else raise `CannotRun`."""
    namesakes = tails.ending_in(snapshot, paths.name(path))
    known = yield from profiles.load_profiles(snapshot, lifecycles, fork=fork)
    naming = [note for note in known if path in note.profile.named or path in note.profile.linked]
    name_match = _NAME.fullmatch(asked)
    if name_match and not _has_file_suffix(snapshot, asked):
        if (found := (yield from _find_for_name(snapshot, name_match["name"], lifecycles, fork))) is not None:
            return found
    elif naming and not tails.ending_in(snapshot, path):
        reason = f"names `{path}`, which does not exist"
        return [NearbyNote(1, note.path, note.place, True, reason, paths.name(path)) for note in naming]
    guess = nearest(path, namesakes, 0.1) or nearest(path, all_files(snapshot)) or _guess_path(snapshot, path)
    guess = f"{guess}, as seen from the root" if guess and path.endswith(f"/{guess}") else guess
    what = "is neither a file nor a name in the code" if name_match or " " in asked else "does not exist"
    advice = f"; did you mean {guess}?" if guess else ", and no note quotes it"
    raise Unknown(f"`{path}` {what}{advice}" if " " in path else f"{path} {what}{advice}")


def _has_file_suffix(snapshot: Snapshot, asked: str) -> bool:
    """Return whether `asked` ends in the suffix of some file, which tells `cache.py` from `Cache.get`."""
    suffix = asked[asked.rfind(".") :]
    return "." in asked and any(path.endswith(suffix) for path in all_files(snapshot))


def _guess_path(snapshot: Snapshot, path: str) -> str | None:
    """Return the file whose name is spelled most like that of `path`, or None if no name is close."""
    by_name = {paths.name(file): file for file in reversed(all_files(snapshot))}
    return by_name.get(nearest(paths.name(path), by_name, 0.8) or "")


def _find_for_name(
    snapshot: Snapshot, name: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[NearbyNote] | None]:
    """Return the notes near a name in the code, or None if neither the code nor any note has the name."""
    last, declaring, is_used = re.split(r"\.|::", name)[-1], dict[str, str](), False
    for holder in usage.search_files(snapshot, last):
        is_used |= bool(holder)
        if holder and len(declaring) < _MAX_DECLARERS and usage.find_declaration(holder[1], last):
            declaring[holder[0]] = holder[1]
        yield None
    subject = subjects.build_for_name(snapshot, name, declaring)
    found = yield from nearness.rank_notes(snapshot, subject, lifecycles, fork=fork)
    return found if is_used or any(near.is_strong for near in found) else None
