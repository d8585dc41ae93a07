-- Shows the server's notice in a corner of the screen, where no later message wipes it and the cursor never goes.

local M = {}

local api = vim.api
local MOST_COLUMNS = 40
local ADVICE = 'Run :An stale to see where.'

--- The notice of each server that has one, by the client's id.
---@type table<integer, { root: string, message: string }>
local notices = {}

---@type integer?
local window

--- Returns a line for each notice, and the advice. A line names its project only if there are several.
---@return string[]
local function lines()
  local found = {}
  for _, notice in vim.spairs(notices) do
    local project = vim.tbl_count(notices) > 1 and vim.fs.basename(notice.root) .. ': ' or ''
    table.insert(found, ((project .. notice.message):gsub('%c', ' ')))
  end
  table.insert(found, ADVICE)
  return found
end

---@return integer window
local function open()
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_lines(buffer, 0, -1, true, lines())
  vim.bo[buffer].bufhidden = 'wipe'
  local opened = api.nvim_open_win(buffer, false, {
    relative = 'editor',
    anchor = 'NE',
    row = 1, -- The first row is for the tab line, or for a lens.
    col = vim.o.columns,
    width = math.max(1, math.min(MOST_COLUMNS, vim.o.columns - 2)),
    height = 1,
    style = 'minimal',
    border = 'rounded',
    title = ' Agent Notes ',
    focusable = false,
    noautocmd = true,
    zindex = 40, -- A hover or a menu goes above it.
  })
  vim.wo[opened][0].wrap = true
  vim.wo[opened][0].linebreak = true
  api.nvim_win_set_height(opened, api.nvim_win_text_height(opened, {}).all)
  return opened
end

local function draw()
  if vim.fn.getcmdwintype() ~= '' then
    return -- No window can be closed from there. Leaving it draws the notice.
  end
  local group = api.nvim_create_augroup('an.notice', {})
  if window and api.nvim_win_is_valid(window) then
    api.nvim_win_close(window, true)
  end
  window = next(notices) and open() or nil
  if window then
    -- A window belongs to one tab page, and `:only` closes it.
    local again = vim.schedule_wrap(draw)
    api.nvim_create_autocmd({ 'TabEnter', 'VimResized' }, { group = group, callback = again })
    api.nvim_create_autocmd('WinClosed', { group = group, pattern = tostring(window), callback = again })
  end
end

---@param client_id integer
---@param notice? { root: string, message: string }
local function set(client_id, notice)
  if vim.deep_equal(notices[client_id], notice) then
    return
  end
  notices[client_id] = notice
  if vim.fn.getcmdwintype() ~= '' then
    api.nvim_create_autocmd('CmdwinLeave', { once = true, callback = vim.schedule_wrap(draw) })
  end
  draw()
end

--- Handles `an/notice`.
---@param params { uri: string, message: string }
---@param context lsp.HandlerContext
function M.on_notice(_, params, context)
  local notice = { root = vim.uri_to_fname(params.uri), message = params.message }
  set(context.client_id, params.message ~= '' and notice or nil)
end

---@param client_id integer
function M.take_down(client_id)
  set(client_id, nil)
end

return M
