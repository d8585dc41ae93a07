"""This module writes the job that runs `an verify` and `an review` in CI."""

import hashlib
import json
import re
import shlex
from typing import Literal

from agent_notes.base import paths, resources
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.paths import StrPath
from agent_notes.base.spelling import command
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
    """Return whether `source` may hold a secret, which it may unless its shape is known to be safe."""
    return not re.fullmatch(_WITHOUT_TOKEN, source.strip())


def find_requirement(source: str | None) -> str | None:
    """Return the pip requirement for `source` or else for this installation, or None if that is unknown."""
    return _to_pip_requirement(source) if source is not None else _own_git_requirement()


def top_and_folder(root: StrPath | None) -> tuple[str, str]:
    """Return the repository's top, where CI services look for jobs, and the project's path from there."""
    project = paths.checked_root(root)
    top = paths.repository_top(project) or project
    folder = paths.from_root(top, project)
    if "${{" in folder or printable(folder) != folder:
        raise CannotRun(f"a CI job cannot name the folder `{printable(folder)}` safely; rename it")
    return top, folder


def service_without_job(root: str) -> Service:
    """Return the repository's CI service, or `none` if it has none or that has this project's job already."""
    top, folder = top_and_folder(root)
    snapshot, name = Snapshot.open(top, cache=False), _job_name(folder)
    has_job = snapshot.exists(f".github/workflows/{name}.yml") or snapshot.exists(f".gitlab/{name}.yml")
    return "none" if has_job else _detect_service(snapshot)


def plan_job(
    snapshot: Snapshot,
    *,
    folder: str,
    ci: Service | None,
    requirement: str | None,
    is_secret: bool,
    confirm: bool,
) -> Change:
    """Plan the CI job for the project in `folder`, given a `snapshot` of the repository's top.

    `is_secret` says that the user named a source with a token in it, which the job must not hold.
    """
    service = ci or _detect_service(snapshot)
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
        draft.advice.append(
            "CI needs to know where to install Agent Notes from, since it is not on PyPI. "
            f"Set AN_SOURCE, {_WHERE_VARIABLES_ARE[service]}, "
            f"to `git+` and the URL of its repository. To have it written into the job instead, "
            f"delete the job and run {command('ci-setup --from SOURCE')}."
        )
    elif re.match(r"(?:git\+)?file:|/", requirement):
        draft.advice.append(f"The job installs from {requirement}, which must be reachable where CI runs.")
    if service == "github":
        variable = "${{ secrets.AN_SOURCE }}" if is_secret else "${{ vars.AN_SOURCE }}"
        source = _quote_for_yaml(requirement) if requirement else variable
        workflow = _fill_template("github.yml", folder, source=source)
        _create_or_refuse(draft, f".github/workflows/{_job_name(folder)}.yml", workflow)
        return draft.finish("Add the GitHub workflow")
    if service == "gitlab":
        return _plan_gitlab_job(draft, folder, requirement, confirm)
    if ci is None:
        draft.advice.append(
            f"There is no .github folder or {_GITLAB_MAIN}. Paste this into your CI, or choose with --ci."
        )
    assignment = f"AN_SOURCE={shlex.quote(requirement)}" if requirement else None
    snippet = _fill_template("none.sh", folder, source=assignment)
    return draft.finish("Show the commands for CI", snippet=snippet)


def _job_name(folder: str) -> str:
    """Return the name of the job and its file. A hash tells apart folders such as `a/b` and `a-b`."""
    words = re.findall(r"[a-z0-9_]+", folder.lower())[-4:]
    if "-".join(words) != folder:
        words.append(hashlib.sha256(folder.encode()).hexdigest()[:6])
    return "-".join(["agent-notes", *words])


def _detect_service(snapshot: Snapshot) -> Service:
    if snapshot.is_folder(".github"):
        return "github"
    return "gitlab" if snapshot.exists(_GITLAB_MAIN) else "none"


def _to_pip_requirement(source: str) -> str:
    """Return a git URL or a path as pip takes it, and raise `CannotRun` for anything else."""
    source = re.sub(r"^([\w.-]+@[\w.-]+):(?!//)", r"ssh://\1/", source.strip())
    if re.search(r"[\x00-\x1f]|\$\{\{|^-", source) or not re.search(r"/|^\.$|\.whl$", source):
        raise CannotRun(f"--from takes a git URL or a path, not `{source}`; this package is not on PyPI")
    is_url = re.match(r"(?:https?|ssh|git|file)://", source)
    is_archive = source.endswith((".whl", ".tar.gz", ".zip"))
    return f"git+{source}" if is_url and not is_archive else source


