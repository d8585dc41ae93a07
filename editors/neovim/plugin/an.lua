vim.api.nvim_create_user_command('An', function(call)
  require('an').run(call.args:match('^(%S+)%s*(.-)%s*$'))
end, {
  nargs = '+',
  desc = 'Agent Notes: promote, reject, archive, reclassify, new or restart',
  complete = function(typed, line)
    return line:match('An%s+%S+%s') and {} or require('an').names(typed)
  end,
})
