-- Asks the user for what the server's commands need. Every rule and rewrite is the server's.

local buffers = require('an.buffers')
local changes = require('an.changes')
local completion = require('an.completion')
local notice = require('an.notice')
local picker = require('an.picker')
local places = require('an.places')
local report = require('an.report')
local server = require('an.server')
local sources = require('an.sources')

local M = {}

local function with_classes(client, uri, done)
  changes.request(client, 'an.classes', { uri }, function(failure, classes)
    if not classes then
      return failure and report.refusal(failure)
    end
    done(classes)
  end)
end

--- An empty answer is passed on, for the server to say why it will not do.
local function ask(given, prompt, start, done)
  if given ~= '' then
    return done(given)
  end
  vim.ui.input({ prompt = prompt, default = start }, function(answer)
    if answer then
      done(vim.trim(answer))
    end
  end)
end

local function choose(choices, prompt, done)
  vim.ui.select(choices, { prompt = prompt }, function(choice)
    if choice then
      done(choice)
    end
  end)
end

--- The subcommands of `:An` that need a server. `text` is the rest of the command line.
---@type table<string, fun(client: vim.lsp.Client, uri: string, text: string, line?: integer)>
M.commands = { list = picker.list, why = picker.why }

function M.commands.review(client, uri)
  places.show(client, 'an.review', { uri })
end

function M.commands.stale(client, uri)
  places.show(client, 'an.stale', { uri }, function()
    notice.take_down(client.id)
  end)
end

--- Gets the answer to one of a command's questions. `given` is what stood on the command line.
local function answer(client, uri, question, given, done)
  if question.isClass and given == '' then
    return with_classes(client, uri, function(classes)
      if #classes == 0 then
        return done('')
      end
      choose(classes, question.prompt, done)
    end)
  elseif question.isNote and given == '' then
    return picker.other(client, uri, question.prompt, done)
  elseif next(question.choices or {}) and given == '' then
    return choose(question.choices, question.prompt, done)
  end
  local start = question.startsAsPath and vim.fs.relpath(client.root_dir, vim.uri_to_fname(uri)) or nil
  ask(given, question.prompt:gsub('[^?]$', '%0:') .. ' ', start, done)
end

--- Asks each of `questions`, and runs `command` with the answers after `arguments`. `text` answers the first.
function M.ask_and_run(client, command, arguments, questions, text)
  if #questions == 0 then
    return changes.run(client, command, arguments)
  end
  answer(client, arguments[1], questions[1], text, function(value)
    local answered = vim.list_extend(vim.list_slice(arguments), { value })
    M.ask_and_run(client, command, answered, vim.list_slice(questions, 2), '')
  end)
end

-- The list is generated from the engine's declarations.
local list = vim.fs.joinpath(vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2)), 'commands.json')
local labels, first_questions = {}, {}
for _, command in ipairs(vim.json.decode(table.concat(vim.fn.readfile(list)))) do
  labels[command.name], first_questions[command.name] = command.label, command.asks[1]
  M.commands[command.name] = function(client, uri, text)
    local function proceed(failure)
      if failure then
        return report.refusal(failure)
      end
      M.ask_and_run(client, 'an.' .. command.name, { uri }, command.asks, text)
    end
    if #command.asks > (text == '' and 0 or 1) then
      return changes.request(client, 'an.precheck', { uri, command.name }, proceed)
    end
    proceed()
  end
end

function M.commands.actions(client, uri)
  picker.action(client, uri, labels, function(name)
    M.commands[name](client, uri, '')
  end)
end

--- The subcommands that start with `prefix`.
function M.names(prefix)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, prefix)
  end, { 'restart', unpack(vim.tbl_keys(M.commands)) })
  table.sort(names)
  return names
end

local function current_path()
  if vim.bo.filetype == 'netrw' then
    return vim.b.netrw_curdir
  end
  local file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) or ''
  return file ~= '' and file or vim.fn.getcwd()
end

--- What can replace `word`, which ends the command line `line`.
function M.complete(word, line)
  local name, text = line:match('An%s+(%S+)%s+(.*)')
  if not name then
    return M.names(word)
  end
  return first_questions[name] and completion.arguments(first_questions[name], current_path(), text, word) or {}
end

function M.run(name, text, line)
  if name == 'restart' then
    server.restart()
    return vim.iter(buffers.all()):each(sources.opened)
  end
  if not M.commands[name] then
    return report.refusal(('`%s` is not one of %s'):format(name, table.concat(M.names(''), ', ')))
  end
  local path = current_path()
  local client, failure = server.connect(path)
  if not client then
    return report.refusal(failure)
  end
  M.commands[name](client, vim.uri_from_fname(path), text, line)
end

return M
