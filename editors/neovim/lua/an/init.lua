-- Asks the user for what the server's commands need. Every rule and rewrite is the server's.

local changes = require('an.changes')
local report = require('an.report')
local server = require('an.server')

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
local function ask(given, prompt, done)
  if given ~= '' then
    return done(given)
  end
  vim.ui.input({ prompt = prompt }, function(answer)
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
---@type table<string, fun(client: vim.lsp.Client, uri: string, text: string)>
M.commands = {}

function M.commands.promote(client, uri)
  changes.run(client, 'an.promote', { uri })
end

function M.commands.archive(client, uri)
  changes.run(client, 'an.archive', { uri })
end

function M.commands.reject(client, uri, text)
  ask(text, 'Why is this proposal rejected? ', function(reason)
    changes.run(client, 'an.reject', { uri, reason })
  end)
end

function M.commands.reclassify(client, uri, text)
  local function finish(class)
    changes.run(client, 'an.reclassify', { uri, class })
  end
  if text ~= '' then
    return finish(text)
  end
  with_classes(client, uri, function(classes)
    if #classes == 0 then
      return report.refusal('this project has no classes')
    end
    choose(classes, 'Class', finish)
  end)
end

function M.commands.new(client, uri, text)
  with_classes(client, uri, function(classes)
    ask(text, 'Title of the new note: ', function(title)
      local function finish(class)
        choose({ 'proposed', 'implemented' }, 'Lifecycle', function(lifecycle)
          changes.run(client, 'an.new', { uri, title, class, lifecycle })
        end)
      end
      if #classes == 0 then
        return finish('')
      end
      choose(classes, 'Class', finish)
    end)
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

function M.run(name, text)
  if name == 'restart' then
    return server.restart()
  end
  if not M.commands[name] then
    return report.refusal(('`%s` is not one of %s'):format(name, table.concat(M.names(''), ', ')))
  end
  local file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) or ''
  local path = file ~= '' and file or vim.fn.getcwd()
  local client = server.connect(path)
  if client then
    M.commands[name](client, vim.uri_from_fname(path), text)
  end
end

return M
