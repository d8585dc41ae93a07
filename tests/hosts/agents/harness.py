"""Each host as its user runs it, apart from the approvals that it would ask for and the model's address."""

import json
import sys

from hosts.agents import model, opencode_user
from hosts.programs import installed, program, run

KEY = "made-up"
REQUEST = "go"
TOOL_DESCRIPTION = "Write an Agent Note, dated today"
# Nothing but the model can be reached, and no process outlives the host.
APART = ("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


class Host:
    name: str
    package: str
    executable: str
    """In the package's node_modules."""
    arguments: tuple[str, ...]
    variables: tuple[tuple[str, str], ...] = ()
    tool_prefix: str

    def __init__(self, project, home):
        self.project, self.home = project, home
        (home / "bin").mkdir(parents=True)
        (home / "tmp").mkdir()
        for name in ("an", "git", "node"):
            (home / "bin" / name).symlink_to(program(name))
        self.prepare()

    def prepare(self):
        """Trust the project, and name the model."""

    def configure(self, path, content):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(content if isinstance(content, str) else json.dumps(content))

    @classmethod
    def program(cls):
        return installed(f"agents/{cls.package}/node_modules/{cls.executable}")

    def run(self, *command, script=(), cwd=""):
        log = self.home / "requests.jsonl"
        log.write_text("")
        variables = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": f"{self.home / 'bin'}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
        }
        serve = (sys.executable, model.__file__, json.dumps(script), log)
        return run(*APART, *serve, *command, cwd=self.project / cwd, env=variables | dict(self.variables))

    def command(self):
        return (self.program(), *self.arguments)

    def converse(self, *script, command=None, request=REQUEST, cwd=""):
        """The text of each request. The first opens the conversation, and each other follows a turn."""
        words = [request if word == REQUEST else word for word in command or self.command()]
        self.run(*words, script=script, cwd=cwd)
        lines = (self.home / "requests.jsonl").read_text().splitlines()
        return ["\n".join(_texts(json.loads(line))) for line in lines]

    def find_tools(self):
        """Most hosts offer every tool from the start, so any call will do."""
        return self.tool("notes-list")

    def tool(self, name, **arguments):
        return [self.tool_prefix + name, arguments]

    def absolute(self, path):
        return str(self.project / path)


class Claude(Host):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    executable = "@anthropic-ai/claude-code-linux-x64/claude"
    # The last switch takes a list, which `command` goes on with.
    arguments = ("-p", REQUEST, "--permission-mode", "acceptEdits", "--allowedTools", "Skill")
    variables = (
        ("ANTHROPIC_BASE_URL", model.URL),
        ("ANTHROPIC_API_KEY", KEY),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    )
    tool_prefix = "mcp__agent-notes__"

    def prepare(self):
        self.configure(".claude/settings.json", {"enabledMcpjsonServers": ["agent-notes"]})

    def command(self):
        return (*super().command(), self.tool_prefix.removesuffix("__"))

    def find_tools(self):
        return ["ToolSearch", {"query": "+notes verify new"}, TOOL_DESCRIPTION]

    def delegate(self, *turns):
        """The turns in which the model starts a subagent, which takes `turns` and ends."""
        task = {"description": "Look", "prompt": "Look.", "subagent_type": "general-purpose"}
        return [["Agent", task | {"run_in_background": False}], *turns, "I have looked."]

    def after_compaction(self, *script):
        """Compact the last conversation, and go on with it."""
        self.converse("A summary.", command=(self.program(), "--continue", "-p", "/compact"))
        return self.converse(*script, command=(*self.command(), "--continue"))

    def skill(self, name):
        return ["Skill", {"skill": name}]

    def read(self, path):
        return ["Read", {"file_path": self.absolute(path)}]

    def edit(self, path, old, new):
        return ["Edit", {"file_path": self.absolute(path), "old_string": old, "new_string": new}]

    def create(self, path, text):
        return ["Write", {"file_path": self.absolute(path), "content": text}]


class Codex(Host):
    name = "codex"
    package = "@openai/codex"
    executable = "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"
    arguments = ("exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", REQUEST)
    variables = (("MODEL_KEY", KEY),)
    tool_prefix = "mcp__agent_notes."

    def prepare(self):
        self.configure(
            ".codex/config.toml",
            f"""
            model = "gpt-5.5"
            model_provider = "mock"
            check_for_update_on_startup = false
            analytics.enabled = false
            projects."{self.project.root}".trust_level = "trusted"

            [model_providers.mock]
            name = "mock"
            base_url = "{model.URL}/v1"
            wire_api = "responses"
            env_key = "MODEL_KEY"
            """,
        )

    def tool(self, name, **arguments):
        return super().tool(name.replace("-", "_"), **arguments)

    def find_tools(self):
        return ["tool_search", {"query": "notes-verify notes-new"}, TOOL_DESCRIPTION]

    def delegate(self, *turns):
        """Its subagent runs beside it, and so has a script of its own."""
        spawn = ["multi_agent_v1.spawn_agent", {"message": model.SUBAGENT}]
        return [["tool_search", {"query": "spawn_agent"}], spawn, {"subagent": [*turns, "I have looked."]}]

    def after_compaction(self, *script):
        """The scripted model counts more tokens than this, so each request is followed by a compaction."""
        resume = ("exec", "--dangerously-bypass-hook-trust", "resume", "--last", REQUEST)
        self.converse(command=(self.program(), "-c", "model_auto_compact_token_limit=1", *resume))
        return self.converse(*script, command=(self.program(), *resume))

    def shell(self, command):
        return ["exec_command", {"cmd": command, "login": False}]

    def skill(self, name):
        return self.read(f".agents/skills/{name}/SKILL.md")

    def read(self, path):
        return self.shell(f"cat {path}")

    def edit(self, path, old, new):
        return ["apply_patch", patch(f"*** Update File: {path}\n@@\n-{old}\n+{new}")]

    def create(self, path, text):
        lines = "\n".join(f"+{line}" for line in text.splitlines())
        return ["apply_patch", patch(f"*** Add File: {path}\n{lines}")]


