-- Reads, edits, renames and reloads buffers. Nothing here saves one.

local disk = require('an.disk')
local text = require('an.text')

local M = {}

local api = vim.api

--- Whether a buffer is loaded, and stands for a file.
function M.is_file(buffer)
  local name = api.nvim_buf_is_loaded(buffer) and api.nvim_buf_get_name(buffer) or ''
  return name ~= '' and not name:find('^%a[%w+.-]*://') and vim.bo[buffer].buftype == ''
end

function M.all()
  return vim.tbl_filter(M.is_file, api.nvim_list_bufs())
end

--- The same buffers by real path, since one may have been opened through a symlink.
function M.by_path()
  local found = {}
  for _, buffer in ipairs(M.all()) do
    found[disk.real(api.nvim_buf_get_name(buffer))] = buffer
  end
  return found
end

--- 'endofline' is set for an empty file, and stays unset after 'fixendofline' has added a newline.
local function has_final_newline(buffer)
  local is_empty = api.nvim_buf_get_offset(buffer, api.nvim_buf_line_count(buffer)) <= 1
  local is_doubtful = not vim.bo[buffer].modified and (is_empty or not vim.bo[buffer].endofline)
  local bytes = is_doubtful and disk.read(api.nvim_buf_get_name(buffer))
  if bytes then
    return bytes:sub(-1) == '\n'
  end
  return vim.bo[buffer].endofline
end

function M.newline(buffer)
  return vim.bo[buffer].fileformat == 'dos' and '\r\n' or '\n'
end

function M.text(buffer, newline)
  newline = newline or '\n'
  local lines = api.nvim_buf_get_lines(buffer, 0, -1, true)
  return table.concat(lines, newline) .. (has_final_newline(buffer) and newline or '')
end

--- The answer to `an/unsavedBuffers`. An agent or git may have left other buffers behind the disk, so they catch up.
function M.unsaved()
  local found = {}
  for _, buffer in ipairs(M.all()) do
    if not vim.bo[buffer].modified and vim.uv.fs_stat(api.nvim_buf_get_name(buffer)) then
      vim.cmd('silent! checktime ' .. buffer)
    end
    local differs = vim.bo[buffer].modified or has_final_newline(buffer) ~= vim.bo[buffer].endofline
    local content = differs and M.text(buffer, M.newline(buffer))
    -- One byte that is not UTF-8 would make the whole answer unreadable. An edit to such a buffer is refused.
    if content and text.is_utf8(content) then
      table.insert(found, { uri = vim.uri_from_bufnr(buffer), text = content })
    end
  end
  return found
end

local function close_undo_step(buffer)
  vim.bo[buffer].undolevels = vim.bo[buffer].undolevels
end

--- As one undo step. Neovim's own function for this adds or drops a line at the end of some files.
---@param edits lsp.TextEdit[]
function M.edit(buffer, edits, encoding)
  local before = M.text(buffer)
  close_undo_step(buffer)
  -- An edit can reach past the final newline, so for now that place is a line.
  if has_final_newline(buffer) then
    api.nvim_buf_set_lines(buffer, -1, -1, true, { '' })
  end
  for splice in vim.iter(text.splices(before, edits, encoding)):rev() do
    local row, column = text.position(before, splice.from)
    local end_row, end_column = text.position(before, splice.to)
    local lines = vim.split(splice.text, vim.bo[buffer].fileformat == 'dos' and '\r?\n' or '\n')
    api.nvim_buf_set_text(buffer, row, column, end_row, end_column, lines)
  end
  local ends = api.nvim_buf_line_count(buffer) > 1 and api.nvim_buf_get_lines(buffer, -2, -1, true)[1] == ''
  vim.bo[buffer].endofline = ends
  if ends then
    api.nvim_buf_set_lines(buffer, -2, -1, true, {})
  end
  close_undo_step(buffer)
end

--- Drops a buffer but keeps its windows, which show `successor` instead.
function M.drop(buffer, successor)
  for _, window in ipairs(successor and vim.fn.win_findbuf(buffer) or {}) do
    api.nvim_win_set_buf(window, successor)
  end
  api.nvim_buf_delete(buffer, { force = true })
end

--- Follows a file that has moved. After `:file` the next `:write` would fail with E13, so this is a
--- `:saveas` that writes nothing.
function M.rename(buffer, path)
  local old, clients = api.nvim_buf_get_name(buffer), vim.lsp.get_clients({ bufnr = buffer })
  for _, client in ipairs(clients) do
    vim.lsp.buf_detach_client(buffer, client.id)
  end
  local hook = api.nvim_create_autocmd('BufWriteCmd', { buffer = buffer, callback = function() end })
  local ok, failure = pcall(api.nvim_buf_call, buffer, function()
    vim.cmd('silent keepalt saveas! ' .. vim.fn.fnameescape(path))
  end)
  api.nvim_del_autocmd(hook)
  for _, client in ipairs(clients) do
    vim.lsp.buf_attach_client(buffer, client.id)
  end
  assert(ok, failure)
  for _, other in ipairs(api.nvim_list_bufs()) do
    if other ~= buffer and api.nvim_buf_get_name(other) == old then
      api.nvim_buf_delete(other, {}) -- `:saveas` leaves it behind.
    end
  end
end

--- Rereads a buffer that has no unsaved changes, as one undo step.
function M.reload(buffer)
  local path = api.nvim_buf_get_name(buffer)
  api.nvim_buf_call(buffer, function()
    -- Unlike `:edit`, this keeps the folds and the language servers. It goes by the file's time, which may be coarse.
    local autoread = api.nvim_get_option_value('autoread', { scope = 'local' })
    vim.cmd('setlocal autoread | silent checktime ' .. buffer)
    vim.cmd(autoread == nil and 'set autoread<' or autoread and 'setlocal autoread' or 'setlocal noautoread')
    if text.digest(M.text(buffer)) ~= text.digest(disk.read(path) or '') then
      vim.cmd('silent edit')
    end
    if vim.bo.undofile then
      vim.cmd('silent! wundo ' .. vim.fn.fnameescape(vim.fn.undofile(path)))
    end
  end)
end

--- Rereads a buffer whose file has had `edits`. Each cursor stays with its words, since the user may be about to type.
---@param edits lsp.TextEdit[]
function M.reload_edited(buffer, edits, encoding)
  local splices, offsets = text.splices(M.text(buffer), edits, encoding), {}
  for _, splice in ipairs(splices) do
    splice.text = vim.bo[buffer].fileformat == 'dos' and splice.text:gsub('\r\n', '\n') or splice.text
  end
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    local row, column = unpack(api.nvim_win_get_cursor(window))
    offsets[window] = text.shifted(api.nvim_buf_get_offset(buffer, row - 1) + column, splices)
  end
  M.reload(buffer)
  for window, offset in pairs(offsets) do
    local row, column = text.position(M.text(buffer), offset)
    api.nvim_win_set_cursor(window, { math.min(row + 1, api.nvim_buf_line_count(buffer)), column })
  end
end

return M
