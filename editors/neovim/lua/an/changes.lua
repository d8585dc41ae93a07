-- Sees a change through: sends the command once, takes the server's edit, and reports how it ended.

local buffers = require('an.buffers')
local disk = require('an.disk')
local edit = require('an.edit')
local report = require('an.report')
local snippet = require('an.snippet')
local sources = require('an.sources')

local M = {}

--- A command that is repeated within this time is a slip of the hand.
local REPEAT_MS = 2000
local WATCH_MS = 200

--- The commands that are running or have just succeeded.
---@type table<string, { since: integer, tick?: integer }>
local recent = {}

--- What came of each server's last edit, until the command that sent it answers.
---@type table<integer, { refusal?: string, remarks?: string[] }>
local applied = {}

--- The advice that each server has sent ahead of its answer to a rename.
---@type table<integer, string[]>
local foretold = {}

--- Calls `done` exactly once: with why the command failed, with its result, or with neither if it was cancelled.
--- Neovim itself calls nothing when the server cancels or dies.
function M.request(client, command, arguments, done)
  local is_over = false
  local function finish(failure, result)
    if not is_over then
      is_over = true
      done(failure and failure.message, result)
    end
  end
  local _, id = client:request('workspace/executeCommand', { command = command, arguments = arguments }, finish)
  local function watch()
    if client:is_stopped() then
      finish({ message = 'the server ended before it answered; the next :An command starts another' })
    elseif client.requests[id] then
      vim.defer_fn(watch, WATCH_MS)
    else
      vim.schedule(finish) -- After the answer, if one is on its way.
    end
  end
  watch()
end

--- The buffer to show in place of one whose file is gone: the change's subject, or else the one that was used last.
local function successor(result, gone)
  if vim.uv.fs_stat(vim.uri_to_fname(result.uri)) then
    return vim.uri_to_bufnr(result.uri)
  end
  local latest
  for _, it in ipairs(vim.fn.getbufinfo({ buflisted = 1 })) do
    if it.bufnr ~= gone and vim.uv.fs_stat(it.name) and (not latest or it.lastused >= latest.lastused) then
      latest = it
    end
  end
  return latest and latest.bufnr
end

--- Follows the files that the server wrote itself. A window on one that is gone shows the note's new place.
local function follow(result, root)
  local open, remarks = buffers.by_path(), {}
  for _, path in ipairs(vim.tbl_map(vim.uri_to_fname, result.reload)) do
    local buffer = open[disk.real(path)]
    if buffer and vim.bo[buffer].modified then
      table.insert(remarks, report.name(path, root) .. ':1: changed on disk while you typed in it')
    elseif buffer and vim.uv.fs_stat(path) then
      buffers.reload(buffer)
    elseif buffer then
      buffers.drop(buffer, successor(result, buffer))
    end
  end
  return remarks
end

--- As `:edit` does, a note that opens takes the place of the empty buffer that Neovim starts with.
local function drop_if_blank(buffer)
  local it = vim.fn.getbufinfo(buffer)[1]
  if it and it.name == '' and it.changed == 0 and #it.windows == 0 and vim.bo[buffer].buftype == '' then
    buffers.drop(buffer)
  end
end

local function is_repeat(earlier, buffer)
  local is_fresh = earlier and vim.uv.now() - earlier.since < REPEAT_MS
  if earlier and not earlier.tick then
    if not is_fresh then
      vim.notify('Agent Notes: still at work; :An restart ends it')
    end
    return true
  end
  return is_fresh and earlier.tick == vim.b[buffer].changedtick
end

