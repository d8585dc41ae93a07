-- Lists the places that a command of the server returns in the quickfix window.

local changes = require('an.changes')
local report = require('an.report')

local M = {}

--- A command that takes longer than this says that it is at work.
local QUIET_MS = 500

---@class an.Place
---@field uri string
---@field line integer
---@field column integer
---@field message string
---@field title string The note's title, or an empty string.

---@param place an.Place
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return vim.quickfix.entry
local function item(place, encoding)
  local start = { line = place.line, character = place.column }
  local location = { uri = place.uri, range = { start = start, ['end'] = start } }
  local found = vim.lsp.util.locations_to_items({ location }, encoding)[1]
  local is_named = place.message:find(place.title, 1, true)
  local text = is_named and place.message or ('%s (%s)'):format(place.message, place.title)
  return { filename = found.filename, lnum = found.lnum, col = found.col, text = text }
end

--- Sends `command`, and shows its places without waiting for them. `done` is called if it has succeeded.
---@param client vim.lsp.Client
---@param command string
---@param arguments any[]
---@param done? fun()
function M.show(client, command, arguments, done)
  local is_over = false
  vim.defer_fn(function()
    if not is_over then
      report.brief('Agent Notes is reading the code…')
    end
  end, QUIET_MS)
  ---@param result? { summary: string, places: an.Place[] }
  changes.request(client, command, arguments, function(failure, result)
    is_over = true
    if not result then
      return failure and report.refusal(failure)
    end
    local items = vim.tbl_map(function(place)
      return item(place, client.offset_encoding)
    end, result.places)
    report.places(result.summary, items)
    if done then
      done()
    end
  end)
end

return M