class Gemini(Host):
    name = "gemini"
    package = "@google/gemini-cli"
    executable = ".bin/gemini"
    arguments = ("--model", "gemini-2.5-flash", "--yolo", "-p", REQUEST)
    variables = (("GOOGLE_GEMINI_BASE_URL", model.URL), ("GEMINI_API_KEY", KEY))
    tool_prefix = "mcp_agent-notes_"

    def prepare(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.configure(".gemini/settings.json", settings)
        self.configure(".gemini/trustedFolders.json", {str(self.project.root): "TRUST_FOLDER"})

    def delegate(self, *turns):
        return [
            ["invoke_agent", {"agent_name": "generalist", "prompt": "Look."}],
            *turns,
            ["complete_task", {"result": {"response": "I have looked."}}],
        ]

    def after_compaction(self, *script):
        """Without its screen it compresses in the background, so the model waits for the hook."""
        wait = "timeout 30 sh -c 'until grep -qs compacted ~/.cache/agent-notes/*.hooks; do sleep 0.1; done'"
        script = (["run_shell_command", {"command": wait}], *script)
        return self.converse(*script, command=(*self.command(), "--resume", "latest"), request="/compress")

    def skill(self, name):
        return ["activate_skill", {"name": name}]

    def read(self, path):
        return ["read_file", {"file_path": path}]

    def edit(self, path, old, new):
        return ["replace", {"file_path": path, "instruction": "Edit.", "old_string": old, "new_string": new}]

    def create(self, path, text):
        return ["write_file", {"file_path": path, "content": text}]


class OpenCode(Host):
    name = "opencode"
    package = "opencode-ai"
    executable = "opencode-linux-x64/bin/opencode"
    variables = (
        ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
        ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        ("npm_config_offline", "true"),
    )
    tool_prefix = "agent-notes_"

    def prepare(self):
        # It would download ripgrep, which its skills need. Codex's package holds one.
        (self.home / "bin/rg").symlink_to(Codex.program().parents[1] / "codex-path/rg")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.URL}/v1", "apiKey": KEY},
            "models": {"mock": {}, "gpt-5.5": {}},
        }
        settings = {
            "model": "mock/mock",
            "provider": {"mock": provider},
            "agent": {opencode_user.AGENT: {"mode": "primary", "prompt": opencode_user.PROMPT}},
        }
        self.configure(".config/opencode/opencode.json", settings)

    def command(self, *steps):
        """`opencode run` exits as soon as the model stops, so its server is used, as its own screen does."""
        return (
            sys.executable,
            opencode_user.__file__,
            self.program(),
            REQUEST,
            *(steps or ["ask", "await-follow-up", "linger"]),
        )

    def delegate(self, *turns):
        task = {"description": "Look", "prompt": "Look.", "subagent_type": "general"}
        return [["task", task], *turns, "I have looked."]

    def after_compaction(self, *script):
        return self.converse(*script, command=self.command("compact", "ask"))

    def skill(self, name):
        return ["skill", {"name": name}]

    def read(self, path):
        return ["read", {"filePath": self.absolute(path)}]

    def edit(self, path, old, new):
        return ["edit", {"filePath": self.absolute(path), "oldString": old, "newString": new}]

    def create(self, path, text):
        return ["write", {"filePath": self.absolute(path), "content": text}]


class Copilot(Host):
    name = "copilot"
    package = "@github/copilot"
    executable = "@github/copilot-linux-x64/copilot"
    arguments = ("-p", REQUEST, "--allow-all-tools")
    variables = (
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_PROVIDER_BASE_URL", f"{model.URL}/v1"),
        ("COPILOT_PROVIDER_API_KEY", KEY),
        ("COPILOT_MODEL", "mock"),
    )
    tool_prefix = "agent-notes-"

    def prepare(self):
        self.configure(".copilot/config.json", {"trustedFolders": [str(self.project.root)]})

    def delegate(self, *turns):
        task = {"description": "Look", "name": "look", "prompt": "Look.", "agent_type": "general-purpose"}
        return [["task", task | {"mode": "sync"}], *turns, "I have looked."]

    def after_compaction(self, *script):
        self.converse("A summary.", command=(*self.command(), "--continue"), request="/compact")
        return self.converse(*script, command=(*self.command(), "--continue"))

    def skill(self, name):
        return ["skill", {"skill": name}]

    def read(self, path):
        return ["view", {"path": self.absolute(path)}]

    def edit(self, path, old, new):
        return ["edit", {"path": self.absolute(path), "old_str": old, "new_str": new}]

    def create(self, path, text):
        return ["create", {"path": self.absolute(path), "file_text": text}]


def patch(body):
    return f"*** Begin Patch\n{body}\n*** End Patch\n"
