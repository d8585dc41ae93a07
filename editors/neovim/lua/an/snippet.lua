-- Turns a note that was just written into a snippet, so that Tab goes from section to section.

local buffers = require('an.buffers')

local M = {}

local api = vim.api

--- Does nothing if the user has typed in the note or left it. The snippet expands to the text that is on disk.
---@param uri string
---@param snippet string
function M.expand(uri, snippet)
  local buffer = api.nvim_get_current_buf()
  if buffer ~= vim.uri_to_bufnr(uri) or vim.bo.modified or not vim.bo.modifiable then
    return
  end
  local saved = buffers.text(buffer)
  api.nvim_buf_set_lines(buffer, 0, -1, true, {})
  -- A buffer's final newline is implied, so the snippet's own would add an empty line.
  vim.snippet.expand((snippet:gsub('\r\n', '\n'):gsub('\n$', ''):gsub('\n%$0$', '$0')))
  vim.bo[buffer].modified = buffers.text(buffer) ~= saved
end

return M
