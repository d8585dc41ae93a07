-- Repairs the links when a file explorer renames something.
-- Left to itself, an explorer waits a second at most, and puts the server's edit in hidden buffers that nobody saves.
-- So the edit is applied here, as any other change is, and the explorer gets an empty one.

local changes = require('an.changes')
local report = require('an.report')
local server = require('an.server')

local M = {}

M.METHOD = 'workspace/willRenameFiles'

local PATIENCE_MS = 60000

--- Whether the request that is being sent is this module's own.
local is_asking = false

--- Whether oil.nvim is carrying out renames whose links have been repaired already.
local is_oil_at_work = false

--- Returns only once the files are edited, since the explorer moves them next.
---@param client vim.lsp.Client
---@param params lsp.RenameFilesParams
local function repair(client, params)
  local answer ---@type { failure?: lsp.ResponseError, edit?: lsp.WorkspaceEdit }?
  is_asking = true
  local _, id = client:request(M.METHOD, params, function(failure, edit)
    answer = { failure = failure, edit = edit }
  end)
  is_asking = false
  vim.wait(PATIENCE_MS, function()
    return answer ~= nil or client:is_stopped()
  end, 10)
  if not answer and id then
    client:cancel_request(id)
  end
  answer = answer or { failure = { code = 0, message = 'the server did not answer' } }
  changes.on_file_rename(answer.failure, answer.edit, client)
end

--- Answers an explorer's request. It returns nil for this module's own request, which is for the server.
---@param client vim.lsp.Client
---@param params lsp.RenameFilesParams
---@return lsp.WorkspaceEdit?
function M.answer(client, params)
  if is_asking then
    return nil
  elseif not is_oil_at_work then
    repair(client, params)
  end
  return { documentChanges = {} } -- After a null, oil.nvim would not ask the language's own server.
end

--- Returns the path of a file on this machine that oil.nvim names by `url`.
---@param url? string
---@return string?
local function oil_path(url)
  local path = url and url:match('^oil://(.*)')
  if path and vim.fn.has('win32') == 1 then
    path = path:gsub('^/(%a)/', '%1:/')
  end
  return path and (path:gsub('(.)/$', '%1'))
end

--- Repairs the links ahead of oil.nvim's own request. That reaches only a server that is running, and not even
--- that one if another server has answered with null.
---@param actions { type: string, src_url?: string, dest_url?: string }[]
function M.before_oil(actions)
  is_oil_at_work = false
  if vim.tbl_get(package.loaded, 'oil.config', 'lsp_file_methods', 'enabled') == false then
    return
  end
  local by_root = {} ---@type table<string, lsp.FileRename[]>
  for _, action in ipairs(actions) do
    local old, new = oil_path(action.src_url), oil_path(action.dest_url)
    local root = action.type == 'move' and old and server.root(vim.fs.dirname(old))
    if old and new and root and server.has_notes(root) then
      by_root[root] = by_root[root] or {}
      table.insert(by_root[root], { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) })
    end
  end
  for root, files in pairs(by_root) do
    local client, failure = server.connect(root)
    if client then
      repair(client, { files = files })
    else
      report.refusal('the links were not repaired: ' .. failure)
    end
  end
  is_oil_at_work = next(by_root) ~= nil
end

function M.after_oil()
  is_oil_at_work = false
end

--- Starts the server for the current folder, since an explorer asks only those that are running.
function M.opened()
  local root = server.root(vim.fn.getcwd())
  if root and server.has_notes(root) then
    server.when_usable(root, function()
      server.start(root)
    end)
  end
end

return M
