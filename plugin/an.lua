-- Neovim's plugin managers load a repository from its root. The plugin itself is in editors/neovim.

local root = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2))))
local folder = vim.fs.joinpath(root, 'editors/neovim')

vim.opt.runtimepath:append(vim.fn.escape(folder, ','))
vim.lsp.config('an', {}) -- Makes Neovim forget what `vim.lsp.enable` found before lsp/an.lua was on the path.
dofile(vim.fs.joinpath(folder, 'plugin/an.lua'))
