"""The `[records]` table of the settings says where a team keeps decision records, and in what words."""

from msgspec import Struct

from agent_notes.config.dialect import Names


class Words(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """The words of one language, or those that a project adds. `…` in one stands for any other words."""

    # Labels and headings.
    title: Names = ()
    status: Names = ()
    date: Names = ()
    created: Names = ()
    updated: Names = ()
    reason: Names = ()
    metadata: Names = ()
    problem: Names = ()
    decision: Names = ()
    options: Names = ()
    """These headings list options that include the winner."""
    alternatives: Names = ()
    """These headings list options that lost, unless the record says otherwise."""
    arguments: Names = ()
    comparison: Names = ()
    consequences: Names = ()
    aside: Names = ()
    """These headings open a section that decides nothing."""
    history: Names = ()
    """These headings open a section that lists the record's revisions."""

    # Statuses.
    accepted: Names = ()
    proposed: Names = ()
    rejected: Names = ()
    deprecated: Names = ()
    superseded: Names = ()
    adjectives: Names = ()
    """These statuses say nothing sure before another word, as in “Final thoughts”."""

    # Successions.
    superseded_by: Names = ()
    supersedes: Names = ()
    partly: Names = ()
    wholly: Names = ()
    """These hold a word of `partly` or `narrowing`, and do not limit a succession."""
    narrowing: Names = ()
    """Just after a record's name, these limit a succession to a part of it."""
    through: Names = ()
    """Between two numbers, these make a range."""
    filler: Names = ()
    """These change nothing beside a status or a succession."""
    doubt: Names = ()
    """After these, a sentence neither supersedes nor chooses."""
    future: Names = ()
    """These words of `doubt` only speak of what is to come, as a decision does."""
    because: Names = ()
    remark: Names = ()
    """These open a remark on a dated status, such as who decided."""

    # Options in prose.
    option: Names = ()
    other: Names = ()
    considered: Names = ()
    chosen: Names = ()
    """These labels stand before the winner's name."""
    choose: Names = ()
    best: Names = ()
    """These follow the winner's name, at any distance."""
    instead: Names = ()
    """These stand just before a loser's name."""
    won: Names = ()
    lost: Names = ()
    dismissed: Names = ()
    """These say that the team turned an idea down, and not that a program rejects its input."""
    nothing: Names = ()

    months: Names = ()
    """Twelve texts, each with the spellings of one month."""


class Records(Struct, frozen=True):
    folders: Names | None = None
    """The folders of records, or None if they are to be found by other tools' settings or usual names."""
    words: Words = Words()
