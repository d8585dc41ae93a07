"""This module fills the site's templates, and adds what every page has in common."""

import base64
import hashlib
import os
import re
from typing import NamedTuple
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from agent_notes.base import paths, resources
from agent_notes.base.wording import encodable
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places
from agent_notes.site import addresses, phrases
from agent_notes.site.phrases import Phrases

_LANGUAGES = {
    "de": "Deutsch",
    "en": "English",
    "es": "Español",
    "fr": "Français",
    "it": "Italiano",
    "ja": "日本語",
    "ko": "한국어",
    "pt": "Português",
    "ru": "Русский",
    "zh": "中文",
}


class Language(NamedTuple):
    """A link to the same page in another language."""

    name: str
    tag: str
    address: str


class Templates:
    def __init__(self, snapshot: Snapshot, tags: list[str]) -> None:
        """Set up Jinja. `tags` names the languages into which notes are translated."""
        self.tags = tags
        self._main_language = snapshot.dialect.language
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(os.path.join(resources.folder("templates"), "site")),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
            auto_reload=False,
        )
        # The policy of a page names this one script by its hash, so no other can run there.
        slash = resources.template("site/slash.js")
        self._environment.globals.update(
            project=_project_name(snapshot),
            icon=f"data:image/svg+xml,{quote(resources.template('site/icon.svg'))}",
            slash=Markup(slash),
            slash_hash=base64.b64encode(hashlib.sha256(slash.encode()).digest()).decode(),
            has_only_records=bool(places.records(snapshot)) and not places.filed(snapshot),
            list_page=addresses.of_list,
        )
        self._environment.filters["with_code"] = _with_code

    def phrases(self, tag: str | None) -> Phrases:
        return phrases.in_language(tag or self._main_language)

    def language_link(self, tag: str | None, address: str, reading: str | None) -> Language:
        """Return a link to a translation, or with no tag to the main language, for a page in `reading`."""
        if not tag and self._main_language in self.tags:  # The main files are then in some other language.
            return Language(self.phrases(reading)("original"), self.phrases(reading).language, address)
        tag = tag or self._main_language
        return Language(_LANGUAGES.get(tag, tag), tag.replace("_", "-"), address)

    def fill(self, template: str, page: str, tag: str | None, **values: object) -> bytes:
        """Return the HTML of a template, for the page at the address `page` in the language `tag`."""
        common = {"top": "../" * page.count("/"), "page": page, "tag": tag, "say": self.phrases(tag)}
        return encodable(self._environment.get_template(template).render(**common, **values)).encode()


def _project_name(snapshot: Snapshot) -> str:
    """Return the repository's name at its remote, or else the name of the project's folder."""
    remote = paths.name((git.remote_url(snapshot.root) or "").rstrip("/")).removesuffix(".git")
    is_usable = re.fullmatch(r"[\w.-]+", remote) and not snapshot.checkout.prefix
    return remote if is_usable else os.path.basename(snapshot.root)


def _with_code(text: str) -> Markup:
    """Return plain text as HTML in which only code spans are marked up."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
