"""The notes that the tests' workspaces hold, and that the model writes."""

from pathlib import Path

from hosts.programs import program, run

REJECTED = ".agents/notes/rejected/architecture/2026-01-05-redis-session-cache.md"
SEALED = ".agents/notes/archived/process/2026-01-02-weekly-releases.md"
PROPOSAL = ".agents/notes/proposed/architecture/2026-02-01-sessions-in-redis.md"
DECIDED = ".agents/notes/implemented/architecture/2026-01-09-bounded-retries.md"
DECISION = "Give up after three retries"
SOURCE = "src/uploads.py"
REASON = "one more server to operate"

REDIS = """\
# Agent Note: Cache sessions in Redis

Status: {status}

## Problem

Loading sessions from disk is slow.

## Proposal

Cache sessions in a Redis server, so that loading sessions skips the disk.

## Alternatives considered

**A Memcached server.** It would cache sessions no better than Redis.

## Acceptance criteria

Loading sessions from the Redis cache skips the disk.

## Risks

The Redis cache can hold stale sessions.
"""

RELEASES = """\
# Agent Note: Weekly releases

Status: implemented

## Problem

Fixes waited months for users.

## Decision

We release every Monday.

## Alternatives considered

**Nightly builds.** Nobody has time to announce them.

## Consequences

Changelogs are short.
"""

RETRIES = f"""\
# Agent Note: {DECISION}

Status: implemented

## Problem

A failing upload was retried for ever.

## Decision

`retry_budget` in `{SOURCE}` bounds the retries of an upload.

## Alternatives considered

**A deadline.** It would cut off slow uploads too.

## Consequences

An upload can fail.
"""

BROKEN = "# A guide\n\nSee [the plan](no-such-plan.md).\n"


def write(root: Path, path: str, text: str) -> None:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text, encoding="utf-8")


def write_decision(root: Path) -> None:
    write(root, DECIDED, RETRIES)
    write(root, SOURCE, "def retry_budget(upload):\n    return 3 - upload.retries\n")


def write_notes(root: Path) -> None:
    """One rejected note, and one that the engine has archived and sealed."""
    write(root, REJECTED, REDIS.format(status=f"rejected — {REASON}"))
    write(root, SEALED.replace("archived", "implemented"), RELEASES)
    run(program("an"), "archive", "weekly-releases", cwd=root)
    run(program("an"), "verify", cwd=root)
