-- Makes sure that the configured program is ours before it is started as a server. Debian's `an` finds anagrams.

local M = {}

M.INSTALL = 'install it with `uv tool install <path to a clone of the Agent Notes repository>`'

local PATIENCE_MS = 15000

---@class an.Probe
---@field command string[] The server's command that was asked.
---@field waiting? fun(probe: an.Probe)[] Who wants the answer. It is nil once that has come.
---@field version? string
---@field problem? string What to tell the user, if the program cannot serve.

--- The latest probe. It is kept so that the program is asked once, and not for each file.
---@type an.Probe?
local latest

--- Returns the version that the program printed, or else nil and what to tell the user.
---@param name string
---@param ended vim.SystemCompleted
---@return string? version
---@return string? problem
local function judge(name, ended)
  -- The whole line must match, since the other program prints "an 1.2 - 2 July 2014".
  local version = (ended.stdout or ''):match('^an (%d%S*)%s*$')
  if version then
    return version
  end
  local problem = '`%s` is another program than Agent Notes, or is broken; %s, and see :help an-setup'
  return nil, problem:format(vim.fn.exepath(name), M.INSTALL)
end

---@param probe an.Probe
---@param config vim.lsp.Config
local function ask(probe, config)
  local command = probe.command
  local function finish(version, problem)
    local waiting = probe.waiting or {}
    probe.version, probe.problem, probe.waiting = version, problem, nil
    for _, done in ipairs(waiting) do
      done(probe)
    end
  end
  local subcommand = vim.fn.index(command, 'lsp')
  if vim.fn.executable(command[1]) == 0 then
    return finish(nil, ('cannot find `%s`; %s'):format(command[1], M.INSTALL))
  elseif subcommand < 1 then
    return finish() -- A script that adds `lsp` itself cannot be asked for a version.
  end
  local asking = vim.list_extend(vim.list_slice(command, 1, subcommand), { '--version' })
  local options = { text = true, cwd = config.cmd_cwd, env = config.cmd_env, timeout = PATIENCE_MS }
  local on_end = vim.schedule_wrap(function(ended)
    finish(judge(command[1], ended))
  end)
  if not pcall(vim.system, asking, options, on_end) then
    on_end({ code = 1, signal = 0 })
  end
end

--- Calls `done` with what is known of the program, at once if it was asked before.
---@param done fun(probe: an.Probe)
function M.check(done)
  local config = vim.lsp.config.an or {}
  local command = config.cmd
  if type(command) ~= 'table' then
    return done({ command = {} })
  elseif not latest or not vim.deep_equal(latest.command, command) then
    latest = { command = command, waiting = { done } }
    return ask(latest, config)
  elseif latest.waiting then
    return table.insert(latest.waiting, done)
  end
  done(latest)
end

--- Makes the next check ask again, since the user may have installed something.
function M.forget()
  latest = nil
end

--- Asks the program again, and waits for the answer.
---@return an.Probe
function M.check_now()
  local found ---@type an.Probe?
  M.forget()
  M.check(function(probe)
    found = probe
  end)
  vim.wait(2 * PATIENCE_MS, function()
    return found ~= nil
  end, 10)
  return found or { command = {}, problem = '`an` did not say its version' }
end

return M
