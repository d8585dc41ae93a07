-- Applies a workspace edit to the very texts that it was planned on, wholly or not at all.
-- Nothing here waits, so no typing comes between the check and the change.

local buffers = require('an.buffers')
local disk = require('an.disk')
local report = require('an.report')
local swap = require('an.swap')
local text = require('an.text')

local M = {}

---@class an.File: an.DiskChange
---@field edits? lsp.TextEdit[]
---@field planned_on? string
---@field created? boolean
---@field buffer? integer
---@field in_buffer? boolean Whether the edits go to the buffer, and not to the disk.

--- What the edit does to each file.
---@return an.File[]
local function gather(edit, open)
  local files, by_uri = {}, {}
  for _, operation in ipairs(edit.documentChanges or {}) do
    local uri = operation.oldUri or operation.uri or operation.textDocument.uri
    if not by_uri[uri] then
      local path = vim.uri_to_fname(uri)
      local buffer = open[disk.real(path)]
      by_uri[uri] = {
        path = path,
        before = disk.read(path),
        planned_on = vim.tbl_get(edit, 'plannedOn', uri),
        buffer = buffer,
        in_buffer = buffer and vim.bo[buffer].modified,
      }
      table.insert(files, by_uri[uri])
    end
    local file = by_uri[uri]
    file.edits = operation.edits or file.edits
    file.destination = operation.newUri and vim.uri_to_fname(operation.newUri) or file.destination
    file.created = file.created or operation.kind == 'create'
    file.deleted = file.deleted or operation.kind == 'delete'
  end
  -- A file that comes and goes is there only to make its folder.
  return vim.tbl_filter(function(file)
    return not (file.created and file.deleted)
  end, files)
end

--- A change to the current buffer alone is like typing: it is the user's to save.
local function is_local(files)
  local file = #files == 1 and files[1]
  local stays = file and not (file.destination or file.created or file.deleted)
  return stays and file.buffer == vim.api.nvim_get_current_buf()
end

local function objection_to_taking(path, open)
  local buffer = open[disk.real(path)]
  if vim.uv.fs_lstat(path) then
    return 'exists already'
  elseif buffer and vim.bo[buffer].modified then
    return 'is the name of a buffer with unsaved changes'
  end
  return swap.objection(path)
end

---@param file an.File
local function objection_to_changing(file)
  if not file.in_buffer and not file.before then
    return vim.uv.fs_stat(file.path) and 'cannot be read' or 'no longer exists'
  elseif file.deleted and file.in_buffer then
    return 'has unsaved changes'
  elseif file.edits and file.planned_on ~= text.digest(file.in_buffer and buffers.text(file.buffer) or file.before) then
    return 'changed while the command ran; try again'
  elseif file.edits and file.buffer and not vim.bo[file.buffer].modifiable then
    return 'is open in a buffer that cannot be modified'
  end
end

---@param file an.File
local function objection_to_writing(file)
  if file.edits and file.before and not vim.uv.fs_access(file.path, 'W') then
    return 'is read-only'
  end
  local held = swap.objection(file.path)
  if not held and file.edits and file.buffer and vim.bo[file.buffer].readonly then
    return 'is open in a read-only buffer'
  end
  return held
end

--- The first file that stands in the way, and why.
local function obstacle(files, open, alone)
  for _, file in ipairs(files) do
    local cause
    if file.created then
      cause = objection_to_taking(file.path, open)
    else
      cause = objection_to_changing(file) or not alone and objection_to_writing(file)
    end
    if cause then
      return file.path, cause
    end
    cause = file.destination and objection_to_taking(file.destination, open)
    if cause then
      return file.destination, cause
    end
  end
end

---@param file an.File
local function update_buffer(file, open, encoding)
  if not file.buffer then
    return
  elseif file.deleted then
    return buffers.drop(file.buffer)
  end
  if file.destination then
    local leftover = open[disk.real(file.destination)]
    if leftover then
      buffers.drop(leftover, file.buffer)
    end
    buffers.rename(file.buffer, file.destination)
  end
  if file.after then
    buffers.reload_edited(file.buffer, file.edits or {}, encoding)
  elseif file.edits then
    buffers.edit(file.buffer, file.edits, encoding)
  end
  -- Or the save that finishes the change, or takes it back, would put a translation's record out of sync.
  if not vim.bo[file.buffer].endofline then
    vim.bo[file.buffer].fixendofline = false
  end
end

--- Returns why the edit was refused; or else nil, and a line for each file that the user has yet to save.
---@param edit lsp.WorkspaceEdit
---@param client vim.lsp.Client
---@param follows_move? boolean Whether it goes with a move on disk, and so is saved even if it stays in one file.
---@return string?, string[]?
function M.apply(edit, client, follows_move)
  local function name(path)
    return report.name(path, client.root_dir)
  end
  if vim.fn.getcmdwintype() ~= '' then
    return 'no file can be changed while the command-line window is open; close it and try again'
  end
  local open = buffers.by_path()
  local files = gather(edit, open)
  local alone = not follows_move and is_local(files)
  if alone then
    files[1].in_buffer = true
  end
  local path, cause = obstacle(files, open, alone)
  if path then
    return ('%s %s'):format(name(path), cause)
  end

  for _, file in ipairs(files) do
    if file.created or file.edits and not file.in_buffer then
      file.after = text.edited(file.before or '', file.edits or {}, client.offset_encoding)
    end
  end
  local failed, failure, stuck = disk.commit(files)
  if failed then
    local left = #stuck > 0 and '; these could not be put back: ' .. table.concat(vim.tbl_map(name, stuck), ', ') or ''
    return ('%s cannot be changed: %s%s'):format(name(failed), failure, left)
  end

  local remarks = {}
  for _, file in ipairs(files) do
    local place = name(file.destination or file.path) .. ':1: '
    -- The disk is changed by now, so a user's autocommand that fails must not keep the other buffers behind.
    local ok, trouble = pcall(update_buffer, file, open, client.offset_encoding)
    if not ok then
      table.insert(remarks, place .. 'its buffer may be out of date: ' .. tostring(trouble):match('[^\n]*'))
    elseif file.in_buffer and not alone then
      table.insert(remarks, place .. 'not saved, since it had unsaved changes; save it to finish')
    end
  end
  return nil, remarks
end

return M
