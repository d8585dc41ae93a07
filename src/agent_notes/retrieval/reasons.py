"""The notes behind whatever a user names: a file, a place in one, a folder, a note, or a name in the code."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.steps import Steps
from agent_notes.base.wording import Style, count, nearest, unstyled
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, packages, tails
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.markdown.text import searchable
from agent_notes.retrieval import excerpts, logged, nearness, profiles, queries, renamed, results, subjects
from agent_notes.retrieval.nearness import Near
from agent_notes.retrieval.results import Result, Results
from agent_notes.source import files, names, usage

_LINES = re.compile(r"(?P<path>.+?)(?::|#L)(?P<first>\d+)(?:-L?(?P<last>\d+)|:\d+)?:?")
_NAME = re.compile(r"(?P<name>[^\W\d][\w-]*(?:(?:\.|::)\w+)*)(?:\(\))?")
_USUAL_RESULTS = 5
"""Without a limit, all strong results are given, and guesses only up to this many in all."""
_MOST_DECLARERS = 5
_UNDECIDED = (Lifecycle.PROPOSED, Lifecycle.UNKNOWN)

NONE_KNOWN = "No decision is known for this."


def ask(
    snapshot: Snapshot, asked: list[str], limit: int | None, *, archived: bool = False, fork: bool = False
) -> Steps[Results]:
    queries.check(snapshot, limit)
    if not asked:
        raise CannotRun("name a file, a folder, or a name in the code")
    lifecycles = queries.lifecycles_of((), archived)
    best: dict[str, Near] = {}
    for one in asked:
        for near in (yield from _near(snapshot, one, lifecycles, fork)):
            other = best.get(near.place.path, near)
            best[near.place.path] = max(other, near, key=lambda near: (near.is_strong, near.score))
    ordered = sorted(best.values(), key=lambda near: (-near.score, near.path))
    if limit is None:
        ordered.sort(key=lambda near: not near.is_strong)
        ordered = ordered[: max(_USUAL_RESULTS, sum(near.is_strong for near in ordered))]
    in_logs = logged.naming(snapshot, [name for one in asked for name in _spellings(snapshot, one)])
    found = islice(chain(in_logs, as_results(snapshot, ordered)), limit)
    searched = (path for path, place in places.notes(snapshot).items() if place.lifecycle in lifecycles)
    # Sorted after the cut, so that a limit keeps the best by score, and answers still precede guesses.
    answer = Results(sorted(found, key=lambda result: not result.strong), results.unread(snapshot, searched))
    if any(packages.owner(snapshot, paths.from_root(snapshot.root, one)) for one in asked):
        answer.unread += packages.advice(snapshot)
    if not answer and all(
        companions.main_file(snapshot, paths.from_root(snapshot.root, one)) in places.notes(snapshot)
        for one in asked
    ):
        answer.advice.append("No other note links to it.")
    return answer


def as_text(found: Results, style: Style = unstyled) -> Iterator[str]:
    """A guess gets one line, under a heading, so that it does not look like an answer."""
    yield from (results.as_lines(result, style) for result in found if result.strong)
    if guesses := [result for result in found if not result.strong]:
        yield "Weak guesses:" if len(guesses) < len(found) else f"{NONE_KNOWN} These are only weak guesses:"
        yield from (f"  {results.as_lines(result, style, excerpt=False)}" for result in guesses)


def verdict(found: Results) -> str:
    strong = sum(result.strong for result in found)
    return (
        f"{count(strong, 'note')} with strong evidence." if strong else " ".join(found.advice) or NONE_KNOWN
    )


def decisions(snapshot: Snapshot, path: str, most: int, *, proposals: bool = True) -> Steps[list[Result]]:
    """The best strong results for a file, for someone who did not ask."""
    lifecycles = queries.lifecycles_of((), False)
    subject = yield from renamed.with_former_paths(snapshot, subjects.of_file(snapshot, path), lifecycles)
    ranked = yield from nearness.ranked(snapshot, subject, lifecycles)
    wanted = (near for near in ranked if proposals or near.place.lifecycle not in _UNDECIDED)
    strong = _in_force(snapshot, (near for near in wanted if near.is_strong), most)
    return [*strong, *logged.naming(snapshot, _spellings(snapshot, path))][:most]


def certain(snapshot: Snapshot, path: str, most: int) -> list[Result]:
    """Return the decided notes that a file cites, or that spell its path. These need no index."""
    cited = subjects.cited(snapshot, path, files.opening(files.read(snapshot, path)))
    spelled = re.compile(rb"(?:(?<![\w./-])|(?<=\.\./))%b(?![\w/-]|\.\w)" % re.escape(os.fsencode(path)))
    found: list[Near] = []
    for main, place in places.notes(snapshot).items():
        is_decided = place.lifecycle in (Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)
        data = (snapshot.data(main) or b"") if is_decided else b""
        if data and main in cited:
            found.insert(0, Near(1, main, place, True, f"`{paths.name(path)}` cites it"))
        elif os.fsencode(path) in data and spelled.search(data):
            found.append(Near(1, main, place, True, f"names `{path}`", path))
    return _in_force(snapshot, found, most)


def _in_force(snapshot: Snapshot, found: Iterable[Near], most: int) -> list[Result]:
    return list(islice((result for result in as_results(snapshot, found) if not result.superseded_by), most))


def as_results(snapshot: Snapshot, found: Iterable[Near]) -> Iterator[Result]:
    def each() -> Iterator[Result]:
        for near in found:
            if note := notes.read(snapshot, near.path):
                quoted = excerpts.naming(note, near.needle) if near.needle else excerpts.verdict(note)
                yield results.of_note(note, quoted, near.score, reason=near.reason, strong=near.is_strong)

    return results.successors_first(snapshot, each())


def _near(snapshot: Snapshot, asked: str, lifecycles: Collection[Lifecycle], fork: bool) -> Steps[list[Near]]:
    path, place = _inside(snapshot, asked), _LINES.fullmatch(asked)
    if place and not snapshot.exists(path):
        path = _inside(snapshot, place["path"])
    else:
        place = None
    if (main := companions.main_file(snapshot, path)) in places.notes(snapshot) and snapshot.exists(path):
        return (yield from _linking_to(snapshot, main, lifecycles, fork))
    if snapshot.is_folder(path):
        return (yield from _of_folder(snapshot, path, lifecycles, fork))
    if not snapshot.exists(path):
        return (yield from _of_no_file(snapshot, asked, path, lifecycles, fork))
    subject = _of_place(snapshot, path, place) if place else subjects.of_file(snapshot, path)
    subject = yield from renamed.with_former_paths(snapshot, subject, lifecycles, fork=fork)
    return (yield from nearness.ranked(snapshot, subject, lifecycles, fork=fork))


def _spellings(snapshot: Snapshot, asked: str) -> list[str]:
    """By which an anchor's log may name it: its path, and the names that it declares."""
    place = _LINES.fullmatch(asked)
    path = paths.from_root(snapshot.root, place["path"] if place else asked)
    return (
        [path, *sorted(names.declared(files.opening(files.read(snapshot, path))))]
        if logged.is_in_use(snapshot)
        else []
    )


