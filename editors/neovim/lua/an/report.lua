-- Tells the user what happened. More than a line in the message area would stop Neovim at a hit-enter prompt.

local M = {}

local TITLE = 'Agent Notes'
local PLACES = 'Agent Notes: places'

--- A file as the server's messages spell it.
function M.name(path, root)
  return root and vim.fs.relpath(root, path) or path
end

--- Shown whole, whatever its length. A warning, since an error would also end a macro or a mapping.
function M.refusal(message)
  vim.cmd.redraw()
  vim.notify(('%s: %s'):format(TITLE, message), vim.log.levels.WARN)
end

local function fits(line)
  return vim.fn.strdisplaywidth(line) <= vim.v.echospace
end

local function shortened(line)
  local cut = line
  while not fits(cut) and line ~= '' do
    line = vim.fn.slice(line, 0, -1)
    cut = line .. '…'
  end
  return cut
end

local function item(line, root)
  local path, number, rest = line:match('^%s*(.-):(%d+): (.*)')
  local file = path and (vim.fn.isabsolutepath(path) == 1 and path or vim.fs.joinpath(root, path))
  if file and vim.uv.fs_stat(file) then
    return { filename = file, lnum = tonumber(number), text = rest }
  end
  return { text = line }
end

local function list_is_ours()
  return vim.fn.getqflist({ title = true }).title == TITLE
end

--- Opens the quickfix window, and leaves the cursor where it is. Returns whether it could.
local function open_list()
  local height = 0
  for _, it in ipairs(vim.fn.getqflist()) do
    local width = vim.fn.strdisplaywidth(it.text .. (it.bufnr > 0 and vim.fn.bufname(it.bufnr) or '')) + 8
    height = height + math.ceil(width / vim.o.columns)
  end
  -- No window can be opened from the command-line window, or on a screen that is full.
  return pcall(vim.api.nvim_win_call, 0, function()
    vim.cmd('botright copen ' .. math.min(height, 10))
  end)
end

--- Puts `lines` in the quickfix window.
function M.list(lines, root)
  local items = vim.tbl_map(function(line)
    return item(line, root)
  end, lines)
  vim.fn.setqflist({}, list_is_ours() and 'r' or ' ', { title = TITLE, items = items })
  if not open_list() then
    vim.notify(table.concat(lines, '\n'))
  end
end

--- Shows as much of a line as fits.
function M.brief(line)
  vim.cmd.redraw() -- Or this message would be stacked on a prompt that is still on show.
  vim.notify(shortened(line))
end

--- Places are a list of their own, so that a change made at one of them does not take the others down.
function M.places(summary, items)
  local replaces = vim.fn.getqflist({ title = true }).title == PLACES
  if #items > 0 or replaces then
    vim.fn.setqflist({}, replaces and 'r' or ' ', { title = PLACES, items = items })
  end
  if #items > 0 then
    open_list()
  elseif replaces then
    pcall(vim.cmd.cclose)
  end
  M.brief(summary)
end

--- Waits for the user's answer. Only `y` agrees, so that a key that was meant for a menu cannot.
function M.confirm(question)
  vim.cmd.redraw()
  local _, choice = pcall(vim.fn.confirm, question, '&Yes\n&No', 2, 'Warning') -- Ctrl+C is an error here.
  vim.cmd.redraw()
  return choice == 1
end

--- Advice on an earlier change is taken down.
---@param advice string[]
function M.outcome(summary, advice, root)
  if #advice > 0 then
    M.list(advice, root)
  elseif list_is_ours() then
    vim.fn.setqflist({}, 'r', { title = TITLE, items = {} })
    pcall(vim.cmd.cclose)
  end
  M.brief(summary)
end

return M
