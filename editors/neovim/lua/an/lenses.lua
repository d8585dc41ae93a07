-- Draws the server's code lenses. Neovim's own switch for that would also turn on those of every other server in
-- the buffer. Running one, with `grx`, needs no switch.

local server = require('an.server')

local M = {}

local api = vim.api
local METHOD = 'textDocument/codeLens'
local PAUSE_MS = 300
local namespace = api.nvim_create_namespace('an.lenses')

--- Stands for each buffer's latest question, so that the answer to an earlier one is dropped.
---@type table<integer, table>
local latest = {}

--- Neovim does not scroll to what is above the first line.
local function reveal(buffer)
  local has_top = #api.nvim_buf_get_extmarks(buffer, namespace, 0, { 0, -1 }, {}) > 0
  for _, window in ipairs(has_top and vim.fn.win_findbuf(buffer) or {}) do
    api.nvim_win_call(window, function()
      local view = vim.fn.winsaveview()
      if view.topline == 1 and view.topfill == 0 and vim.fn.winline() < vim.fn.winheight(0) then
        vim.fn.winrestview({ topfill = 1 })
      end
    end)
  end
end

local function draw(buffer, lenses)
  local rows = {}
  for _, lens in ipairs(lenses) do
    local row = lens.range.start.line
    rows[row] = rows[row] and vim.list_extend(rows[row], { { ' | ', 'LspCodeLensSeparator' } }) or {}
    table.insert(rows[row], { lens.command.title, 'LspCodeLens' })
  end
  api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for row, words in pairs(rows) do
    local mark = { virt_lines = { words }, virt_lines_above = true, strict = false }
    api.nvim_buf_set_extmark(buffer, namespace, row, 0, mark)
  end
  reveal(buffer)
end

local function is_drawn_by_neovim(buffer, client)
  local is_enabled = vim.lsp.codelens.is_enabled -- New in Neovim 0.12.
  return is_enabled and is_enabled({ bufnr = buffer, client_id = client.id })
end

local function renew(buffer, delay)
  local question = {}
  latest[buffer] = question
  local function is_current()
    return latest[buffer] == question and api.nvim_buf_is_loaded(buffer)
  end
  vim.defer_fn(function()
    if not is_current() then
      return
    end
    local client = server.clients(buffer)[1]
    if not client or is_drawn_by_neovim(buffer, client) then
      return draw(buffer, {})
    end
    client:request(METHOD, { textDocument = { uri = vim.uri_from_bufnr(buffer) } }, function(failure, lenses)
      if not failure and is_current() then
        draw(buffer, lenses or {})
      end
    end, buffer)
  end, delay)
end

--- For a client whose server says that its lenses are out of date.
function M.renew_all(client)
  for buffer in pairs(client.attached_buffers) do
    renew(buffer, 0)
  end
end

--- For a buffer that has changed. The server is asked once the typing pauses.
function M.changed(buffer)
  renew(buffer, PAUSE_MS)
end

function M.watch(buffer)
  local group = api.nvim_create_augroup('an.lenses.' .. buffer, {})
  local function on(events, callback)
    api.nvim_create_autocmd(events, { group = group, buffer = buffer, callback = callback })
  end
  on('LspDetach', function()
    renew(buffer, 0)
  end)
  on('LspRequest', function(event)
    local client = event.data.request.method == METHOD and server.clients(buffer)[1]
    if client and is_drawn_by_neovim(buffer, client) then
      draw(buffer, {}) -- The user has just turned that on.
    end
  end)
  -- `:buffer` sets the view after this event, and would scroll the lens away again.
  on('BufWinEnter', vim.schedule_wrap(function()
    if api.nvim_buf_is_loaded(buffer) then
      reveal(buffer)
    end
  end))
  on('WinScrolled', function(event)
    -- Only on coming from further down, or Ctrl+E could never get past the lens.
    if vim.v.event[event.match].topline < 0 then
      reveal(buffer)
    end
  end)
  on('CursorMoved', function()
    if vim.fn.line('.') == 1 then
      reveal(buffer)
    end
  end)
  renew(buffer, 0)
end

return M
