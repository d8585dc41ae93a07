vim.api.nvim_create_user_command('An', function(call)
  local name, text = call.args:match('^(%S+)%s*(.-)%s*$')
  require('an').run(name, text, call.range > 0 and call.line1 or nil)
end, {
  nargs = '+',
  range = true,
  desc = 'Agent Notes: find or change a note, or restart the server',
  complete = function(word, line, cursor)
    return require('an').complete(word, line:sub(1, cursor))
  end,
})

local group = vim.api.nvim_create_augroup('an', {})

local function is_enabled()
  return package.loaded['vim.lsp'] and vim.lsp.is_enabled('an')
end

vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and (client.name == 'an' or client.name == 'an-sources') then
      require('an.tracking').watch(event.buf)
    end
  end,
})

-- A source file may have no file type.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'FileType' }, {
  group = group,
  callback = vim.schedule_wrap(function(event)
    if is_enabled() then
      require('an.sources').changed(event.buf)
      require('an.sources').opened(event.buf)
    end
  end),
})

-- A project's first note may be written in this editor, in a shell, or by an agent.
vim.api.nvim_create_autocmd({ 'BufEnter', 'BufWritePost', 'FocusGained', 'CursorHold', 'ShellCmdPost' }, {
  group = group,
  callback = vim.schedule_wrap(function()
    if is_enabled() then
      require('an.sources').retry()
    end
  end),
})

vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = { 'oil', 'minifiles', 'neo-tree', 'NvimTree', 'snacks_picker_list' },
  callback = vim.schedule_wrap(function()
    if is_enabled() then
      require('an.explorers').opened()
    end
  end),
})

vim.api.nvim_create_autocmd('User', {
  group = group,
  pattern = { 'OilActionsPre', 'OilActionsPost' },
  nested = true, -- The buffers that a repair rereads need their own events.
  callback = function(event)
    if is_enabled() and event.match == 'OilActionsPre' then
      require('an.explorers').before_oil(vim.tbl_get(event, 'data', 'actions') or {})
    elseif is_enabled() then
      vim.schedule(require('an.explorers').after_oil) -- Other hooks on this event ask for the same renames.
    end
  end,
})