def _inside(snapshot: Snapshot, asked: str) -> str:
    path = snapshot.layout.real(paths.from_root(snapshot.root, asked))
    if not path:
        raise CannotRun(
            f"name a file or folder inside the project; {command('list')} gives the notes of the whole"
        )
    if paths.leaves_root(path):
        raise CannotRun(f"name a file or folder inside the project at {snapshot.root}")
    return path


def _of_place(snapshot: Snapshot, path: str, place: re.Match[str]) -> subjects.Subject:
    text = searchable(files.read(snapshot, path))
    first, last = sorted((int(place["first"]), int(place["last"] or place["first"])))
    length = text.removesuffix("\n").count("\n") + 1
    if not 1 <= first <= length:
        raise CannotRun(f"{path} has {count(length, 'line')}, so there is no line {first}")
    return subjects.of_lines(snapshot, path, text, first - 1, last - 1)


def _linking_to(
    snapshot: Snapshot, main: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[Near]]:
    family = set(companions.family(snapshot, main))
    return [
        Near(1, path, place, True, "links to it", paths.name(main).removesuffix(".md"))
        for path, place, profile in (yield from profiles.of(snapshot, lifecycles, fork=fork))
        if place.path != main and not (family.isdisjoint(profile.linked) and family.isdisjoint(profile.named))
    ]


