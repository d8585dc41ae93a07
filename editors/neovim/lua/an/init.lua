-- Asks the user for what the server's commands need. Every rule and rewrite is the server's.

local buffers = require('an.buffers')

local M = {}

local MARKERS = { '.agents/notes', '.agents/an.toml', 'anchors', '.agentprotocol' }
local INSTALL = 'install it with `uv tool install <path to a clone of the Agent Notes repository>`'
local PATIENCE_MS = 15000

local function complain(message)
  vim.notify('Agent Notes: ' .. message, vim.log.levels.ERROR)
end

--- The repository around `path`, or else the nearest folder that has notes.
function M.root(path)
  local folders = vim.iter(vim.fs.parents(vim.fs.joinpath(path, '_'))):totable()
  for _, markers in ipairs(path ~= '' and { { '.git' }, MARKERS } or {}) do
    for _, folder in ipairs(folders) do
      for _, marker in ipairs(markers) do
        if vim.uv.fs_stat(vim.fs.joinpath(folder, marker)) then
          return folder
        end
      end
    end
  end
end

local function request(client, command, arguments, done)
  client:request('workspace/executeCommand', { command = command, arguments = arguments }, function(failure, result)
    if failure then
      complain(failure.message)
    else
      done(result)
    end
  end)
end

--- Runs a server command that changes files, then brings the buffers and the disk in step.
function M.change(client, command, arguments)
  -- The server plans from the buffers, which an agent or git may have left behind the disk.
  for buffer in pairs(client.attached_buffers) do
    vim.cmd('silent! checktime ' .. buffer)
  end
  request(client, command, arguments, function(result)
    buffers.save(result.edited)
    buffers.reload(result.reload, result.uri)
    vim.notify(result.message)
  end)
end

local function ask(given, prompt, done)
  if given ~= '' then
    return done(given)
  end
  vim.ui.input({ prompt = prompt }, function(answer)
    if answer and vim.trim(answer) ~= '' then
      done(vim.trim(answer))
    end
  end)
end

local function choose(choices, prompt, done)
  vim.ui.select(choices, { prompt = prompt }, function(choice)
    if choice then
      done(choice)
    end
  end)
end

--- The subcommands of `:An` that need a server. `text` is the rest of the command line.
---@type table<string, fun(client: vim.lsp.Client, uri: string, text: string)>
M.commands = {}

function M.commands.promote(client, uri)
  M.change(client, 'an.promote', { uri })
end

function M.commands.archive(client, uri)
  M.change(client, 'an.archive', { uri })
end

function M.commands.reject(client, uri, text)
  ask(text, 'Why is this proposal rejected? ', function(reason)
    M.change(client, 'an.reject', { uri, reason })
  end)
end

function M.commands.reclassify(client, uri, text)
  local function finish(class)
    M.change(client, 'an.reclassify', { uri, class })
  end
  if text ~= '' then
    return finish(text)
  end
  request(client, 'an.classes', { uri }, function(classes)
    if #classes == 0 then
      return complain('this project has no classes')
    end
    choose(classes, 'Class', finish)
  end)
end

function M.commands.new(client, uri, text)
  request(client, 'an.classes', { uri }, function(classes)
    ask(text, 'Title of the new note: ', function(title)
      local function finish(class)
        choose({ 'proposed', 'implemented' }, 'Lifecycle', function(lifecycle)
          M.change(client, 'an.new', { uri, title, class, lifecycle })
        end)
      end
      if #classes == 0 then
        return finish('')
      end
      choose(classes, 'Class', finish)
    end)
  end)
end

--- The server for `path`. It is started if need be, since a new note can be asked for from any buffer.
local function connect(path)
  local config, root = vim.lsp.config.an, M.root(path)
  if not root then
    return complain('this is in no repository, and no folder around it has notes')
  end
  if type(config.cmd) == 'table' and vim.fn.executable(config.cmd[1]) == 0 then
    return complain(('cannot find `%s`; %s'):format(config.cmd[1], INSTALL))
  end
  local client = vim.lsp.get_clients({ name = 'an', bufnr = 0 })[1]
  if not client then
    local id = vim.lsp.start(vim.tbl_extend('force', config, { root_dir = root }), { attach = false })
    client = id and vim.lsp.get_client_by_id(id)
  end
  vim.wait(PATIENCE_MS, function()
    return not client or client.initialized or client:is_stopped()
  end)
  if not client or not client.initialized then
    return complain('the server did not start; see :checkhealth vim.lsp')
  end
  return client
end

local function restart()
  vim.lsp.enable('an', false)
  for _, client in ipairs(vim.lsp.get_clients({ name = 'an' })) do
    client:stop(true)
  end
  vim.wait(PATIENCE_MS, function()
    return #vim.lsp.get_clients({ name = 'an' }) == 0
  end)
  vim.lsp.enable('an')
end

--- The subcommands that start with `prefix`.
function M.names(prefix)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, prefix)
  end, { 'restart', unpack(vim.tbl_keys(M.commands)) })
  table.sort(names)
  return names
end

function M.run(name, text)
  if name == 'restart' then
    return restart()
  end
  if not M.commands[name] then
    return complain(('`%s` is not one of %s'):format(name, table.concat(M.names(''), ', ')))
  end
  local file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) or ''
  local path = file ~= '' and file or vim.fn.getcwd()
  local client = connect(path)
  if client then
    M.commands[name](client, vim.uri_from_fname(path), text)
  end
end

return M
