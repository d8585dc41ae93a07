"""A project on disk, and the `an` command run in it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import agent_notes
from drivers import fixture

REPO = Path(__file__).parents[2]
AN = (sys.executable, "-m", "agent_notes")

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symlinks, FIFOs, a shell or a terminal")


class Project:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.root.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, path):
        return self.root / path

    def write(self, path, content):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def lay_out(self, text):
        """Write the files of a fixture, and make sure of a notes folder."""
        (self / fixture.NOTES).mkdir(parents=True, exist_ok=True)
        for path, content in fixture.parse(text).files.items():
            self.write(path, content)
        return self

    def read(self, path):
        return (self / path).read_bytes().decode()

    def replace(self, path, old, new):
        assert old in self.read(path)
        return self.write(path, self.read(path).replace(old, new, 1))

    def one(self, pattern):
        [found] = self.root.glob(pattern)
        return found.relative_to(self.root).as_posix()

    def files(self):
        """Every file outside `.git`, with its bytes."""
        found = (it.relative_to(self.root) for it in self.root.rglob("*") if it.is_file())
        return {it.as_posix(): (self / it).read_bytes() for it in found if it.parts[0] != ".git"}

    def git(self, *arguments, **env):
        done = self.run("git", *arguments, env=env)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, date=None):
        self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change", *(["--date", date] if date else []))
        return self.git("rev-parse", "HEAD")

    def clone(self, *options):
        """A clone beside it, as a stranger would get it."""
        clone = Project(tempfile.mkdtemp(dir=self.root.parent))
        self.git(
            "clone", "-q", *options, self.root.as_uri() if "--filter" in str(options) else ".", clone.root
        )
        return clone

    def staged_by_add_all(self):
        self.git("add", "-A")
        return {path: (self / path).read_bytes() for path in self.git("ls-files", "-z").split("\0") if path}

    def run(self, *command, cwd="", env=None, stdin=""):
        return subprocess.run(
            list(map(str, command)),
            cwd=self / cwd,
            env=os.environ | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )

    def an(self, *arguments, status=0, **options):
        done = self.run(*AN, *arguments, **options)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.an(*arguments, "--format", "json", **options).stdout)

    def violations(self, **options):
        return agent_notes.verify(self.root, **options).violations

    def rules(self, **options):
        return [it.rule for it in self.violations(**options)]

    def errors(self, **options):
        return [it for it in self.violations(**options) if it.severity == "error"]
