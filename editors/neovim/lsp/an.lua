local changes = require('an.changes')
local sources = require('an.sources')

local function client(context)
  return assert(vim.lsp.get_client_by_id(context.client_id))
end

local function run(command, context)
  changes.run(client(context), command.command, command.arguments)
end

local function renew_lenses(failure, params, context)
  for _, it in ipairs({ client(context), unpack(sources.relays(context.client_id)) }) do
    require('an.lenses').renew_all(it)
    vim.lsp.handlers[context.method](failure, params, { method = context.method, client_id = it.id })
  end
  return vim.NIL
end

---@type vim.lsp.Config
return {
  cmd = { 'an', 'lsp' },
  filetypes = { 'markdown' },
  root_dir = function(buffer, start)
    local root = require('an.server').root(vim.api.nvim_buf_get_name(buffer))
    if root then
      require('an.server').when_usable(root, function()
        if vim.api.nvim_buf_is_loaded(buffer) then
          start(root)
        end
      end)
    end
  end,
  init_options = {
    guardsEdits = true,
    clientCommands = { 'an.client.ask', 'an.client.places' },
    showsNotices = true,
    namesCommands = ':An',
  },
  before_init = function(params)
    params.initializationOptions.sourceFiles = sources.are_wanted()
  end,
  on_init = function(started, result)
    local problem = require('an.server').too_old(result.serverInfo and result.serverInfo.version)
    if problem and started.root_dir and require('an.server').has_notes(started.root_dir) then
      require('an.report').refusal(problem)
    end
    require('an.requests').intercept(started)
    -- Whichever command an action names, it is a change. Only a lens's `an.open` is not.
    for _, name in ipairs(vim.tbl_get(result, 'capabilities', 'executeCommandProvider', 'commands') or {}) do
      started.commands[name] = started.commands[name] or name ~= 'an.open' and run or nil
    end
    sources.attach_all(started)
  end,
  on_exit = vim.schedule_wrap(function(_, _, id)
    require('an.notice').take_down(id)
    for _, relay in ipairs(sources.relays(id)) do
      relay:stop(true)
    end
  end),
  capabilities = {
    -- Neovim applies a resolved edit itself, unchecked. Unresolved, an action arrives as `workspace/applyEdit`.
    textDocument = { codeAction = { resolveSupport = { properties = { 'command' } } } },
    -- Neovim declares neither, so the server would not offer them, and no explorer would tell it of a rename.
    workspace = { fileOperations = { willRename = true, didRename = true } },
  },
  handlers = {
    ['an/unsavedBuffers'] = require('an.buffers').unsaved,
    ['an/notice'] = require('an.notice').on_notice,
    ['workspace/codeLens/refresh'] = renew_lenses,
    ['workspace/applyEdit'] = changes.on_edit,
    ['textDocument/rename'] = changes.on_rename,
    ['window/showMessage'] = changes.on_message,
    ['window/showMessageRequest'] = changes.on_question,
  },
  commands = {
    ['an.client.ask'] = function(command, context)
      local asked = command.arguments[1]
      require('an').ask_and_run(client(context), asked.command, asked.arguments, asked.asks, '')
    end,
    ['an.client.places'] = function(command, context)
      require('an.places').show(client(context), command.arguments[1], vim.list_slice(command.arguments, 2))
    end,
  },
}
