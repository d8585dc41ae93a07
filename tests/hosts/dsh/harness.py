"""Installs the bundle into a real dsh, and drives its headless and web profiles."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from drivers.project import REPO
from hosts.dsh.model import Call, Model, Turn
from hosts.programs import TIMEOUT, installed, program, run

HERE = Path(__file__).parent
PACKAGE = "agent-notes-lsp"
RELEASES = ("0.1.0-rc.8", "0.1.5rc1", "0.2.1rc2")
PAGE_RELEASE, FAULTY_WHEEL, NEWEST = RELEASES
"""The first is the only build whose web page loads. The second needs the rows of `documented_repairs`."""
API_KEY = "key-of-the-scripted-model"


def on(*releases: str) -> pytest.MarkDecorator:
    """For a test of something that dsh's releases may each do differently."""
    return pytest.mark.parametrize("release", releases)


on_every_release = on(*RELEASES)


def sharing(release: str) -> pytest.MarkDecorator:
    """Keeps the tests that share a release's web profile in one process."""
    return pytest.mark.xdist_group(release)


def documented_repairs() -> str:
    """The rows without which that wheel does not run, with or without the bundle, as users are given them."""
    page = (REPO / "docs/dsh.md").read_text(encoding="utf-8")
    return page.split(f"### On {FAULTY_WHEEL}\n")[1].split("```yaml\n")[1].split("```")[0]