def _of_folder(
    snapshot: Snapshot, folder: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[Near]]:
    """Those that name it or something in it are strong. Its own words put them in order."""
    subject = subjects.Subject([], subjects.where(snapshot, [f"{folder}/"], 3, 3))
    by_words = {
        near.path: near for near in (yield from nearness.ranked(snapshot, subject, lifecycles, fork=fork))
    }
    for path, place, profile in (yield from profiles.of(snapshot, lifecycles, fork=fork)):
        if inside := [name for name in (*profile.named, *profile.linked) if paths.within(name, folder)]:
            name = min(inside, key=lambda name: (len(name), name))
            score = (1 + (by_words[path].score if path in by_words else 0)) / 2
            by_words[path] = Near(score, path, place, True, f"names `{name}`", name)
    return list(by_words.values())


def _of_no_file(
    snapshot: Snapshot, asked: str, path: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[Near]]:
    """A file that is gone, a name in the code, or a slip."""
    alike = tails.ending_in(snapshot, paths.name(path))
    known = yield from profiles.of(snapshot, lifecycles, fork=fork)
    naming = [note for note in known if path in note.profile.named or path in note.profile.linked]
    form = _NAME.fullmatch(asked)
    if form and not _has_file_suffix(snapshot, asked):
        if (found := (yield from _of_name(snapshot, form["name"], lifecycles, fork))) is not None:
            return found
    elif naming and not tails.ending_in(snapshot, path):
        reason = f"names `{path}`, which does not exist"
        return [Near(1, note.path, note.place, True, reason, paths.name(path)) for note in naming]
    guess = nearest(path, alike, 0.1) or nearest(path, all_files(snapshot)) or _by_file_name(snapshot, path)
    guess = f"{guess}, as seen from the root" if guess and path.endswith(f"/{guess}") else guess
    what = "is neither a file nor a name in the code" if form else "does not exist"
    raise CannotRun(
        f"{path} {what}" + (f"; did you mean {guess}?" if guess else ", and no note speaks of it")
    )


def _has_file_suffix(snapshot: Snapshot, asked: str) -> bool:
    """`cache.py` has the form of `Cache.get`, but ends as files do."""
    suffix = asked[asked.rfind(".") :]
    return "." in asked and any(path.endswith(suffix) for path in all_files(snapshot))


def _by_file_name(snapshot: Snapshot, path: str) -> str | None:
    by_name = {paths.name(file): file for file in reversed(all_files(snapshot))}
    return by_name.get(nearest(paths.name(path), by_name, 0.8) or "")


def _of_name(
    snapshot: Snapshot, name: str, lifecycles: Collection[Lifecycle], fork: bool
) -> Steps[list[Near] | None]:
    """None if neither the code nor any note has the name."""
    last, declaring, is_used = re.split(r"\.|::", name)[-1], dict[str, str](), False
    for holder in usage.holders(snapshot, last):
        is_used |= bool(holder)
        if holder and len(declaring) < _MOST_DECLARERS and usage.declaration(holder[1], last):
            declaring[holder[0]] = holder[1]
        yield None
    found = yield from nearness.ranked(
        snapshot, subjects.of_name(snapshot, name, declaring), lifecycles, fork=fork
    )
    return found if is_used or any(near.is_strong for near in found) else None
