"""Real Neovim on a terminal, with the manual's set-up and default settings, driven by keystrokes."""

import contextlib
import json
import os
import pty
import re
import signal
import socket
import subprocess
import tempfile
import termios
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from hosts.editors import project
from hosts.editors.project import eventually

REPOSITORY = Path(__file__).parents[3]

# A user who strips trailing spaces on save. Menus and messages are kept where a test can see them.
HABITS = """
vim.api.nvim_create_autocmd('BufWritePre', { command = [[silent! %s/ \\+$//e]] })
_G.said, _G.warned = {}, {}
local notify = vim.notify
vim.notify = function(message, level, options)
  if (level or 0) >= vim.log.levels.WARN then
    table.insert(_G.warned, message)
  else
    table.insert(_G.said, message)
    notify(message, level, options)
  end
end
vim.ui.select = function(items, options, done)
  _G.menu = vim.tbl_map(options.format_item or tostring, items)
  _G.pick = function(index)
    _G.menu = nil
    vim.schedule(function() done(items[index]) end) -- It may ask for a text, and wait.
  end
end
"""

SCREEN = """vim.tbl_map(function(row)
  local function cell(column) return vim.fn.screenstring(row, column) end
  return vim.trim(table.concat(vim.tbl_map(cell, vim.fn.range(1, vim.o.columns))))
end, vim.fn.range(1, vim.o.lines))"""


class Neovim:
    def __init__(self, connection: socket.socket, root: Path) -> None:
        self._connection = connection
        self.root = root

    def _call(self, method: str, *arguments: object) -> Any:
        """A hit-enter prompt shows as a timeout here, since Neovim answers nothing until it is gone."""
        self._connection.sendall(msgspec.msgpack.encode([0, 0, method, arguments]))
        received = b""
        while part := self._connection.recv(1 << 20):
            received += part
            with contextlib.suppress(msgspec.DecodeError):  # More is to come.
                _, _, error, result = msgspec.msgpack.decode(received)
                assert not error, error
                return result
        raise AssertionError("Neovim has ended")

    def keys(self, keys: str) -> None:
        self._call("nvim_input", keys)

    def lua(self, expression: str) -> Any:
        answer = self._call("nvim_exec_lua", f"return vim.json.encode({{ {expression} }})", [])
        return next(iter(json.loads(answer)), None)

    def screen(self) -> list[str]:
        """The rows that the user sees."""
        return self.lua(SCREEN)

    def file(self) -> str:
        return os.path.relpath(self.lua("vim.api.nvim_buf_get_name(0)") or "/", self.root)

    def text(self, path: str) -> str:
        """A buffer's lines, with no final newline."""
        return "\n".join(self.lua(f"vim.fn.getbufline('{path}', 1, '$')"))

    def open(self, path: str) -> None:
        self.keys(f":silent edit {path}<CR>")
        eventually(self.file, path)
        if path.endswith(".md"):
            eventually(self.server, True)

    def type(self, keys: str) -> None:
        """Returns once the current buffer has changed."""
        tick = self.lua("vim.b.changedtick")
        self.keys(keys)
        eventually(lambda: self.lua("vim.b.changedtick") > tick, True)

    def server(self) -> bool:
        return bool(self.lua("#vim.lsp.get_clients({ name = 'an', bufnr = 0 })"))

    def pid(self) -> int:
        return self.lua("vim.fn.getpid()")

    def server_pid(self) -> int:
        (found,) = _children(self.pid())
        return found

    def menu(self) -> list[str]:
        eventually(lambda: self.lua("_G.menu ~= nil"), True)
        return self.lua("_G.menu")

    def pick(self, title: str) -> None:
        """The first entry that starts with `title`."""
        menu = self.menu()
        found = [index for index, it in enumerate(menu, 1) if it.startswith(title)]
        assert found, menu
        self.lua(f"_G.pick({found[0]})")

    def prompt(self) -> str:
        """Waits until a text is asked for."""
        eventually(lambda: self.lua("vim.fn.getcmdprompt()") != "", True)
        return self.lua("vim.fn.getcmdprompt()")

    def question(self) -> str:
        """Waits for a dialog, and returns the screen with its wrapped rows joined and no spaces."""
        eventually(lambda: self._call("nvim_get_mode")["mode"], "r?")
        return "".join(self.screen()).replace(" ", "")

    def answer(self, keys: str) -> None:
        """Types into the dialog, and returns once that has closed."""
        self.question()
        self.keys(keys)
        eventually(lambda: self._call("nvim_get_mode")["mode"] != "r?", True)

    def shows(self, words: str, times: int = 1) -> None:
        """Waits until so many rows of the screen have `words`."""
        eventually(lambda: sum(words in row for row in self.screen()), times)

    def offered(self) -> list[str]:
        """The labels in the completion menu."""
        return self.lua("vim.tbl_map(function(it) return it.abbr end, vim.fn.complete_info().items)")

    def marked(self, rule: str) -> list[str]:
        """The line of each of a rule's diagnostics in the current buffer."""
        return self.lua(
            f"vim.iter(vim.diagnostic.get(0)):map(function(it) return it.code == '{rule}' "
            "and vim.fn.getline(it.lnum + 1) or nil end):totable()"
        )

    def line(self) -> str:
        return self.lua("vim.fn.getline('.')")

    def errors(self) -> list[list[Any]]:
        """The rule and the underlined text of each error in the current buffer."""
        return self.lua(
            "vim.tbl_map(function(it) return { it.code, vim.fn.getline(it.lnum + 1)"
            ":sub(it.col + 1, it.end_col) } end, vim.diagnostic.get(0, { severity = 1 }))"
        )

    def hints(self) -> list[str]:
        return sorted(
            self.lua("vim.tbl_map(function(it) return it.code end, vim.diagnostic.get(0, { severity = 4 }))")
        )

    def clients(self) -> list[str]:
        """Those of the current buffer."""
        return sorted(
            self.lua("vim.tbl_map(function(it) return it.name end, vim.lsp.get_clients({ bufnr = 0 }))")
        )

    def error_count(self) -> int:
        return self.lua("#vim.diagnostic.get(nil, { severity = 1 })")

    def said(self) -> list[str]:
        return self.lua("_G.said")

    def warning(self) -> str:
        """Takes the next warning or error. One that no test takes fails it."""
        eventually(lambda: self.lua("#_G.warned") > 0, True)
        return self.lua("table.remove(_G.warned, 1)")

    def advice(self) -> list[str]:
        """The lines of the quickfix window, if that is open."""
        window = self.lua("vim.fn.getqflist({ winid = 1 }).winid")
        return self.lua(f"vim.fn.getbufline(vim.fn.winbufnr({window}), 1, '$')") if window else []

    def buffers(self, which: str = "bufloaded") -> list[str]:
        names = self.lua(
            f"vim.tbl_map(function(it) return it.name end, vim.fn.getbufinfo({{ {which} = 1 }}))"
        )
        return sorted(os.path.relpath(it, self.root) for it in names if it)

    def listed(self) -> list[str]:
        """What `:ls` shows, with any buffer that has no name, and without the quickfix window."""
        names = self.lua(
            "vim.iter(vim.fn.getbufinfo({ buflisted = 1 })):map(function(it) "
            "return vim.bo[it.bufnr].buftype == '' and it.name or nil end):totable()"
        )
        return sorted(os.path.relpath(it, self.root) if it else "[No Name]" for it in names)


