"""Writes the job that runs `an verify` in CI."""

import json
import re
import shlex
from importlib import metadata
from typing import Literal

from msgspec import structs

from agent_notes.base import resources
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.paths import StrPath
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import front_matter, text
from agent_notes.markdown.text import Edit, Span
from agent_notes.operations.commit import Outcome, write

Service = Literal["github", "gitlab", "none"]

_WORKFLOW = ".github/workflows/agent-notes.yml"
_GITLAB_JOB = ".gitlab/agent-notes.yml"
_GITLAB_MAIN = ".gitlab-ci.yml"
_WHERE_VARIABLES_ARE = {
    "github": "a repository variable (Settings, Secrets and variables, Actions, Variables)",
    "gitlab": "a CI/CD variable (Settings, CI/CD, Variables)",
    "none": "an environment variable",
}


def ci_setup(
    root: StrPath | None = None,
    *,
    ci: Service | None = None,
    source: str | None = None,
    confirm: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Add a CI job for GitHub or GitLab, or else give a snippet to paste. No file is overwritten.

    `source` is where CI installs this package from. By default that is the git URL that it was
    installed from here, or else a CI variable. `confirm` allows adding an include to `.gitlab-ci.yml`.
    """
    requirement = _requirement(source) if source is not None else _installed_from()

    def plan(snapshot: Snapshot) -> Change:
        service = ci or _detected(snapshot)
        draft = Draft(snapshot)
        if not requirement:
            where = _WHERE_VARIABLES_ARE[service]
            draft.advice.append(
                "CI needs to know where to install Agent Notes from, "
                f"since it is not on PyPI. Set AN_SOURCE, {where}, "
                "to `git+` and the URL of its repository. --from SOURCE writes it into the job instead."
            )
        elif re.match(r"(?:git\+)?file:|/", requirement):
            draft.advice.append(
                f"The job installs from {requirement}, which must be reachable where CI runs."
            )
        if service == "github":
            _create(
                draft,
                _WORKFLOW,
                _filled("github.yml", source=_yaml(requirement) if requirement else "${{ vars.AN_SOURCE }}"),
            )
            return draft.finish("Add the GitHub workflow")
        if service == "gitlab":
            return _gitlab(draft, requirement, confirm)
        if ci is None:
            draft.advice.append(
                f"There is no .github folder or {_GITLAB_MAIN}. Paste this into your CI, or choose with --ci."
            )
        snippet = _filled("none.sh", source=requirement and f"AN_SOURCE={shlex.quote(requirement)}")
        return structs.replace(draft.finish("Show the commands for CI"), snippet=snippet)

    return write(root, ("ci-setup", ci, source, confirm), plan, dry_run=dry_run)


def _detected(snapshot: Snapshot) -> Service:
    return (
        "github" if snapshot.is_folder(".github") else "gitlab" if snapshot.exists(_GITLAB_MAIN) else "none"
    )


def _requirement(source: str) -> str:
    """`source` as pip takes it."""
    source = re.sub(r"^([\w.-]+@[\w.-]+):(?!//)", r"ssh://\1/", source.strip())
    if re.search(r"[\x00-\x1f]|\$\{\{|^-", source) or not re.search(r"/|^\.$|\.whl$", source):
        raise CannotRun(f"--from takes a git URL or a path, not `{source}`; this package is not on PyPI")
    is_repository = re.match(r"(?:https?|ssh|git|file)://", source) and not source.endswith(
        (".whl", ".tar.gz", ".zip")
    )
    return f"git+{source}" if is_repository else source


def _installed_from() -> str | None:
    try:
        origin = json.loads(metadata.distribution("agent-notes-lsp").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    if origin.get("vcs_info", {}).get("vcs") != "git":
        return None
    url = re.sub(
        r"^(https?://)[^/]*@", r"\1", origin["url"].removeprefix("git+")
    )  # A token must not be committed.
    return f"git+{url}@{origin['vcs_info']['commit_id']}"


def _yaml(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _filled(name: str, **values: str | None) -> str:
    """Each `@key` takes its value at its own indent, and a line with nothing else goes if there is none."""
    values["base"] = resources.template("ci/base.sh").rstrip("\n")

    def fill(found: re.Match[str]) -> str:
        value = values[found[3]]
        return found[1] + found[2] + value.replace("\n", f"\n{found[1]}") + "\n" if value else ""

    return re.sub(
        r"^( *)(|\w+: )@(source|base|stage)\n", fill, resources.template(f"ci/{name}"), flags=re.MULTILINE
    )


def _create(draft: Draft, path: str, content: str) -> None:
    if draft.base.layout.entry(path):
        raise Refused(f"{path} already exists, and is never overwritten; delete it to start again")
    draft.create(path, content)


def _gitlab(draft: Draft, requirement: str | None, confirm: bool) -> Change:
    old = draft.base.steering_file(_GITLAB_MAIN) or b""
    try:
        main = text.decode(old)
    except UnicodeDecodeError:
        raise Refused(f"{_GITLAB_MAIN} is not UTF-8; save it as UTF-8") from None
    is_included = bool(re.search(rf"^[^#\n]*{re.escape(_GITLAB_JOB)}", main, re.MULTILINE))
    if draft.base.exists(_GITLAB_JOB) and confirm and not is_included:
        draft.kept.append(_GITLAB_JOB)
    else:
        source = requirement and f"AN_SOURCE: {_yaml(requirement.replace('$', '$$'))}"
        _create(draft, _GITLAB_JOB, _filled("gitlab.yml", source=source, stage=_yaml(_stage(main))))
    snippet = f"include:\n  - local: {_GITLAB_JOB}\n"
    include = re.search(r"^include:(?:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*([ \t]*)- )?", main, re.MULTILINE)
    if is_included:
        snippet = ""
    elif not confirm:
        draft.advice.append(
            f"Add this include to {_GITLAB_MAIN}, "
            "or run `an ci-setup --ci gitlab --confirm` to have it added."
        )
    elif not include:
        draft.write(_GITLAB_MAIN, text.appended(old, snippet))
        snippet = ""
    elif include[1] is not None:
        line = main.count("\n", 0, include.start()) + 1
        draft.write(
            _GITLAB_MAIN, text.apply(old, [Edit(Span.at(line), f"{include[1]}- local: {_GITLAB_JOB}\n")])
        )
        snippet = ""
    else:
        draft.advice.append(
            f"The `include` of {_GITLAB_MAIN} is not a plain list, so add this entry to it by hand."
        )
    return structs.replace(draft.finish("Add the GitLab job"), snippet=snippet or None)


def _stage(main: str) -> str:
    """A job must name one of the pipeline's own stages. With no `needs`, any of them starts at once."""
    parsed = front_matter.load(main)
    stages = parsed.get("stages") if isinstance(parsed, dict) else None
    names = (
        [it for it in stages if isinstance(it, str) and not it.startswith(".")]
        if isinstance(stages, list)
        else []
    )
    return "test" if "test" in names or not names else names[0]