class Dsh:
    """One dsh release with a home of its own. Its PATH holds git, a shell and what `provide` adds."""

    def __init__(self, release: str, folder: Path, model: Model) -> None:
        self.release, self.folder, self.model = release, folder, model
        launcher = "node_modules/.bin/dsh" if release == PAGE_RELEASE else "bin/dsh"
        self.executable = installed(f"dsh-{release}/{launcher}")
        self.home, self.bin = folder / "home", folder / "bin"
        self.home.mkdir()
        self.bin.mkdir()
        for name in ("git", "bash", "sh"):
            (self.bin / name).symlink_to(program(name))
        if release == PAGE_RELEASE:
            (self.bin / "node").symlink_to(installed("node/bin/node"))
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("DSH_", "DEEPSEEK_", "XDG_"))}
        self.env |= {
            # Shared by a release's homes, because dsh unpacks its native modules there.
            "HOME": str(folder.parent / f"user-{release}"),
            "PATH": str(self.bin),
            "DSH_HOME": str(self.home),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_API_KEY": API_KEY,
            "DEEPSEEK_BASE_URL": model.url,
        }
        Path(self.env["HOME"]).mkdir(exist_ok=True)
        if release == FAULTY_WHEEL:
            (self.home / "cordis.patch.yml").write_text(documented_repairs())

    def provide(self, name: str, script: str) -> Path:
        """Put a shell script on dsh's PATH."""
        path = self.bin / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def provide_engine(self, name: str = "an") -> Path:
        """Put the real engine on dsh's PATH, behind a script that records each run."""
        log = shlex.quote(str(self.folder))
        return self.provide(
            name,
            f'printf "%s\\t%s\\n" "$(pwd -P)" "$*" >> {log}/runs.log\n'
            f"export -p >> {log}/environments.log\n"
            f'exec {shlex.quote(program("an"))} "$@"',
        )

    @contextmanager
    def slow_engine(self, words: str) -> Iterator[Callable[[], None]]:
        """Hold up each run whose arguments have `words`, and give a function that waits for one."""
        script, held = self.bin / "an", self.folder / "held"
        usual = script.read_text()
        mark, sleep = shlex.quote(str(held)), shlex.quote(program("sleep"))
        pause = f": > {mark}; while [ -e {mark} ]; do {sleep} 0.05; done"
        delay = f'case "$*" in *{shlex.quote(words)}*) {pause};; esac'

        def wait() -> None:
            deadline = time.monotonic() + TIMEOUT
            while not held.exists():
                assert time.monotonic() < deadline, f"the engine was not run with `{words}`"
                time.sleep(0.02)

        def install(text: str) -> None:
            # A shell reads its script as it goes, so one that is running must keep the old file.
            self.provide("an.new", text).replace(script)

        install(f"{delay}\n{usual}")
        try:
            yield wait
        finally:
            install(usual)
            held.unlink(missing_ok=True)

    def engine_runs(self, workspace: Path) -> list[str]:
        """The arguments of each run of `provide_engine`'s script in a workspace."""
        runs = (line.partition("\t") for line in (self.folder / "runs.log").read_text().splitlines())
        return [arguments for cwd, _, arguments in runs if cwd == str(workspace)]

    def plugin(self, profile: str, *arguments: str) -> None:
        path = os.pathsep.join([str(installed("pnpm/node_modules/.bin")), os.environ["PATH"]])
        env = self.env | {"PATH": path, "npm_config_update_notifier": "false"}
        run(self.executable, "plugin", "--profile", profile, *arguments, env=env, cwd=self.folder)

    def config(self, profile: str) -> str:
        return run(self.executable, "--profile", profile, "--dump-config", env=self.env, cwd=self.folder)

    def _patch(self, rows: list[dict]) -> list[str]:
        path = self.folder / "patch.yml"
        path.write_text(json.dumps(rows))
        return ["--patch", str(path)]

    def headless(self, workspace: Path, *calls: Call, patch: list[dict] | None = None) -> Turn:
        """Start dsh for one turn, in which the model makes `calls`."""
        turn = self.model.script(*calls)
        argv = [self.executable, "--profile", "headless", *self._patch(patch or []), "Go."]
        assert run(*argv, env=self.env, cwd=workspace).strip() == "Done."
        return turn

    @contextmanager
    def web(self, patch: list[dict] | None = None) -> Iterator["Web"]:
        """Serve the web profile, started outside every workspace."""
        # Inside this repository, dsh would take the driver for a second copy of the bundle.
        driver = str(shutil.copy(HERE / "driver.js", self.folder / "driver.mjs"))
        rows = [{"insert": [{"id": "test-driver", "name": driver}]}]
        argv = [self.executable, "--profile", "web", *self._patch(rows + (patch or []))]
        log = self.folder / "web.log"
        with log.open("w") as output:
            server = subprocess.Popen(
                [*argv, "--no-open", "--port", "0"],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

        def printed(pattern: str) -> str:
            deadline = time.monotonic() + TIMEOUT
            while not (found := re.search(pattern, log.read_text())):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            return found[1]

        try:
            url = printed(r"(http://127\.0\.0\.1:\S+)\s")
            yield Web(self, url, int(printed(r"driver port (\d+)\.")))
        finally:
            server.terminate()
            try:
                server.wait(10)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()


@dataclass
class Web:
    """A running web profile. Requesting `url` sets its login cookie."""

    dsh: Dsh
    url: str
    driver_port: int

    def ask(self, action: str, **arguments: object):
        """Run one of the actions in driver.js."""
        connection = HTTPConnection("127.0.0.1", self.driver_port, timeout=TIMEOUT)
        try:
            connection.request("POST", f"/{action}", json.dumps(arguments))
            answer = json.load(connection.getresponse())
        finally:
            connection.close()
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def post(self, body: bytes, **headers: str) -> tuple[int, bytes]:
        """Send a request to the panel's route."""
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=TIMEOUT)) as connection:
            connection.request(
                "POST", "/api/agent-notes", body, {"Content-Type": "application/json", **headers}
            )
            response = connection.getresponse()
            return response.status, response.read()

    @cached_property
    def cookie(self) -> str:
        url = urlsplit(self.url)
        with closing(HTTPConnection(url.netloc, timeout=TIMEOUT)) as connection:
            connection.request("GET", f"/?{url.query}")
            return connection.getresponse().headers["Set-Cookie"].partition(";")[0]

    def open(self, workspace: Path, preset: str = "an") -> "Conversation":
        return Conversation(self, self.ask("open", cwd=str(workspace), agentPreset=preset))


@dataclass
class Conversation:
    web: Web
    id: str

    def turn(self, *calls: Call, text: str = "Go.", message_id: str | None = None) -> Turn:
        """Send a prompt, and wait while the model makes `calls`."""
        turn = self.web.dsh.model.script(*calls)
        errors = self.web.ask("prompt", id=self.id, text=text, messageId=message_id)
        assert not errors, errors
        return turn

    def command(self, line: str) -> dict:
        """Type a slash command, and give its `kind` and `text`."""
        return self.web.ask("command", id=self.id, line=line)

    def failures(self) -> list[bool]:
        """For each tool call so far, whether dsh has recorded it as failed."""
        return self.web.ask("failures", id=self.id)

    def panel(self, request: str, **args: object) -> dict:
        """Ask as the logged-in page does."""
        body = json.dumps({"session": self.id, "request": request, "args": args})
        status, answer = self.web.post(body.encode(), Cookie=self.web.cookie)
        assert status == 200, answer
        return json.loads(answer)

    def fork(self) -> "Conversation":
        return Conversation(self.web, self.web.ask("fork", id=self.id))
