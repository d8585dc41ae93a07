-- `:checkhealth an`

local server = require('an.server')

local M = {}

local PATIENCE_MS = 15000

local function check_program(command)
  if type(command) ~= 'table' then
    return vim.health.info('`cmd` is a function, so the version of `an` is not checked')
  elseif vim.fn.executable(command[1]) == 0 then
    return vim.health.error(('cannot find `%s`'):format(command[1]), server.INSTALL)
  end
  local last = vim.fn.index(command, 'lsp')
  local asking = vim.list_extend(vim.list_slice(command, 1, last > 0 and last or 1), { '--version' })
  local started, process = pcall(vim.system, asking, { text = true })
  local done = started and process:wait(PATIENCE_MS) or { stderr = tostring(process) }
  local version = (done.stdout or ''):match('^an (%d%S*)')
  if not version then
    return vim.health.error(('`%s` gave no version: %s'):format(table.concat(asking, ' '), done.stderr), server.INSTALL)
  elseif server.too_old(version) then
    return vim.health.warn(server.too_old(version))
  end
  vim.health.ok(('an %s, at %s'):format(version, vim.fn.exepath(command[1])))
end

local function check_project()
  local root = server.root(vim.fn.getcwd())
  if root and server.has_notes(root) then
    vim.health.ok(root .. ' has notes')
  else
    vim.health.info('The current folder is in no project with notes; `:An new` starts one')
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = 'an' })) do
    vim.health.ok('A server is running for ' .. client.root_dir)
  end
end

function M.check()
  vim.health.start('Agent Notes')
  if vim.fn.has('nvim-0.12') == 0 then
    vim.health.warn('The plugin is tested on Neovim 0.12, and this one is older')
  end
  if vim.lsp.is_enabled('an') then
    vim.health.ok('The server is enabled')
  else
    vim.health.warn('The server is not enabled', "add `vim.lsp.enable('an')` to init.lua")
  end
  check_program(vim.lsp.config.an.cmd)
  if vim.fn.executable('git') == 0 then
    vim.health.error('cannot find `git`')
  end
  check_project()
end

return M
