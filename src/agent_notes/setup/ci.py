"""Writes the job that runs `an verify` and `an review` in CI."""

import hashlib
import json
import re
import shlex
from typing import Literal

from msgspec import structs

from agent_notes.base import paths, resources
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.paths import StrPath
from agent_notes.base.spelling import command, is_for_dsh
from agent_notes.base.wording import printable, without_credentials
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import front_matter, text
from agent_notes.markdown.text import Edit, Span

Service = Literal["github", "gitlab", "none"]

_WITHOUT_TOKEN = r"""(?xs)
    (?: (?: (?:git\+)?(?:ssh|git)://(?:[\w.-]+@)? | (?:git\+)?https?:// )
        (?:[\w.-]+(?::\d+(?=/[^@]*\Z))? | [\w-]+\.[\w.-]+:\d+) /       # An address's host,
      | [\w.-]+@[\w.-]+:                                             # or that of `git@host:path`,
      | (?:git\+)?file://(?:/[A-Za-z]:)? )
    [^@?\#:]* (?:@[^@?\#:]+)? (?:\#(?:egg|subdirectory|sha256)=[\w./-]+)?
    | (?!.*://)(?!.*:.*@).*                                           # or else a path.
"""
_GITLAB_MAIN = ".gitlab-ci.yml"
_WHERE_VARIABLES_ARE = {
    "github": "a repository variable (Settings, Secrets and variables, Actions, Variables)",
    "gitlab": "a CI/CD variable (Settings, CI/CD, Variables)",
    "none": "an environment variable",
}
_WHERE_SECRETS_ARE = {
    "github": "a repository secret (Settings, Secrets and variables, Actions, Secrets)",
    "gitlab": "a masked CI/CD variable (Settings, CI/CD, Variables)",
    "none": "a secret environment variable",
}


def may_hold_a_token(source: str) -> bool:
    """Return whether `source` is of none of the shapes that are known to hold no secret."""
    return not re.fullmatch(_WITHOUT_TOKEN, source.strip())


def requirement_of(source: str | None) -> str | None:
    """Where CI installs this package from, if that is known."""
    return _requirement(source) if source is not None else _installed_from()


def top_and_folder(root: StrPath | None) -> tuple[str, str]:
    """The repository's top, where services look for jobs, and the project's path from there."""
    project = paths.checked_root(root)
    top = paths.repository_top(project) or project
    folder = paths.from_root(top, project)
    if "${{" in folder or printable(folder) != folder:
        raise CannotRun(f"a CI job cannot name the folder `{printable(folder)}` safely; rename it")
    return top, folder


def plan_job(
    snapshot: Snapshot,
    *,
    folder: str,
    ci: Service | None,
    requirement: str | None,
    is_secret: bool,
    confirm: bool,
) -> Change:
    """The job for the project in `folder`, where `snapshot` is of the repository's top.

    `is_secret` says that the user named a source with a token in it, which the job must not hold.
    """
    service = ci or _detected(snapshot)
    draft = Draft(snapshot)
    if folder:
        draft.advice.append(f"The job runs at the repository's top, {snapshot.root}, and checks {folder}.")
    if is_secret:
        requirement = None
        draft.advice.append(
            "That address may hold a password or a token, so it was not written into the job. "
            f"Set AN_SOURCE, {_WHERE_SECRETS_ARE[service]}, to the whole address, "
            "with `git+` in front of a repository's."
        )
    elif not requirement:
        where = _WHERE_VARIABLES_ARE[service]
        naming = command("ci-setup --from SOURCE") if is_for_dsh() else "--from SOURCE"
        draft.advice.append(
            "CI needs to know where to install Agent Notes from, "
            f"since it is not on PyPI. Set AN_SOURCE, {where}, "
            f"to `git+` and the URL of its repository. {naming} writes it into the job instead."
        )
    elif re.match(r"(?:git\+)?file:|/", requirement):
        draft.advice.append(f"The job installs from {requirement}, which must be reachable where CI runs.")
    if service == "github":
        variable = "${{ secrets.AN_SOURCE }}" if is_secret else "${{ vars.AN_SOURCE }}"
        source = _yaml(requirement) if requirement else variable
        _create(draft, f".github/workflows/{_name(folder)}.yml", _filled("github.yml", folder, source=source))
        return draft.finish("Add the GitHub workflow")
    if service == "gitlab":
        return _gitlab(draft, folder, requirement, confirm)
    if ci is None:
        draft.advice.append(
            f"There is no .github folder or {_GITLAB_MAIN}. Paste this into your CI, or choose with --ci."
        )
    snippet = _filled("none.sh", folder, source=requirement and f"AN_SOURCE={shlex.quote(requirement)}")
    return structs.replace(draft.finish("Show the commands for CI"), snippet=snippet)