def _own_git_requirement() -> str | None:
    """Return the git URL and commit from which this package was installed, or None if it was not from git."""
    from importlib import metadata  # It takes 20 ms to import, and the server loads every operation.

    try:
        origin = json.loads(metadata.distribution("agent-notes-lsp").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    if origin.get("vcs_info", {}).get("vcs") != "git":
        return None
    url = without_credentials(origin["url"].removeprefix("git+"))
    return f"git+{url}@{origin['vcs_info']['commit_id']}"


def _quote_for_yaml(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _fill_template(template: str, folder: str, **values: str | None) -> str:
    """Return a CI template with each `@key` filled in at its indent. A key with no value loses its line."""
    values["name"] = _job_name(folder)
    for verb in ("verify", "review"):
        values[verb] = f"an {verb} --root {shlex.quote(folder)}" if folder else f"an {verb}"

    def fill_placeholder(found: re.Match[str]) -> str:
        indent, before, key, after = found.groups()
        value = values[key]
        return indent + before + value.replace("\n", f"\n{indent}") + after if value else ""

    placeholder = rf"^( *)(|[\w-]+: )@({'|'.join(values)})\b(.*\n)"
    return re.sub(placeholder, fill_placeholder, resources.template(f"ci/{template}"), flags=re.MULTILINE)


def _read_template(template: str) -> str:
    return resources.template(f"ci/{template}").rstrip("\n")


def _create_or_refuse(draft: Draft, path: str, content: str) -> None:
    if draft.base.layout.entry(path):
        raise Refused(f"{path} already exists, and is never overwritten; delete it to start again")
    draft.create(path, content)


def _plan_gitlab_job(draft: Draft, folder: str, requirement: str | None, confirm: bool) -> Change:
    """Plan the job's file and, with `confirm`, its include in `.gitlab-ci.yml`, which is else only shown."""
    job = f".gitlab/{_job_name(folder)}.yml"
    old = draft.base.read_control_file(_GITLAB_MAIN) or b""
    main = text.decode_or_raise(_GITLAB_MAIN, old)
    parsed = front_matter.load(main)
    pipeline = parsed if isinstance(parsed, dict) else {}
    is_included = bool(re.search(rf"^[^#\n]*{re.escape(job)}", main, re.MULTILINE))
    if draft.base.exists(job) and confirm and not is_included:
        draft.kept.append(job)
    else:
        source = f"AN_SOURCE: {_quote_for_yaml(requirement.replace('$', '$$'))}" if requirement else None
        once = None if _may_set_workflow(pipeline) else _read_template("gitlab-once.yml")
        stage = _quote_for_yaml(_choose_stage(pipeline))
        content = _fill_template("gitlab.yml", folder, source=source, stage=stage, once=once)
        _create_or_refuse(draft, job, content)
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
        confirming = command("ci-setup --ci gitlab --confirm")
        draft.advice.append(f"Add this include to {_GITLAB_MAIN}, or run {confirming} to have it added.")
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
    return draft.finish("Add the GitLab job", snippet=snippet or None)


def _may_set_workflow(pipeline: dict[str, object]) -> bool:
    """Return whether a pipeline has a `workflow`, or includes a file that may have one.

    A `workflow` may allow only branch pipelines, and then the job must not leave a push to another pipeline.
    """
    include = pipeline.get("include", [])
    entries = include if isinstance(include, list) else [include]
    return "workflow" in pipeline or any(".gitlab/agent-notes" not in str(entry) for entry in entries)


def _has_branch_only_job(pipeline: dict[str, object]) -> bool:
    """Return whether a pipeline has a job with no `rules`, which merge request pipelines leave out."""
    jobs = (job for name, job in pipeline.items() if isinstance(job, dict) and not name.startswith("."))
    return any(job.keys() & {"script", "extends", "trigger"} and "rules" not in job for job in jobs)


def _choose_stage(pipeline: dict[str, object]) -> str:
    """Return a stage that the pipeline has: `test`, or its first. With no `needs`, any starts at once."""
    stages = pipeline.get("stages")
    if not isinstance(stages, list):
        return "test"
    names = [stage for stage in stages if isinstance(stage, str) and not stage.startswith(".")]
    return "test" if "test" in names or not names else names[0]