def _children(pid: int) -> list[int]:
    return [
        int(it) for file in Path(f"/proc/{pid}/task").glob("*/children") for it in file.read_text().split()
    ]


def _kill(pid: int) -> None:
    """With all that it started, since a server that a test has suspended would never end by itself."""
    with contextlib.suppress(ProcessLookupError, FileNotFoundError):
        for child in _children(pid):
            _kill(child)
        os.kill(pid, signal.SIGKILL)


def _documented_setup(url: str | None) -> str:
    """The Lua in the manual, which is thereby tested as it is printed."""
    blocks = (REPOSITORY / "docs/editors.md").read_text(encoding="utf-8").split("```lua\n")[1:]
    with_pack, _with_lazy, from_clone, *rest = (it.partition("```")[0] for it in blocks)
    if url:
        return "".join([with_pack.replace("<URL of this repository>", url), *rest])
    return "".join([from_clone.replace("/path/to/clone", REPOSITORY.as_posix()), *rest])


def _play_terminal(terminal: int) -> None:
    """Neovim waits for its output to be read, and complains of a terminal that does not report its status."""
    with contextlib.suppress(OSError):
        while output := os.read(terminal, 65536):
            if b"\x1b[5n" in output:
                os.write(terminal, b"\x1b[0n")
            if b"Proceed?" in output:  # `vim.pack` asks before it installs.
                os.write(terminal, b"y")
    os.close(terminal)


@contextlib.contextmanager
def running(root: Path, home: Path, url: str | None = None) -> Iterator[Neovim]:
    """Two with the same `home` see each other's swap files. `url` is for `vim.pack` to install from."""
    program = project.program("AN_TEST_NVIM", "nvim")
    # Root may write any file, unless it gives up that right.
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)
    # The folder's path is short, as that of a socket must be.
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as connection:
        init, address = Path(folder, "init.lua"), Path(folder, "socket")
        init.write_text(_documented_setup(url) + HABITS, encoding="utf-8")
        folders = {f"XDG_{it}_HOME": str(home / it) for it in ("CONFIG", "DATA", "STATE", "CACHE")}
        terminal, screen = pty.openpty()
        termios.tcsetwinsize(screen, (24, 80))
        process = subprocess.Popen(
            [*as_user, program, "-u", init, "--listen", address],
            cwd=root,
            env=os.environ | folders | {"TERM": "xterm-256color"},
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
        )
        os.close(screen)
        threading.Thread(target=_play_terminal, args=[terminal], daemon=True).start()
        try:
            connection.settimeout(30)
            eventually(lambda: connection.connect_ex(str(address)), 0)
            editor = Neovim(connection, root)
            eventually(lambda: editor.lua("vim.v.vim_did_enter"), 1)
            yield editor
            assert editor.lua("_G.warned") == []
            assert not re.search(r"\b[EW]\d+:|Error|traceback", editor.lua("vim.fn.execute('messages')"))
        finally:
            _kill(process.pid)
            process.wait(30)