def _name(folder: str) -> str:
    """Of the job and its file. The hash parts folders that give the same words, such as `a/b` and `a-b`."""
    words = re.findall(r"[a-z0-9_]+", folder.lower())[-4:]
    if "-".join(words) != folder:
        words.append(hashlib.sha256(folder.encode()).hexdigest()[:6])
    return "-".join(["agent-notes", *words])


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
    from importlib import metadata  # It takes 30 ms to import, and the server loads every operation.

    try:
        origin = json.loads(metadata.distribution("agent-notes-lsp").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    if origin.get("vcs_info", {}).get("vcs") != "git":
        return None
    url = without_credentials(origin["url"].removeprefix("git+"))
    return f"git+{url}@{origin['vcs_info']['commit_id']}"


def _yaml(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _filled(template: str, folder: str, **values: str | None) -> str:
    """Each `@key` takes its value at its own indent, and a line with nothing else goes if there is none."""
    values["base"] = _part("base.sh")
    values["name"] = _name(folder)
    for verb in ("verify", "review"):
        values[verb] = f"an {verb} --root {shlex.quote(folder)}" if folder else f"an {verb}"

    def fill(found: re.Match[str]) -> str:
        indent, before, key, after = found.groups()
        value = values[key]
        return indent + before + value.replace("\n", f"\n{indent}") + after if value else ""

    placeholder = rf"^( *)(|\w+: )@({'|'.join(values)})\b(.*\n)"
    return re.sub(placeholder, fill, resources.template(f"ci/{template}"), flags=re.MULTILINE)


def _part(template: str) -> str:
    return resources.template(f"ci/{template}").rstrip("\n")


def _create(draft: Draft, path: str, content: str) -> None:
    if draft.base.layout.entry(path):
        raise Refused(f"{path} already exists, and is never overwritten; delete it to start again")
    draft.create(path, content)


def _gitlab(draft: Draft, folder: str, requirement: str | None, confirm: bool) -> Change:
    job = f".gitlab/{_name(folder)}.yml"
    old = draft.base.steering_file(_GITLAB_MAIN) or b""
    main = text.text_of(_GITLAB_MAIN, old)
    parsed = front_matter.load(main)
    pipeline = parsed if isinstance(parsed, dict) else {}
    is_included = bool(re.search(rf"^[^#\n]*{re.escape(job)}", main, re.MULTILINE))
    if draft.base.exists(job) and confirm and not is_included:
        draft.kept.append(job)
    else:
        source = requirement and f"AN_SOURCE: {_yaml(requirement.replace('$', '$$'))}"
        once = None if _may_set_workflow(pipeline) else _part("gitlab-once.yml")
        stage = _yaml(_stage(pipeline))
        _create(draft, job, _filled("gitlab.yml", folder, source=source, stage=stage, once=once))
        if "workflow" not in pipeline and _has_branch_only_job(pipeline):
            draft.advice.append(
                "Jobs without `rules` do not run in merge request pipelines, so a merge request will get a "
                "second pipeline without them, and may look green while they fail. "
                f"Add `workflow:rules` to {_GITLAB_MAIN} to get one pipeline with every job."
            )
    snippet = f"include:\n  - local: {job}\n"
    include = re.search(r"^include:(?:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*([ \t]*)- )?", main, re.MULTILINE)
    if is_included:
        snippet = ""
    elif not confirm:
        draft.advice.append(
            f"Add this include to {_GITLAB_MAIN}, "
            f"or run {command('ci-setup --ci gitlab --confirm')} to have it added."
        )
    elif not include:
        draft.write(_GITLAB_MAIN, text.appended(_GITLAB_MAIN, old, snippet))
        snippet = ""
    elif include[1] is not None:
        line = main.count("\n", 0, include.start()) + 1
        draft.write(_GITLAB_MAIN, text.apply(old, [Edit(Span.at(line), f"{include[1]}- local: {job}\n")]))
        snippet = ""
    else:
        draft.advice.append(
            f"The `include` of {_GITLAB_MAIN} is not a plain list, so add this entry to it by hand."
        )
    return structs.replace(draft.finish("Add the GitLab job"), snippet=snippet or None)


def _may_set_workflow(pipeline: dict[str, object]) -> bool:
    """A `workflow` may allow only branch pipelines, and then the job must not leave a push to another."""
    include = pipeline.get("include", [])
    entries = include if isinstance(include, list) else [include]
    return "workflow" in pipeline or any(".gitlab/agent-notes" not in str(entry) for entry in entries)


def _has_branch_only_job(pipeline: dict[str, object]) -> bool:
    jobs = (job for name, job in pipeline.items() if isinstance(job, dict) and not name.startswith("."))
    return any(job.keys() & {"script", "extends", "trigger"} and "rules" not in job for job in jobs)


def _stage(pipeline: dict[str, object]) -> str:
    """A job must name one of the pipeline's own stages. With no `needs`, any of them starts at once."""
    stages = pipeline.get("stages")
    names = (
        [stage for stage in stages if isinstance(stage, str) and not stage.startswith(".")]
        if isinstance(stages, list)
        else []
    )
    return "test" if "test" in names or not names else names[0]