--- Runs a server command that changes files.
function M.run(client, command, arguments)
  local buffer = vim.api.nvim_get_current_buf()
  -- The buffer stands for its URI, which the command may change.
  local own = arguments[1] == vim.uri_from_bufnr(buffer) and buffer or arguments[1]
  local key = vim.inspect({ client.id, command, own, unpack(arguments, 2) })
  if is_repeat(recent[key], buffer) then
    return
  end
  recent[key] = { since = vim.uv.now() }
  M.request(client, command, arguments, function(failure, result)
    local outcome = applied[client.id] or {}
    applied[client.id], recent[key] = nil, nil
    if failure then
      report.refusal(outcome.refusal or failure)
      return outcome.remarks and #outcome.remarks > 0 and report.list(outcome.remarks, client.root_dir)
    elseif not result then
      return
    end
    local lines = vim.split(result.message, '\n')
    local remarks = vim.list_extend(outcome.remarks or {}, follow(result, client.root_dir))
    report.outcome(lines[1], vim.list_extend(remarks, lines, 2), client.root_dir)
    drop_if_blank(buffer)
    sources.retry()
    if type(result.snippet) == 'string' then
      snippet.expand(result.uri, result.snippet)
    end
    if vim.api.nvim_buf_is_valid(buffer) then
      recent[key] = { since = vim.uv.now(), tick = vim.b[buffer].changedtick }
    end
  end)
end

--- Until it hears of them, the server takes the same renames in an explorer for its own, and repairs nothing.
local function report_renames(client, applied_edit)
  local files = {}
  for _, step in ipairs(applied_edit.documentChanges or {}) do
    if step.kind == 'rename' then
      table.insert(files, { oldUri = step.oldUri, newUri = step.newUri })
    end
  end
  if #files > 0 then
    client:notify('workspace/didRenameFiles', { files = files })
  end
end

--- Handles `workspace/applyEdit`.
function M.on_edit(_, params, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  if not client or client:is_stopped() then
    return { applied = false, failureReason = 'the server was stopped' }
  end
  local refusal, remarks = edit.apply(params.edit, client)
  applied[client.id] = { refusal = refusal, remarks = remarks }
  if not refusal then
    report_renames(client, params.edit)
  end
  return { applied = not refusal, failureReason = refusal }
end

--- Handles `window/showMessage`.
function M.on_message(_, params, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  local lines = vim.split(params.message, '\n')
  local is_renaming = vim.iter(vim.tbl_values(client and client.requests or {})):any(function(request)
    return request.method == 'textDocument/rename' or request.method == 'workspace/willRenameFiles'
  end)
  if params.type <= vim.lsp.protocol.MessageType.Warning then
    report.refusal((params.message:gsub('^Agent Notes:? ', '')))
  elseif is_renaming then
    foretold[context.client_id] = vim.list_extend(foretold[context.client_id] or {}, lines)
  elseif client then
    report.list(lines, client.root_dir)
  end
end

--- Handles `window/showMessageRequest`, whose actions are Yes and No.
function M.on_question(_, params)
  local wanted = report.confirm(params.message) and 'Yes' or 'No'
  if wanted == 'No' then
    recent = {} -- The command is over, and to give it again is no slip.
  end
  return vim.iter(params.actions or {}):find(function(action)
    return action.title == wanted
  end) or vim.NIL
end

--- Handles the answer to `textDocument/rename`.
function M.on_rename(failure, result, context)
  local client, advice = vim.lsp.get_client_by_id(context.client_id), foretold[context.client_id] or {}
  foretold[context.client_id] = nil
  if failure or not result or not client then
    return report.refusal(failure and failure.message or 'there is nothing to rename here')
  end
  local refusal, remarks = edit.apply(result, client)
  if refusal then
    return report.refusal(refusal)
  end
  local summary = ('Renamed to “%s”'):format(context.params.newName)
  report.outcome(summary, vim.list_extend(remarks, advice), client.root_dir)
end

--- Takes the answer to `workspace/willRenameFiles`. The explorer renames whatever comes of it.
function M.on_file_rename(failure, result, client)
  local advice, refusal, remarks = foretold[client.id] or {}, failure and failure.message, {}
  foretold[client.id] = nil
  if result then
    refusal, remarks = edit.apply(result, client, true)
  end
  if refusal then
    report.refusal('the links were not repaired: ' .. refusal)
  elseif result then
    report_renames(client, result)
    report.outcome('Repaired the links', vim.list_extend(remarks, advice), client.root_dir)
  elseif #advice > 0 then
    report.list(advice, client.root_dir)
  end
end

return M
