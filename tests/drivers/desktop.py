"""A small desktop program, and the decisions on it."""

import agent_notes
from drivers.fixture import NOTES
from drivers.notes import decision, note, rejection


def at(slug, lifecycle="implemented"):
    return f"{NOTES}/{lifecycle}/feature/2026-01-01-{slug}.md"


TITLE_BAR = at("title-bar")
CODE = {
    "src/window.ts": "function openWindow() {\n  return new BrowserWindow({\n    width: 800,\n  })\n}\n",
    "src/upload.go": "package upload\n\nconst maxRetries = 3\n\nfunc Send() {\n\tverifyChecksum(part)\n}\n",
    "src/checks.go": "package upload\n\nfunc verifyChecksum(part []byte) {\n}\n",
    "src/update.cs": 'class Updater {\n  var args = new[] { "web", "--no-open" };\n}\n',
    "package.json": '{\n  "version": "1.0.0",\n  "dependencies": {\n    "electron": "30.1.0"\n  }\n}\n',
    ".github/workflows/ci.yml": "steps:\n  - uses: actions/setup-go@v5\n    with:\n"
    "      go-version: '1.22.4'\n",
    ".gitignore": "dist/\npnpm-lock.yaml\n",
}
DECISIONS = {
    TITLE_BAR: decision(
        "Native title bar",
        "The window keeps the system's title bar.",
        "- **A frameless window (`frame: false`).** Custom caption buttons\n  break snap layouts.\n"
        "- **A transparent window with a blurred, tinted background and round corners.** It flickers.",
    ),
    at("retries"): decision(
        "Retry an upload three times",
        "An upload is tried again, and `maxRetries` is 3. "
        "Each part passes `verifyChecksum` before it is sent.",
    ),
    at("go"): decision("Pin Go in CI", "The workflow sets `go-version` to 1.22.4, and never `check-latest`."),
    at("lock"): decision(
        "Resolve afresh", "`.gitignore` holds `pnpm-lock.yaml`, so each install resolves anew."
    ),
    at("browser"): note(
        "不再打开浏览器",
        "implemented",
        {
            "Problem": "多余的窗口。",
            "Decision": "`Updater` 启动时追加 `--no-open`。禁止调用 `Process.Start`。",
            "Alternatives considered": "- **改用 Squirrel 更新**：落败——它会重启应用。",
            "Consequences": "更安静。",
        },
    ),
    at("moment", "rejected"): rejection(
        "Format dates with moment", "Add `moment` to `package.json`.", "it is large"
    ).replace("**Timestamps.** A checkout resets them.", "**Keep `dayjs`.** It lacks zones."),
}


def objections(project, **options):
    return agent_notes.review(project.root, base="HEAD", **options).objections


def go_frameless(project):
    return project.replace("src/window.ts", "800,\n", "800,\n    frame: false,\n")
