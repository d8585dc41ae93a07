-- Shows the server a project's source files. Attached to them itself, it would offer completion, rename and the
-- rest beside the language's own server. So they get a client that offers less, and passes all on to the same process.

local buffers = require('an.buffers')
local server = require('an.server')
local text = require('an.text')

local M = {}

local MOST_BYTES = 500000
local ON_REQUEST = { ['textDocument/hover'] = true, ['textDocument/definition'] = true }

--- The buffers that were passed over because their project had no notes, each with that project's root.
local awaiting_notes = {}

function M.are_wanted()
  return vim.g.an_source_files ~= false and vim.g.an_source_files ~= 0
end

local function is_small(buffer)
  local lines = vim.api.nvim_buf_line_count(buffer)
  return vim.api.nvim_buf_get_offset(buffer, lines) + lines * (#buffers.newline(buffer) - 1) <= MOST_BYTES
end

--- The text of a buffer in another encoding is not that of its file, so no edit could be planned on it.
local function is_text(buffer)
  local content = buffers.text(buffer)
  local is_plain = not vim.bo[buffer].binary and vim.list_contains({ '', 'utf-8' }, vim.bo[buffer].fileencoding)
  return is_plain and not content:find('\0', 1, true) and text.is_utf8(content)
end

--- The project with notes that a buffer is a source file of, if it is one that can be sent.
local function project_of(buffer)
  local path = vim.api.nvim_buf_get_name(buffer)
  if vim.list_contains(vim.lsp.config.an.filetypes, vim.bo[buffer].filetype) or path:find('[/\\]%.git[/\\]') then
    return nil
  end
  local root = server.root(path)
  awaiting_notes[buffer] = root and not server.has_notes(root) and root or nil
  return root and server.has_notes(root) and is_small(buffer) and is_text(buffer) and root or nil
end

--- What Neovim takes for a connection to a server of its own.
---@param main vim.lsp.Client
---@return vim.lsp.rpc.PublicClient
local function relay(main, dispatchers)
  local has_ended = false
  local function finish()
    if not has_ended then
      has_ended = true
      dispatchers.on_exit(0, 0)
    end
  end
  local capabilities = {
    positionEncoding = main.offset_encoding,
    textDocumentSync = { openClose = true, change = vim.lsp.protocol.TextDocumentSyncKind.Full },
    codeLensProvider = {},
    definitionProvider = true,
    hoverProvider = true,
    codeActionProvider = true,
    executeCommandProvider = { commands = { 'an.open' } },
  }
  return {
    request = function(method, params, done, on_reply)
      if method == 'initialize' or method == 'shutdown' then
        done(nil, method == 'initialize' and { capabilities = capabilities } or nil)
        return true
      end
      return main.rpc.request(method, params, done, on_reply)
    end,
    notify = function(method, params)
      if method == 'exit' then
        finish()
      elseif method == 'textDocument/didChange' and #params.contentChanges[1].text > MOST_BYTES then
        return true -- The buffer is about to be let go.
      elseif method == '$/cancelRequest' or vim.startswith(method, 'textDocument/') then
        return main.rpc.notify(method, params)
      end
      return true
    end,
    is_closing = function()
      return has_ended
    end,
    terminate = finish,
  }
end

--- Neovim gives `K` and 'tagfunc' to a client that has hover and definition. It asks that without naming a buffer,
--- and names one when the user wants either.
local function leave_the_defaults(client)
  local supports = client.supports_method
  function client:supports_method(method, buffer)
    return (buffer ~= nil or not ON_REQUEST[method]) and supports(self, method, buffer)
  end
end

--- The running clients that pass on to the client with this id.
function M.relays(id)
  return vim.tbl_filter(function(client)
    return client.config.relays_to == id and not client:is_stopped()
  end, vim.lsp.get_clients({ name = server.SOURCES }))
end

--- The commands of `main`, which run as if it had offered them.
local function commands_of(main)
  return vim.tbl_map(function(run)
    return function(command, context)
      run(command, vim.tbl_extend('force', context, { client_id = main.id }))
    end
  end, main.commands)
end

local function attach(main, buffer)
  if main.config.init_options.sourceFiles == false then
    return
  end
  vim.lsp.start({
    name = server.SOURCES,
    root_dir = main.root_dir,
    relays_to = main.id,
    commands = commands_of(main),
    cmd = function(dispatchers)
      return relay(main, dispatchers)
    end,
    on_init = leave_the_defaults,
  }, {
    bufnr = buffer,
    reuse_client = function(client)
      return vim.list_contains(M.relays(main.id), client)
    end,
  })
end

--- Gives a server that has just started the source files that are open.
function M.attach_all(main)
  for _, buffer in ipairs(M.are_wanted() and buffers.all() or {}) do
    if project_of(buffer) == main.root_dir then
      attach(main, buffer)
    end
  end
end

--- For a buffer that was just read or named. It starts the project's server if need be, and does not wait for it.
function M.opened(buffer)
  local root = M.are_wanted() and buffers.is_file(buffer) and project_of(buffer)
  if root then
    server.when_usable(root, function()
      local main = server.start(root)
      if main and main.initialized and buffers.is_file(buffer) then
        attach(main, buffer)
      end
    end)
  end
end

--- Takes up the buffers whose project has got its first note since they were opened.
function M.retry()
  for buffer, root in pairs(vim.deepcopy(awaiting_notes)) do
    if not buffers.is_file(buffer) or server.has_notes(root) then
      awaiting_notes[buffer] = nil
      M.opened(buffer)
    end
  end
end

--- Lets go of a buffer that has grown too large to send, or has become Markdown.
function M.changed(buffer)
  for _, client in ipairs(vim.lsp.get_clients({ name = server.SOURCES, bufnr = buffer })) do
    if not is_small(buffer) or vim.list_contains(vim.lsp.config.an.filetypes, vim.bo[buffer].filetype) then
      vim.lsp.buf_detach_client(buffer, client.id)
    end
  end
end

return M
