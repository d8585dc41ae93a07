-- Keeps buffers and disk in step with the server's changes, and changes no byte of its own.

local M = {}

--- The buffers that were loaded only to take an edit, each with whether it was listed before.
---@type table<integer, boolean>
local borrowed = {}

--- Runs `action` with all that rewrites a file as it is saved turned off for `buffers`.
local function verbatim(buffers, action)
  local ignored, fixed = vim.o.eventignore, {}
  vim.opt.eventignore:append('BufWritePre')
  for _, buffer in ipairs(buffers) do
    if vim.bo[buffer].fixendofline then
      vim.bo[buffer].fixendofline = false
      table.insert(fixed, buffer)
    end
  end
  local ok, failure = pcall(action)
  vim.o.eventignore = ignored
  for _, buffer in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_valid, fixed)) do
    vim.bo[buffer].fixendofline = true
  end
  if not ok then
    error(failure, 0)
  end
end

--- Without autocommands, so that EditorConfig changes neither the line endings nor the BOM.
local function borrow(buffer)
  borrowed[buffer] = vim.bo[buffer].buflisted
  vim.cmd(('noautocmd call bufload(%d)'):format(buffer))
end

---@param edit lsp.WorkspaceEdit
function M.apply(edit, encoding)
  local touched = {}
  for _, operation in ipairs(edit.documentChanges) do
    local uri = operation.oldUri or (operation.textDocument and operation.textDocument.uri)
    if uri then
      local buffer = vim.uri_to_bufnr(uri)
      if operation.edits and not vim.api.nvim_buf_is_loaded(buffer) then
        borrow(buffer)
      end
      table.insert(touched, buffer)
    end
  end
  -- Each moved file is reported as written, which without `:silent` ends in a hit-enter prompt.
  M._pending = { edit, encoding }
  verbatim(touched, function()
    vim.cmd("silent lua vim.lsp.util.apply_workspace_edit(unpack(require('an.buffers')._pending))")
  end)
end

local function loaded(uris)
  return vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.tbl_map(vim.uri_to_bufnr, uris))
end

--- One file that cannot be written does not keep the others from being saved.
function M.save(uris)
  for _, buffer in ipairs(loaded(uris)) do
    local ok, failure = pcall(verbatim, { buffer }, function()
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd('silent update')
      end)
    end)
    if not ok then
      local name = vim.fn.bufname(buffer)
      vim.notify(('Agent Notes: %s is edited but not saved: %s'):format(name, failure), vim.log.levels.ERROR)
    end
  end
  for buffer, was_listed in pairs(borrowed) do
    if vim.api.nvim_buf_is_loaded(buffer) and not vim.bo[buffer].modified and #vim.fn.win_findbuf(buffer) == 0 then
      vim.cmd(('silent %s %d'):format(was_listed and 'bunload' or 'bdelete', buffer))
    end
  end
  borrowed = {}
end

--- Rereads the files that changed on disk. A window on one that is gone shows `successor` instead.
function M.reload(uris, successor)
  for _, buffer in ipairs(loaded(uris)) do
    if vim.bo[buffer].modified then
      vim.notify(('Agent Notes: %s has changed on disk'):format(vim.fn.bufname(buffer)), vim.log.levels.WARN)
    elseif vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd('silent edit')
      end)
    else
      for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
        vim.api.nvim_win_set_buf(window, vim.uri_to_bufnr(successor))
      end
      vim.api.nvim_buf_delete(buffer, {})
    end
  end
end

return M
