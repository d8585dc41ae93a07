# What selene is to know of Neovim's Lua. The type checker knows the rest.
base: lua51
globals:
  vim:
    any: true
