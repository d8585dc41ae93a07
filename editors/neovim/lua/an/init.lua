-- Asks the user for what the server's commands need. Every rule and rewrite is the server's.

local buffers = require('an.buffers')
local changes = require('an.changes')
local picker = require('an.picker')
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
  elseif question.choices and given == '' then
    return choose(question.choices, question.prompt, done)
  end
  local start = question.startsAsPath and vim.fs.relpath(client.root_dir, vim.uri_to_fname(uri)) or nil
  ask(given, question.prompt:gsub('[^?]$', '%0:') .. ' ', start, done)
end

-- The list is generated from the engine's declarations.
local list = vim.fs.joinpath(vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2)), 'commands.json')
local labels = {}
for _, command in ipairs(vim.json.decode(table.concat(vim.fn.readfile(list)))) do
  labels[command.name] = command.label
  M.commands[command.name] = function(client, uri, text)
    local function proceed(arguments)
      local question = command.asks[#arguments]
      if not question then
        return changes.run(client, 'an.' .. command.name, arguments)
      end
      answer(client, uri, question, #arguments == 1 and text or '', function(value)
        proceed(vim.list_extend(arguments, { value }))
      end)
    end
    proceed({ uri })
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

function M.run(name, text, line)
  if name == 'restart' then
    server.restart()
    return vim.iter(buffers.all()):each(sources.opened)
  end
  if not M.commands[name] then
    return report.refusal(('`%s` is not one of %s'):format(name, table.concat(M.names(''), ', ')))
  end
  local file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) or ''
  local path = file ~= '' and file or vim.fn.getcwd()
  local client = server.connect(path)
  if client then
    M.commands[name](client, vim.uri_from_fname(path), text, line)
  end
end

return M
