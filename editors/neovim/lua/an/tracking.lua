-- Follows the typing in a served buffer, and sends the server what Neovim does not. Neovim 0.12 stops watching a
-- buffer that changes while it has no server, and does not start again when one is attached.

local buffers = require('an.buffers')
local lenses = require('an.lenses')
local sources = require('an.sources')

local M = {}

---@type table<integer, true>
local watched = {}

local clients = require('an.server').clients

local function catch_up(buffer)
  local versions = vim.lsp.util.buf_versions
  local tick = vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick
  if not tick or versions[buffer] == tick then
    return
  end
  versions[buffer] = tick
  for _, client in ipairs(clients(buffer)) do
    client:notify('textDocument/didChange', {
      textDocument = { uri = vim.uri_from_bufnr(buffer), version = tick },
      contentChanges = { { text = buffers.text(buffer, buffers.newline(buffer)) } },
    })
  end
end

function M.watch(buffer)
  local is_due = false -- A macro or `:global` makes many changes at once.
  local function changed()
    if not is_due then
      is_due = true
      vim.schedule(function()
        is_due = false
        sources.changed(buffer)
        catch_up(buffer)
        lenses.changed(buffer)
      end)
    end
  end
  lenses.watch(buffer)
  watched[buffer] = watched[buffer]
    or vim.api.nvim_buf_attach(buffer, false, {
      on_lines = changed,
      on_reload = changed,
      on_detach = function()
        watched[buffer] = nil
        for _, client in ipairs(clients(buffer)) do
          vim.lsp.buf_detach_client(buffer, client.id)
        end
      end,
    })
end

return M
