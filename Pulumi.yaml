name: podnet
description: Pod networks from stack config alone. The keys mesh, calico, contiv and multus each hold a component's args.
runtime:
  name: nodejs
  options:
    typescript: false
# A file, never a folder: that would resolve to the library, which registers nothing, and `up` would delete everything.
main: dist/stack/index.js
