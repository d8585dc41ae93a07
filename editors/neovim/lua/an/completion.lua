-- Completes the argument of an `:An` command, by the kind of its first question.

local server = require('an.server')

local M = {}

local PATIENCE_MS = 5000

--- An entry of a command's `asks` in commands.json.
---@class an.Question
---@field field string
---@field prompt string
---@field choices? string[]
---@field isClass? boolean
---@field isNote? boolean
---@field startsAsPath? boolean

--- Returns the server's list, or an empty one: a message would break into the command line.
---@param path string
---@param command string
---@return any[]
local function listed(path, command)
  local client = server.connect(path)
  local params = { command = command, arguments = { vim.uri_from_fname(path) } }
  local answer = client and client:request_sync('workspace/executeCommand', params, PATIENCE_MS)
  return answer and answer.result or {}
end

--- Returns the entries of the folder that `text` ends in, as paths from the project's root.
---@param root string
---@param text string
---@param wants_files boolean
---@return string[]
local function entries(root, text, wants_files)
  local folder, found = text:match('^.*/') or '', {}
  local scan = vim.uv.fs_scandir(vim.fs.joinpath(root, folder))
  while scan do
    local name = vim.uv.fs_scandir_next(scan)
    if not name then
      break
    end
    local is_folder = vim.fn.isdirectory(vim.fs.joinpath(root, folder, name)) == 1
    if name ~= '.git' and (is_folder or wants_files) then
      table.insert(found, folder .. name .. (is_folder and '/' or ''))
    end
  end
  table.sort(found)
  return found
end

--- Returns the paths of the other notes that have `text` anywhere in their path or title.
---@param path string
---@param text string
---@return string[]
local function notes(path, text)
  local found = {}
  for _, note in ipairs(listed(path, 'an.others')) do
    if vim.fn.tolower(note.path .. '\n' .. note.title):find(vim.fn.tolower(text), 1, true) then
      table.insert(found, note.path)
    end
  end
  return found
end

---@param question an.Question
---@param path string
---@param text string
---@return string[]
local function answers(question, path, text)
  local root, found = server.root(path), question.choices or {}
  if question.isNote then
    return notes(path, text)
  elseif question.isClass then
    found = listed(path, 'an.classes')
  elseif root and (question.startsAsPath or question.field == 'folder') then
    found = entries(root, text, question.startsAsPath == true)
  end
  return vim.tbl_filter(function(answer)
    return vim.startswith(answer, text)
  end, found)
end

--- Returns what can replace `word`. An argument is the rest of the line, `text`, but Neovim replaces its last word only.
---@param question an.Question
---@param path string The current file, or else the current folder.
---@param text string
---@param word string
---@return string[]
function M.arguments(question, path, text, word)
  local head, found = text:sub(1, #text - #word), {}
  for _, answer in ipairs(answers(question, path, text)) do
    if vim.startswith(answer, head) then
      table.insert(found, answer:sub(#head + 1))
    end
  end
  return found
end

return M
