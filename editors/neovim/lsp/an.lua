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
      start(root)
    end
  end,
  init_options = { guardsEdits = true, clientCommands = { 'an.client.reject' } },
  before_init = function(params)
    params.initializationOptions.sourceFiles = sources.are_wanted()
  end,
  on_init = function(started, result)
    local problem = require('an.server').too_old(result.serverInfo and result.serverInfo.version)
    if problem and started.root_dir and require('an.server').has_notes(started.root_dir) then
      require('an.report').refusal(problem)
    end
    sources.attach_all(started)
  end,
  on_exit = vim.schedule_wrap(function(_, _, id)
    for _, relay in ipairs(sources.relays(id)) do
      relay:stop(true)
    end
  end),
  -- Neovim applies a resolved edit itself, unchecked. Unresolved, an action arrives as `workspace/applyEdit`.
  capabilities = { textDocument = { codeAction = { resolveSupport = { properties = { 'command' } } } } },
  handlers = {
    ['an/unsavedBuffers'] = require('an.buffers').unsaved,
    ['workspace/codeLens/refresh'] = renew_lenses,
    ['workspace/applyEdit'] = changes.on_edit,
    ['textDocument/rename'] = changes.on_rename,
    ['window/showMessage'] = changes.on_message,
  },
  commands = {
    ['an.apply'] = run,
    ['an.archive'] = run,
    ['an.client.reject'] = function(command, context)
      require('an').commands.reject(client(context), command.arguments[1], '')
    end,
  },
}
