-- Finds the server for a file, and starts one where there is none.

local buffers = require('an.buffers')
local program = require('an.program')
local report = require('an.report')

local M = {}

--- The name of the client that source files get.
M.SOURCES = 'an-sources'

local NOTES = { '.agents/notes', '.agents/an.toml' }
local SIGNS_FILE = vim.fs.joinpath(vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2)), 'record-signs.json')
local RECORD_SIGNS = vim.json.decode(table.concat(vim.fn.readfile(SIGNS_FILE)))
local MARKERS = { 'anchors', '.agentprotocol', unpack(NOTES) }
local NO_START = 'the server did not start; see :checkhealth vim.lsp'
local PATIENCE_MS = 15000

--- The nearest folder that has notes or is the repository's top, or else the nearest with another of our formats.
function M.root(path)
  local folders = vim.iter(vim.fs.parents(vim.fs.joinpath(path, '_'))):totable()
  for _, markers in ipairs(path ~= '' and { { '.git', unpack(NOTES) }, MARKERS } or {}) do
    for _, folder in ipairs(folders) do
      for _, marker in ipairs(markers) do
        if vim.uv.fs_stat(vim.fs.joinpath(folder, marker)) then
          return folder
        end
      end
    end
  end
end

--- Whether a project has notes, or may have decision records.
function M.has_notes(root)
  return vim.iter({ NOTES, RECORD_SIGNS }):flatten():any(function(marker)
    return vim.uv.fs_stat(vim.fs.joinpath(root, marker)) ~= nil
  end)
end

--- What to tell the user, if `an` at this version lacks some of what the plugin asks for. A patch release adds nothing.
function M.too_old(version)
  local function series(it)
    local major, minor = it:match('^(%d+)%.(%d+)')
    return { tonumber(major) or 0, tonumber(minor) or 0, 0 }
  end
  local wanted = require('an.version')
  if vim.version.lt(series(version or ''), series(wanted)) then
    return ('`an` %s is too old for this plugin (%s); upgrade it'):format(version or '?', wanted)
  end
end

--- Our clients of a buffer, of either name.
function M.clients(buffer)
  return vim.tbl_filter(function(client)
    return client.name == 'an' or client.name == M.SOURCES
  end, vim.lsp.get_clients({ bufnr = buffer }))
end

--- Neovim attaches a buffer only as its file type is set, so a server that follows a dead one would get none.
local function attach(client)
  for _, buffer in ipairs(buffers.all()) do
    local is_served = vim.list_contains(client.config.filetypes, vim.bo[buffer].filetype)
    if is_served and M.root(vim.api.nvim_buf_get_name(buffer)) == client.root_dir then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end
end

--- What the user was last told is wrong with the program.
local told

--- Calls `done` if the program can serve. If it cannot, the user hears why once, and only in a project with notes.
function M.when_usable(root, done)
  program.check(function(probe)
    if not probe.problem then
      done()
    elseif probe.problem ~= told and M.has_notes(root) and vim.fn.executable(probe.command[1]) == 1 then
      told = probe.problem
      report.refusal(probe.problem)
    end
  end)
end

--- The project's server, which may still be starting.
function M.start(root)
  local config = vim.deepcopy(vim.lsp.config.an)
  local id = vim.lsp.start(vim.tbl_extend('force', config, { root_dir = root }), { attach = false })
  return id and vim.lsp.get_client_by_id(id)
end

--- A running server for `path`, which has been sent the project's buffers; or else nil, and why there is none.
function M.connect(path)
  local root = M.root(path)
  local is_current = path == vim.api.nvim_buf_get_name(0)
  local client = vim.iter(vim.lsp.get_clients({ name = 'an' })):find(function(it)
    return not it:is_stopped() and (it.root_dir == root or is_current and vim.lsp.buf_is_attached(0, it.id))
  end)
  if not client and not root then
    return nil, 'this is in no repository, and no folder around it has notes'
  end
  local problem = not client and program.check_now().problem
  if problem then
    return nil, problem
  end
  client = client or M.start(root)
  if not client then
    return nil, NO_START
  end
  vim.wait(PATIENCE_MS, function()
    return client.initialized or client:is_stopped()
  end, 20)
  if not client.initialized or client:is_stopped() then
    return nil, NO_START
  end
  attach(client)
  return client
end

function M.restart()
  for _, client in ipairs(M.clients()) do
    -- A server that hangs may never exit, and would keep its diagnostics on show.
    for buffer in pairs(client.attached_buffers) do
      vim.lsp.buf_detach_client(buffer, client.id)
    end
    vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(client.id))
    client:stop(true)
  end
  program.forget()
  told = nil
  vim.lsp.enable('an')
end

return M
