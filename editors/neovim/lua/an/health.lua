-- `:checkhealth an`

local program = require('an.program')
local server = require('an.server')

local M = {}

local function check_program()
  local probe = program.check_now()
  if probe.problem then
    return vim.health.error(probe.problem)
  elseif not probe.version then
    return vim.health.info('`cmd` does not end in `an lsp`, so the version of `an` is not checked')
  elseif server.too_old(probe.version) then
    return vim.health.warn(server.too_old(probe.version))
  end
  vim.health.ok(('an %s, at %s'):format(probe.version, vim.fn.exepath(probe.command[1])))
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
  check_program()
  if vim.fn.executable('git') == 0 then
    vim.health.error('cannot find `git`')
  end
  check_project()
end

return M
