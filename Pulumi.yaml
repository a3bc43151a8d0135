name: podnet
description: Pod networks from stack config alone. Each key of the config holds one component's args.
runtime:
  name: nodejs
  options:
    typescript: false
# A file, never a folder: that would resolve to the library, which registers nothing, and `up` would delete everything.
main: dist/stack/index.js
