"""The `links` gate reports links that lead nowhere."""

from collections.abc import Iterator

from agent_notes.formats.prose import dead_links
from agent_notes.formats.prose.dead_links import DeadLink
from agent_notes.lint.rules import FileRules, Finding

RULES = FileRules(dead_links.find_in_page)


@RULES.rule("links/missing-file")
def missing_file(dead: list[DeadLink]) -> Iterator[Finding]:
    """A link, image or reference definition names a file or folder that does not exist.

    Letter case counts on every system, as it does on GitHub. A file that git ignores counts as missing,
    since no other checkout has it. A destination with a scheme, or inside a submodule, is not checked.
    Where a note has plainly moved, `an fix` repairs the link; `an move` avoids the damage.

        [why](../../proposed/feature/2026-03-01-cache.md)      the note was promoted
        [why](../../implemented/feature/2026-03-01-cache.md)   right
    """
    return _findings_of_kind(dead, "file")


@RULES.rule("links/missing-anchor")
def missing_anchor(dead: list[DeadLink]) -> Iterator[Finding]:
    """A link's `#fragment` names no heading or HTML anchor in its Markdown target.

    The link still opens the page, so nobody notices that it misses the passage. A heading's
    fragment is GitHub's: lowercase, without punctuation, with `-` for each space, and with `-1`,
    `-2` after repeats. A heading in HTML has one too. On a link to a folder, the page is its `README.md`.

        [why](cache.md#Why not Redis?)   wrong
        [why](cache.md#why-not-redis)    right
    """
    return _findings_of_kind(dead, "anchor")


@RULES.rule("links/html-target", "warning")
def html_target(dead: list[DeadLink]) -> Iterator[Finding]:
    """An HTML `href`, `src`, `srcset` or `poster` names a file or fragment that does not exist.

    It breaks for readers just as a Markdown link does. It is a warning because a site generator may
    resolve it another way.

        <img src="shots/gone.png" width="400">
    """
    return _findings_of_kind(dead, "html")


@RULES.rule("links/from-root", "warning")
def from_root(dead: list[DeadLink]) -> Iterator[Finding]:
    """A link that starts with `/` names a file or fragment that does not exist.

    GitHub reads such a link from the repository's top. It is a warning because on a site it may be a route.

        [fares](/docs/gone.md)
    """
    return _findings_of_kind(dead, "from root")


def _findings_of_kind(dead: list[DeadLink], kind: str) -> Iterator[Finding]:
    from agent_notes.formats.prose import link_advice  # It takes 1 ms to import, which a clean run saves.

    return (link_advice.build_finding(link) for link in dead if link.kind == kind)
